"""What every game's rules object offers to the code that both games share."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property, lru_cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ballyhoo.envs.catalog import GAMES, rules_class
from ballyhoo.envs.errors import InputError, brief, fold
from ballyhoo.envs.layout import Feature, Layout
from ballyhoo.envs.options import Options


class Rules(Options):
    """A game and its options. Immutable and hashable; a position is a separate record."""

    game: ClassVar[str]
    title: ClassVar[str]
    money_name: ClassVar[str]
    # Whether a game starts by dealing cards, which matches can then draw from a pool of deals.
    has_deal: ClassVar[bool] = False

    if TYPE_CHECKING:
        # An option in some games and a constant in others.
        @property
        def players(self) -> int: ...

    @property
    def version(self) -> int:
        """The environment version. It rises when rules, observations or rewards change."""
        return GAMES[self.game]

    @property
    @abstractmethod
    def action_names(self) -> tuple[str, ...]:
        """The actions, by index. Every game has `done`."""

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """These rules with some options changed. Pydantic's own would skip validation, and keep the old layout."""
        return self.parse(dict(self.model_dump(), **(update or {})))

    @cached_property
    def layout(self) -> Layout:
        """The layout of an observation under these rules."""
        return _layout(self)

    @property
    def observation_names(self) -> tuple[str, ...]:
        """The entries of an observation, by index."""
        return self.layout.names

    @property
    def pays_money(self) -> bool:
        """Whether the reward is each change in a player's money, and not the result of the game."""
        return False

    @property
    def reward_unit(self) -> float:
        """The size of a typical reward, by which a learner can divide."""
        return 1.0

    @abstractmethod
    def features(self) -> list[Feature]:
        """The blocks of an observation, in order. Their names are the same under all options."""

    @abstractmethod
    def pack(self) -> np.ndarray:
        """These options as an array of one record, for the kernel."""

    def revealed(self) -> Self:
        """The same rules with nothing hidden, whose observation is the global state."""
        return self

    def apply_script(self, games: np.ndarray, options: Mapping[str, Any]) -> None:
        """Apply this game's own `reset` options, if it has any, to the records of games just dealt."""

    def head_start(self, games: np.ndarray, rng: np.random.Generator) -> None:
        """Give games just dealt a random boost outside the rules. Only a training curriculum uses this."""

    def part(self, name: str) -> ModuleType:
        """One of the modules that every game's folder has, such as `kernel` or `view`."""
        return import_module(f"ballyhoo.envs.{fold(self.game)}.{name}")

    def stored(self) -> dict[str, Any]:
        """The game, its version and all its options as plain values, which `stored_rules` reads back."""
        return {"game": self.game, "version": self.version, "rules": self.model_dump(mode="json")}

    def stated(self) -> dict[str, Any]:
        """As `stored`, but with only the changed options, to head a set of results."""
        return self.stored() | {"rules": self.changed()}

    def summary(self) -> str:
        """The game and its changed options in a line, such as `Circus Divas (dice_sets = 2)`."""
        changes = [
            f"{name} = {value}" if len(str(value)) <= 40 else f"a custom {name}"
            for name, value in self.changed().items()
        ]
        return f"{self.title} ({', '.join(changes)})" if changes else self.title


def stored_rules(document: dict[str, Any]) -> Rules:
    """The rules that a stored document names with its `game`, `version` and `rules`."""
    if not isinstance(document.get("rules"), dict):
        raise InputError(f"Its rules should be a table, not {brief(document.get('rules'))}.")
    rules = rules_class(document.get("game", "")).parse(document["rules"])
    if document.get("version") != rules.version:
        raise InputError(f"It is for version {brief(document.get('version'))} of {rules.game}, not {rules.version}.")
    return rules


@lru_cache(maxsize=64)
def _layout(rules: Rules) -> Layout:
    return Layout(rules.features())
