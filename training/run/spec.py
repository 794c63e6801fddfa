"""A run as a value, and the one answer to whether two runs are the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ballyhoo.configs.recipe import RunRecipe
from ballyhoo.core.errors import brief, whole_number
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.engine.loops import kernel_identity
from ballyhoo.envs.rules import Rules
from ballyhoo.training.catalog import kind_of
from ballyhoo.training.learner import Input, Learner
from ballyhoo.training.run.schedule import Schedule

Facts = dict[str, Any]


class Change(NamedTuple):
    """A fact that differs between a stored run and a planned one, with its two values as text."""

    name: str
    was: str
    now: str


@dataclass(frozen=True)
class Spec:
    """All that fixes what a run learns and measures. It knows no path, flag or file.

    Attributes:
        inputs: What is known of the code and the agents that the recipe names, by their roles.
        schedule: The points to measure, unless they are the usual ones.
    """

    rules: Rules
    recipe: RunRecipe
    seed: int = 0
    inputs: Mapping[str, Input] = field(default_factory=dict)
    schedule: Schedule | None = None

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0)

    @property
    def kind(self) -> type[Learner]:
        return kind_of(self.recipe)

    @property
    def learner(self) -> str:
        """What `--learner` calls its learner."""
        return self.kind.name_in(self.recipe)

    @property
    def input_names(self) -> dict[str, str]:
        """The name of each input by its role, without the module, since code may move."""
        return {role: _without_module(name) for role, name in self.recipe.inputs().items()}

    @property
    def unknown(self) -> set[str]:
        """The names of the inputs that have no identity. Nothing can show that one of them has not changed."""
        names = self.input_names
        return {names.get(role, role) for role, known in self.inputs.items() if known.identity is None}

    def vouched_for_by(self, planned: "Spec") -> "Spec":
        """With the identities that its unknown code has since been given, so that a later version is told apart."""
        stated = {role: known.identity for role, known in planned.inputs.items()}
        inputs = {role: replace(it, identity=it.identity or stated.get(role)) for role, it in self.inputs.items()}
        return replace(self, inputs=inputs)

    def settings(self) -> Facts:
        """The rules' options, the learner and its recipe: all that a user sets, but the seed."""
        recipe = self.recipe.model_dump(mode="json")
        recipe |= {key: _without_module(recipe[key]) for key in self.recipe.code_keys}
        learner = {"game": game_id(self.rules), "learner": _without_module(self.learner)}
        # A function's keyword may be called what a rule is.
        options = self.rules.to_dict()["rules"]
        return options | learner | {f"train.{key}" if key in options else key: it for key, it in recipe.items()}

    def facts(self) -> Facts:
        """All that can be seen to decide what it learns, under names that a message can use.

        A run's total and its incidental settings are left out, so a checkpoint serves any spec with its facts.
        """
        ignored = {"steps", *self.recipe.incidental}
        found = {name: value for name, value in self.settings().items() if name not in ignored}
        found |= kernel_identity(self.rules) | {"seed": self.seed}
        for role, known in self.inputs.items():
            seen = {
                f"version of its {role}": known.identity,
                f"set of arguments for its {role}": known.arguments,
                f"shape of its {role}": known.layers,
                # An identity speaks for its code, whatever the text.
                f"text in the file of its {role}": None if known.identity else known.source,
            }
            found |= {name: value for name, value in seen.items() if value is not None}
        return found

    def change_from(self, stored: "Spec", but: tuple[str, ...] = ()) -> Change | None:
        """The first way in which it can be seen to differ from a stored spec, `but` for some facts."""
        was = {name: value for name, value in stored._everything().items() if name not in but}
        return first_change(was, self._everything())

    def _everything(self) -> Facts:
        # A function's recipe has only the keywords that it was given.
        found = self.settings() | {"list of settings": sorted(self.recipe.model_dump())} | self.facts()
        if self.schedule:
            found["list of points to measure"] = list(self.schedule.regret_marks)
        if self.schedule and self.schedule.sample:
            found["measure of regret"] = self.schedule.sample.measured
        return found


def first_change(was: Facts, now: Facts) -> Change | None:
    """The first fact on which the two disagree.

    A fact that only one side has is passed over: an older release did not record it, or its input is unknown.
    """
    for name in "game", "learner", *was:
        if name in was and name in now and was[name] != now[name]:
            return Change(name, *map(brief, _differing_parts(was[name], now[name])))
    return None


def _differing_parts(was: Any, now: Any) -> tuple[Any, Any]:
    if isinstance(was, list) and isinstance(now, list) and all(isinstance(item, str) for item in was + now):
        return [item for item in was if item not in now], [item for item in now if item not in was]
    if isinstance(was, dict) and isinstance(now, dict):
        same = [key for key in was if key in now and was[key] == now[key]]
        return {key: was[key] for key in was if key not in same}, {key: now[key] for key in now if key not in same}
    return was, now


def _without_module(name: str) -> str:
    return name.rpartition(":")[2]
