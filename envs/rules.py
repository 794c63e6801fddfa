"""What every game's rules object offers to the code that all games share."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ballyhoo.core.options import Options
from ballyhoo.envs.layout import Feature, Layout


class Rules(Options):
    """A game and its options. Immutable and hashable; a position is a separate record."""

    game: ClassVar[str]
    #: The environment version. It rises when rules, observations or rewards change.
    version: ClassVar[int] = 0
    title: ClassVar[str]
    money_name: ClassVar[str]
    # Whether a game starts by dealing cards, which matches can then draw from a fixed set of deals.
    has_deal: ClassVar[bool] = False

    if TYPE_CHECKING:
        # An option in some games and a constant in others.
        @property
        def players(self) -> int: ...

    @property
    @abstractmethod
    def action_names(self) -> tuple[str, ...]:
        """The actions, by index."""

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

    @property
    def has_late_start(self) -> bool:
        """Whether `late_start` applies to these rules."""
        return False

    def late_start(self, games: np.ndarray, rng: np.random.Generator) -> None:
        """Move games just dealt on to a random second round. Only a training curriculum uses this."""

    def to_dict(self, changed_only: bool = False) -> dict[str, Any]:
        """The game, its version and its options as plain values."""
        options = self.model_dump(mode="json", exclude_defaults=changed_only)
        return {"game": self.game, "version": self.version, "rules": options}

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        """The options that were changed, which are all that `repr` shows."""
        return ((name, getattr(self, name)) for name in self.changed())

    def summary(self) -> str:
        """The game and its changed options in a line, such as `Circus Divas (dice_sets = 2)`."""
        changes = [
            f"{name} = {value}" if len(str(value)) <= 40 else f"a custom {name}"
            for name, value in self.changed().items()
        ]
        title = f"{self.title} v{self.version}" if self.version else self.title
        return f"{title} ({', '.join(changes)})" if changes else title


@lru_cache(maxsize=64)
def _layout(rules: Rules) -> Layout:
    return Layout(rules.features())
