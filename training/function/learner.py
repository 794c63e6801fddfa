"""A function as a learner: a reference learner, or the user's own."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Self

from ballyhoo.agents.learned.policy import POLICY_FILE
from ballyhoo.agents.naming.factory import names_code
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import LEARNER
from ballyhoo.configs.settings import given_object
from ballyhoo.core.errors import InputError, brief, choose, fold, require_extra, unknown
from ballyhoo.core.importing import import_function
from ballyhoo.core.options import read_count
from ballyhoo.core.user_code import all_arguments
from ballyhoo.envs.rules import Rules
from ballyhoo.training.function.recipe import FunctionRecipe
from ballyhoo.training.function.task import LearnerFunction
from ballyhoo.training.function.trainer import FunctionTrainer
from ballyhoo.training.learner import Input, Learner, Setting, Trainer

_REFERENCES = Path(__file__).parents[1] / "reference"
# Each is the function of its name, in the file of its name in that folder.
REFERENCE_FUNCTIONS = tuple(sorted(path.stem.replace("_", "-") for path in _REFERENCES.glob("[!_]*.py")))


@dataclass(frozen=True)
class FunctionLearner(Learner):
    kind = "function"
    recipe_class = FunctionRecipe
    weights_file = POLICY_FILE
    resumes = False

    recipe: FunctionRecipe
    function: LearnerFunction

    @classmethod
    def checked(cls, rules: Rules, recipe: FunctionRecipe, sources: Sequence[Source], folder: Path) -> Self:
        function = given_object(sources, LEARNER, recipe.learner)
        if isinstance(function, str):
            name, function = _named_function(recipe.learner.strip())
            recipe = recipe.changed_to(learner=name)
        _check_signature(function, recipe)
        # Where a default is a whole number, text such as `2k` is a count.
        defaults = all_arguments(function)
        counts = {key: it for key, it in recipe.arguments.items() if type(defaults.get(key)) is int and type(it) is str}
        recipe = recipe.changed_to(**{key: read_count(text) for key, text in counts.items()})
        seen = Input.of_code(function, recipe.arguments)
        if recipe.learner in REFERENCE_FUNCTIONS:
            # It is all in one file, which people do edit in their clones.
            seen = replace(seen, identity=seen.source)
        return cls(rules, recipe, {LEARNER: seen}, function)

    @contextmanager
    def start(self, setting: Setting) -> Iterator[Trainer]:
        yield FunctionTrainer(self.function, self.rules, self.recipe, setting)

    @classmethod
    def name_in(cls, recipe: FunctionRecipe) -> str:
        return recipe.learner

    @classmethod
    def flags_for(cls, name: str) -> list[str]:
        return ["--learner", name]

    @property
    def users_code(self) -> Sequence[LearnerFunction]:
        return [] if self.recipe.learner in REFERENCE_FUNCTIONS else [self.function]


def _named_function(name: str) -> tuple[str, LearnerFunction]:
    """The name as it is best spelt, and its function."""
    if names_code(name):
        return name, import_function(name, "learner")
    if fold(name) not in map(fold, REFERENCE_FUNCTIONS):
        raise InputError(
            f"{unknown('learner', name, ['ppo', *REFERENCE_FUNCTIONS])} Or name your own as module:function."
        )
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
        raise InputError(
            f"The learner {recipe.learner} must take one argument, the task: {error}. Give any other a default, or a "
            "value by --set train.NAME=VALUE."
        ) from None
