"""What every game's narrator has in common: it turns the engine's events into lines of a story."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any, ClassVar, Generic

import numpy as np

from ballyhoo.core.wording import dice_text, does
from ballyhoo.envs.engine.chance import DIE_ROLLED, derive_seed
from ballyhoo.envs.game import Part
from ballyhoo.envs.rendering.scene import GameRules, Scene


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


class Narrator(Generic[GameRules]):
    """Follows one game on its own copy of the record, so that it can show the table between two decisions.

    By itself it reports each move and its dice. A subclass has a method `on_<event>(subject, amount)` for each of its
    kernel's events. Flavour comes from the narrator's own generator; `plain` leaves it out.
    """

    events: ClassVar[type[IntEnum] | None] = None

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

    def begin(self) -> None:
        """Say how the game starts."""
        self.say(f"{self.does('start')}", Tone.HEADING)

    def end(self) -> None:
        """Say how the game ended."""
        self.say(f"{self.scene().result()} {'. '.join(self.scene().view.table_lines(self.scene()))}.", Tone.RESULT)

    def props(self) -> Any:
        """An immutable `Scene.props` for this moment."""

    def opening(self) -> list[Line]:
        """The lines before the first move."""
        self._lines = []
        self.begin()
        return self._lines

    def tell(self, events: np.ndarray, after: np.void, move: str = "") -> list[Line]:
        """The lines for one step, given its events, the record that it left and the name of its move."""
        self._lines, self.after = [], _copy(after)
        for kind, player, subject, amount in events[["kind", "player", "subject", "amount"]].tolist():
            if kind == DIE_ROLLED:
                self.faces.append(amount)
            elif self.events:
                self.game["player"] = player
                getattr(self, f"on_{self.events(kind).name.lower()}")(subject, amount)
                self.faces = []
        if not self.events:
            self._report(move)
        self.game = self.after
        if not self.scene().live:
            self.end()
        return self._lines

    def _report(self, move: str) -> None:
        dice = f": {dice_text(self.faces)}" if self.faces else ""
        self.say(f"{self.does('choose')} {move}{dice}.")
        self.faces, mover, self.game = [], self.player, self.after
        if self.player != mover and self.scene().live:
            self.say(f"{self.does('be')} next", Tone.HEADING)

    def scene(self) -> Scene[GameRules]:
        """The table now, for an onlooker."""
        return Scene(_copy(self.game), self.rules, self.names, props=self.props())

    @property
    def player(self) -> int:
        """Whom the event being told is about."""
        return int(self.game["player"])

    def does(self, verb: str) -> str:
        """The current player's name and a verb that agrees with it."""
        return does(self.names[self.player], verb)

    def say(self, text: str, tone: Tone = Tone.FACT) -> None:
        self._lines.append(Line(text, tone, self.scene()))

    def pick(self, sayings: Sequence[str]) -> str:
        """One of the sayings. None comes up again until all have been used."""
        if not self._unsaid.get(sayings):
            self._unsaid[sayings] = self.rng.sample(sayings, len(sayings))
        return self._unsaid[sayings].pop()

    def quip(self, sayings: Sequence[str], speaker: str = "", chance: float = 1, **words: str) -> None:
        """With that chance, add a line of flavour. `words` fill its blanks, and a `speaker` says it aloud."""
        if not self.plain and self.rng.random() < chance:
            saying = self.pick(sayings).format(**words)
            self.say(f'{speaker}: "{saying}"' if speaker else saying, Tone.FLAVOUR)


@dataclass(frozen=True)
class Narration(Part):
    """Who tells a game's story."""

    narrator: type[Narrator] = Narrator


def _copy(game: np.void) -> np.void:
    return np.array([game])[0]
