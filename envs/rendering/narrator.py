"""What every game's narrator has in common: it turns the engine's events into lines of a story."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any, ClassVar, Generic

import numpy as np

from ballyhoo.envs.chance import DIE_ROLLED, derive_seed
from ballyhoo.envs.scene import GameRules, Scene
from ballyhoo.envs.wording import does


class Tone(Enum):
    HEADING = auto()
    FACT = auto()
    GOOD = auto()
    BAD = auto()
    FLAVOUR = auto()
    RESULT = auto()


@dataclass(frozen=True)
class Line:
    """A sentence or two that everyone may hear, with the table as it then stood. It is about `scene.mover`."""

    text: str
    tone: Tone
    scene: Scene


class Narrator(ABC, Generic[GameRules]):
    """Follows one game on its own copy of the record, so that it can show the table between two decisions.

    A subclass has a method `on_<event>(subject, amount)` for each of its kernel's events. Flavour comes from the
    narrator's own generator; `plain` leaves it out.
    """

    events: ClassVar[type[IntEnum]]

    def __init__(self, game: np.void, rules: GameRules, names: Sequence[str], seed: int, plain: bool = False) -> None:
        self.rules, self.names, self.plain = rules, names, plain
        self.game = _copy(game)
        #: The record at the end of the step being told.
        self.after = self.game
        #: The dice that led to the event being told.
        self.faces: list[int] = []
        self.rng = random.Random(derive_seed(seed, "flavour"))
        self._unsaid: dict[Sequence[str], list[str]] = {}
        self._lines: list[Line] = []

    @abstractmethod
    def begin(self) -> None:
        """Say how the game starts."""

    @abstractmethod
    def end(self) -> None:
        """Say how the game ended."""

    @abstractmethod
    def props(self) -> Any:
        """An immutable `Scene.props` for this moment."""

    def opening(self) -> list[Line]:
        """The lines before the first move."""
        self._lines = []
        self.begin()
        return self._lines

    def tell(self, events: np.ndarray, after: np.void) -> list[Line]:
        """The lines for one step, given its events and the record that it left."""
        self._lines, self.after = [], _copy(after)
        for kind, player, subject, amount in events[["kind", "player", "subject", "amount"]].tolist():
            if kind == DIE_ROLLED:
                self.faces.append(amount)
                continue
            self.game["player"] = player
            getattr(self, f"on_{self.events(kind).name.lower()}")(subject, amount)
            self.faces = []
        self.game = self.after
        if not self.scene().live:
            self.end()
        return self._lines

    def scene(self) -> Scene[GameRules]:
        """The table now, for an onlooker."""
        return Scene(_copy(self.game), self.rules, self.names, props=self.props())

    @property
    def player(self) -> int:
        """Whom the event being told is about."""
        return int(self.game["player"])

    def does(self, verb: str) -> str:
        """That player's name and a verb."""
        return does(self.names[self.player], verb)

    def say(self, text: str, tone: Tone = Tone.FACT) -> None:
        self._lines.append(Line(text, tone, self.scene()))

    def pick(self, sayings: Sequence[str]) -> str:
        """One of these. None comes up again until all have been used."""
        if not self._unsaid.get(sayings):
            self._unsaid[sayings] = self.rng.sample(sayings, len(sayings))
        return self._unsaid[sayings].pop()

    def quip(self, sayings: Sequence[str], speaker: str = "", chance: float = 1, **words: str) -> None:
        """With that chance, add a line of flavour. `words` fill its blanks, and a `speaker` says it aloud."""
        if not self.plain and self.rng.random() < chance:
            saying = self.pick(sayings).format(**words)
            self.say(f'{speaker}: "{saying}"' if speaker else saying, Tone.FLAVOUR)


def _copy(game: np.void) -> np.void:
    return np.array([game])[0]
