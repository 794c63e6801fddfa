"""Step Right Up, version 0."""

from ballyhoo.agents.baselines.step_right_up import Cautious, Greedy, Heuristic
from ballyhoo.agents.naming.builtin import PRETRAINED, Baselines, Pretrained
from ballyhoo.configs.config_file import PRESETS, Presets
from ballyhoo.envs.game import Game, Kernel
from ballyhoo.envs.imagination import Imagination
from ballyhoo.envs.position import Positions
from ballyhoo.envs.rendering.canvas import Pictures
from ballyhoo.envs.rendering.narrator import Narration
from ballyhoo.envs.rendering.render import Rulebook
from ballyhoo.envs.slots import Slots
from ballyhoo.envs.step_right_up import (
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
from ballyhoo.envs.text.prompts import Prompts
from ballyhoo.evaluation.games.step_right_up import CHOICES
from ballyhoo.evaluation.games.step_right_up_words import VOCABULARY
from ballyhoo.solvers.expert import Experts
from ballyhoo.solvers.step_right_up.expert.solver import SHIPPED, SellingExpert
from ballyhoo.solvers.step_right_up.solver import StepRightUpSolver
from ballyhoo.solvers.yardsticks import Solvers

GAME = Game(
    rules.StepRightUpRules,
    Kernel(kernel.RECORD, kernel.start, kernel.legal, kernel.act, observation.observe),
    (
        Baselines({"greedy": Greedy, "cautious": Cautious, "heuristic": Heuristic}),
        Pretrained(PRETRAINED / "step_right_up"),
        Presets(PRESETS / "step_right_up"),
        Solvers(StepRightUpSolver),
        Experts(SellingExpert, SHIPPED),
        Positions(position.SellingPosition),
        Imagination(imagination.read_back, imagination.deal_unseen),
        position.CARDS,
        Slots(rules.card_slots),
        view.VIEW,
        Narration(narration.SellingNarrator),
        Pictures(picture.height, picture.draw),
        Prompts(prompt.position),
        Rulebook(rulebook.sections, rulebook.CREDIT),
        VOCABULARY,
        CHOICES,
    ),
)
