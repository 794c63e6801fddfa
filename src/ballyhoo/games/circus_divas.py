"""Circus Divas, version 0."""

from ballyhoo.agents.baselines.circus_divas import Cautious, Greedy, Heuristic, SeventyRule
from ballyhoo.agents.baselines.random import RandomAgent
from ballyhoo.agents.naming.builtin import PRETRAINED, Baselines, Pretrained
from ballyhoo.configs.config_file import PRESETS, Presets
from ballyhoo.envs.circus_divas import (
    imagination,
    kernel,
    narration,
    observation,
    picture,
    position,
    prompt,
    rulebook,
    rules,
    view,
)
from ballyhoo.envs.game import Game, Kernel
from ballyhoo.envs.imagination import Imagination
from ballyhoo.envs.position import Positions
from ballyhoo.envs.rendering.canvas import Pictures
from ballyhoo.envs.rendering.narrator import Narration
from ballyhoo.envs.rendering.render import Rulebook
from ballyhoo.envs.text.prompts import Prompts
from ballyhoo.evaluation.games.circus_divas import CHOICES
from ballyhoo.evaluation.games.circus_divas_words import VOCABULARY
from ballyhoo.solvers.circus_divas.expert.solver import RECIPE, SHIPPED, CircusExpert
from ballyhoo.solvers.circus_divas.response import solve_response
from ballyhoo.solvers.circus_divas.solver import CircusDivasSolver
from ballyhoo.solvers.expert import Experts
from ballyhoo.solvers.responses import Responses
from ballyhoo.solvers.yardsticks import Solvers

GAME = Game(
    rules.CircusDivasRules,
    Kernel(kernel.RECORD, kernel.start, kernel.legal, kernel.act, observation.observe),
    (
        Baselines({"greedy": Greedy, "cautious": Cautious, "heuristic": Heuristic}),
        Pretrained(PRETRAINED / "circus_divas"),
        Presets(PRESETS / "circus_divas"),
        Solvers(CircusDivasSolver),
        Experts(CircusExpert, SHIPPED, RECIPE),
        Responses(
            solve_response,
            leaves_out="the round and tonight's earnings",
            exact_against=(RandomAgent, Greedy, Cautious, Heuristic, SeventyRule),
        ),
        Positions(position.CircusPosition),
        Imagination(imagination.read_back),
        view.VIEW,
        Narration(narration.CircusNarrator),
        Pictures(picture.height, picture.draw),
        Prompts(prompt.position),
        Rulebook(rulebook.sections, rulebook.CREDIT),
        VOCABULARY,
        CHOICES,
    ),
)
