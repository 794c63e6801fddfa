"""The kinds of learner, and which of them some settings or a stored run call for."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ballyhoo.agents.naming.factory import names_code
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import LEARNER, RunRecipe
from ballyhoo.configs.settings import merged_recipe, merged_rules
from ballyhoo.core.errors import fold
from ballyhoo.envs.rules import Rules
from ballyhoo.training.expert.learner import ExpertFit
from ballyhoo.training.function.learner import REFERENCE_FUNCTIONS, FunctionLearner
from ballyhoo.training.imitation.learner import Imitation
from ballyhoo.training.learner import Learner
from ballyhoo.training.ppo.learner import Ppo

_ALL: tuple[type[Learner], ...] = (Ppo, Imitation, ExpertFit, FunctionLearner)
KINDS = {learner.kind: learner for learner in _ALL}
# The learner of a `[train]` table that names none, as a preset's does not.
DEFAULT: type[Learner] = Ppo
REFERENCE_LEARNERS = (DEFAULT.kind, *REFERENCE_FUNCTIONS)


def named_learner(sources: Sequence[Source]) -> str:
    """The learner that the last source to name one names; or else one that a setting implies; or the default."""
    names = [str(value).strip() for source in sources for key, value in source.train.items() if fold(key) == LEARNER]
    implied = [kind.kind for kind in _ALL if any(source.sets(kind.implied_by) for source in sources)]
    return [DEFAULT.kind, *implied, *names][-1]


def kind_named(name: str) -> type[Learner]:
    """Any name but a kind's is that of a function."""
    return KINDS.get(fold(name), FunctionLearner)


def kind_of(recipe: RunRecipe) -> type[Learner]:
    """The kind of learner that has such a recipe."""
    return next(learner for learner in _ALL if type(recipe) is learner.recipe_class)


def is_same_learner(one: str, other: str) -> bool:
    """Whether two names are one learner's. A function may have moved to another module."""
    return fold(one.rpartition(":")[2]) == fold(other.rpartition(":")[2]) and names_code(one) == names_code(other)


def train_table(recipe: RunRecipe) -> dict[str, Any]:
    """A recipe as a config file's `[train]` table, which names its learner unless that is the default."""
    kind = kind_of(recipe)
    named = {} if kind is DEFAULT else {LEARNER: kind.name_in(recipe)}
    return named | recipe.model_dump(mode="json")


def sources_for(learner: str, sources: Sequence[Source]) -> list[Source]:
    """The sources as that learner reads them: less the `[train]` table of any preset or file that is for another."""
    kept = []
    for source in sources:
        meant_for = named_learner([source])
        if source.from_file and source.train and not is_same_learner(meant_for, learner):
            if not source.is_preset:
                warnings.warn(
                    f"The [train] table of {source.name} is for {meant_for}, so {learner} does not use it.",
                    stacklevel=2,
                )
            source = replace(source, train={})
        kept.append(source if LEARNER in kind_named(learner).recipe_class.model_fields else source.without(LEARNER))
    return kept


def resolve(game: str, sources: Sequence[Source], learner: str | None = None) -> tuple[Rules, Any]:
    """The rules, and the recipe of that learner or else of the one that the sources name."""
    learner = learner or named_learner(sources)
    return kind_named(learner).resolve(game, sources_for(learner, sources))


def resolve_rules(game: str, sources: Sequence[Source]) -> Rules:
    """The rules alone. A mistake in the default learner's `[train]` table is still an error, though nothing uses it."""
    if kind_named(named_learner(sources)) is DEFAULT:
        merged_recipe(DEFAULT.recipe_class, [source.without(LEARNER) for source in sources])
    return merged_rules(game, sources)
