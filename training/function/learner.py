"""A function as a learner: a reference learner, or the user's own."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Self

from ballyhoo.agents.learned.policy import POLICY_FILE
from ballyhoo.agents.naming.factory import names_code
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import FunctionRecipe
from ballyhoo.configs.settings import PPO, named_learner, resolve_other
from ballyhoo.core.errors import InputError, brief, choose, fold, require_extra, unknown
from ballyhoo.core.importing import import_function
from ballyhoo.core.source_digest import source_digest
from ballyhoo.envs.rules import Rules
from ballyhoo.training.function.trainer import FunctionTrainer
from ballyhoo.training.given import Given, LearnerFunction
from ballyhoo.training.learner import Learner, Setting, Trainer

# Each is the function of its name, in the module of its name under `ballyhoo.training.reference`.
REFERENCE_FUNCTIONS = ("maskable-ppo", "mmd", "pqn", "gumbel")
REFERENCE_LEARNERS = (PPO, *REFERENCE_FUNCTIONS)


@dataclass(frozen=True)
class FunctionLearner(Learner):
    kind = "function"
    recipe_class = FunctionRecipe
    weights_file = POLICY_FILE
    resumes = False

    recipe: FunctionRecipe
    function: LearnerFunction
    #: Taken once, from the code that was imported, since its file may be edited while it runs.
    identity: str | None

    @classmethod
    def resolve(cls, game: str, sources: Sequence[Source]) -> tuple[Rules, FunctionRecipe]:
        return resolve_other(FunctionRecipe, named_learner(sources), game, sources)

    @classmethod
    def checked(
        cls, rules: Rules, recipe: FunctionRecipe, given: Given, sources: Sequence[Source], folder: Path
    ) -> Self:
        function = given.learner
        if function is None or isinstance(function, str):
            name, function = _named_function(recipe.learner.strip())
            recipe = recipe.changed_to(learner=name)
        _check_signature(function, recipe)
        stated = getattr(function, "identity", None)
        return cls(rules, recipe, function, stated if isinstance(stated, str) else source_digest(function))

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        yield FunctionTrainer(self.function, self.rules, self.recipe, setting)

    @classmethod
    def name_in(cls, recipe: FunctionRecipe) -> str:
        return recipe.learner

    def fingerprints(self) -> dict[str, str | None]:
        return {"learner": self.identity}


def _named_function(name: str) -> tuple[str, LearnerFunction]:
    """The name as it is best spelt, and its function."""
    if names_code(name):
        return name, import_function(name, "learner")
    if fold(name) not in map(fold, REFERENCE_FUNCTIONS):
        raise InputError(f"{unknown('learner', name, REFERENCE_LEARNERS)} Or name your own as module:function.")
    name = choose("learner", name, REFERENCE_FUNCTIONS)
    require_extra("train", f"The learner {name}", "torch", "sb3_contrib")
    return name, getattr(import_module(f"ballyhoo.training.reference.{fold(name)}"), fold(name))


def _check_signature(function: object, recipe: FunctionRecipe) -> None:
    if not callable(function):
        raise InputError(f"A learner is a function of a task, or its name, not {brief(function)}.")
    signature = inspect.signature(function)
    parameters = list(signature.parameters.values())[1:]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        for key in recipe.arguments.keys() - {parameter.name for parameter in parameters}:
            settings = [*(parameter.name for parameter in parameters), "steps", "threads", "eval_games"]
            raise unknown(f"setting of the learner {recipe.learner}:", key, settings)
    try:
        signature.bind("task", **recipe.arguments)
    except TypeError as error:
        raise InputError(f"The learner {recipe.learner} must take one argument, the task: {error}.") from None
