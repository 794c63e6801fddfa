"""Which kind of learner some settings, or a stored run, call for."""

from collections.abc import Sequence

from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import RunRecipe
from ballyhoo.configs.settings import named_learner
from ballyhoo.core.errors import fold
from ballyhoo.training.expert.learner import ExpertFit
from ballyhoo.training.function.learner import FunctionLearner
from ballyhoo.training.imitation.learner import Imitation
from ballyhoo.training.learner import Learner
from ballyhoo.training.ppo.learner import Ppo

_ALL: tuple[type[Learner], ...] = (Ppo, Imitation, ExpertFit, FunctionLearner)
KINDS = {learner.kind: learner for learner in _ALL}


def kind_asked_by(sources: Sequence[Source]) -> type[Learner]:
    """PPO, unless the settings name another learner. Any name but a kind's is that of a function."""
    return KINDS.get(fold(named_learner(sources)), FunctionLearner)


def kind_of(recipe: RunRecipe) -> type[Learner]:
    """The kind of learner that has such a recipe."""
    return next(learner for learner in _ALL if type(recipe) is learner.recipe_class)
