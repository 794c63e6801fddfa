from .agents.agent import Agent as Agent
from .agents.policy import Policy as Policy
from .api.evaluation import (
    action_values as action_values,
    balance as balance,
    evaluate as evaluate,
    solve as solve,
    solver as solver,
    tournament as tournament,
)
from .api.positions import copy_for as copy_for, restore as restore, save as save, snapshot as snapshot
from .api.reports import report as report
from .api.specs import make_rules as make_rules
from .api.tabletop import describe_rules as describe_rules, play as play, replay as replay, watch as watch
from .api.training import exploit as exploit, sweep as sweep, train as train, train_seeds as train_seeds
from .core.errors import (
    IllegalMoveError as IllegalMoveError,
    IllegalMoveWarning as IllegalMoveWarning,
    InputError as InputError,
)
from .envs.catalog import register_game as register_game
from .envs.engine.batch import Batch as Batch
from .envs.game import Game as Game
from .envs.rules import Rules as Rules
from .factories import (
    agent as agent,
    batch as batch,
    env as env,
    from_sb3 as from_sb3,
    gym_env as gym_env,
    parallel_env as parallel_env,
    sb3_env as sb3_env,
    vector_env as vector_env,
)
from .tabletop.record import GameRecord as GameRecord

__version__: str
