"""All that the author of a game needs. docs/adding-a-game.md shows how it is used."""

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.builtin import Baselines
from ballyhoo.configs.config_file import Presets
from ballyhoo.envs.engine.chance import Tape, draw, roll
from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.engine.record import Status, game_record
from ballyhoo.envs.game import Game, Kernel
from ballyhoo.envs.layout import Feature
from ballyhoo.envs.rendering.scene import Scene, View
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.situations.vocabulary import Vocabulary

__all__ = [
    "Agent",
    "Baselines",
    "Feature",
    "Game",
    "Kernel",
    "Presets",
    "Record",
    "Rules",
    "Scene",
    "Status",
    "Tape",
    "View",
    "Vocabulary",
    "draw",
    "game_record",
    "jit_inline",
    "roll",
]
