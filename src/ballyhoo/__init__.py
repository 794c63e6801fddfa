"""Ballyhoo: two dice games as reinforcement-learning environments. Importing it registers them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ballyhoo.envs.errors import IllegalMoveError, IllegalMoveWarning, InputError
from ballyhoo.registration import register

if TYPE_CHECKING:
    from ballyhoo.agents.agent import Agent
    from ballyhoo.agents.policy import Policy
    from ballyhoo.best_response import exploit
    from ballyhoo.comparisons import balance, report, sweep, tournament
    from ballyhoo.envs.batch import Batch
    from ballyhoo.envs.rules import Rules
    from ballyhoo.experiments import action_values, evaluate, solve, solver
    from ballyhoo.factories import agent, batch, env, gym_env, parallel_env, sb3_env, vector_env
    from ballyhoo.live_games import copy_for, restore, save, snapshot
    from ballyhoo.runs import train
    from ballyhoo.sb3_models import from_sb3
    from ballyhoo.seed_training import train_seeds
    from ballyhoo.settings import make_rules
    from ballyhoo.tabletop.api import GameRecord, describe_rules, play, replay, watch

__version__ = "0.1.0"

__all__ = [
    "Agent",
    "Batch",
    "GameRecord",
    "IllegalMoveError",
    "IllegalMoveWarning",
    "InputError",
    "Policy",
    "Rules",
    "action_values",
    "agent",
    "balance",
    "batch",
    "copy_for",
    "describe_rules",
    "env",
    "evaluate",
    "exploit",
    "from_sb3",
    "gym_env",
    "make_rules",
    "parallel_env",
    "play",
    "replay",
    "report",
    "restore",
    "save",
    "sb3_env",
    "snapshot",
    "solve",
    "solver",
    "sweep",
    "tournament",
    "train",
    "train_seeds",
    "vector_env",
    "watch",
]

# These load on first use, so that `import ballyhoo` and `ballyhoo --help` do not wait for numba.
_LAZY = {
    "agents.agent": ("Agent",),
    "agents.policy": ("Policy",),
    "best_response": ("exploit",),
    "comparisons": ("balance", "report", "sweep", "tournament"),
    "envs.batch": ("Batch",),
    "envs.rules": ("Rules",),
    "experiments": ("action_values", "evaluate", "solve", "solver"),
    "factories": ("agent", "batch", "env", "gym_env", "parallel_env", "sb3_env", "vector_env"),
    "live_games": ("copy_for", "restore", "save", "snapshot"),
    "runs": ("train",),
    "seed_training": ("train_seeds",),
    "sb3_models": ("from_sb3",),
    "settings": ("make_rules",),
    "tabletop.api": ("GameRecord", "describe_rules", "play", "replay", "watch"),
}


def __getattr__(name: str) -> Any:
    for module, names in _LAZY.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"ballyhoo.{module}"), name)
            return value
    raise AttributeError(f"module 'ballyhoo' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


register()
