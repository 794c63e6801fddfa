"""One moment of a game, as it is shown to somebody."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ballyhoo.envs.record import NOBODY, Status
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.wording import does, listed

GameRules = TypeVar("GameRules", bound=Rules)


@dataclass(frozen=True)
class Scene(Generic[GameRules]):
    """What a game's `view`, `moves` and `picture` modules draw on.

    Attributes:
        game: The game's record, hidden cards included.
        viewer: Whose hidden cards may be shown. None is an onlooker.
        props: What a narrator knows and the record does not, such as performers' names. None if there is no narrator.
    """

    game: np.void
    rules: GameRules
    names: Sequence[str]
    viewer: int | None = None
    props: Any = None

    @property
    def live(self) -> bool:
        return bool(self.game["status"] == Status.LIVE)

    @property
    def mover(self) -> int:
        return int(self.game["player"])

    @property
    def winners(self) -> list[int]:
        """Who won or drew; nobody in a live or truncated game."""
        bits = int(self.game["winners"]) if self.game["status"] == Status.OVER else 0
        return [player for player in range(len(self.names)) if bits >> player & 1]

    def money(self, player: int) -> int:
        return int(self.game["money"][player])

    def result(self) -> str:
        """How a finished game ended."""
        winners = [self.names[player] for player in self.winners]
        if self.game["forfeited"] != NOBODY:
            return f"{does(self.names[self.game['forfeited']], 'forfeit')} with an illegal move."
        if self.game["status"] == Status.TRUNCATED:
            return "The round limit is reached, with no winner."
        if len(self.names) == 1:
            return "The game is over."
        return f"{does(winners[0], 'win')}." if len(winners) == 1 else f"A draw between {listed(winners)}."

    def status(self) -> str:
        """Who must decide what, or else the result."""
        return self.rules.part("view").pending(self) if self.live else self.result()
