"""One moment of a game as it is shown to somebody, and the part of a game that puts it in words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ballyhoo.core.wording import does, listed
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.record import NOBODY, Status
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules

GameRules = TypeVar("GameRules", bound=Rules)


@dataclass(frozen=True)
class Scene(Generic[GameRules]):
    """What a game's view and pictures draw on.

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
    def view(self) -> "View":
        return load_game(self.rules).part(View)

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
        return self.view.pending(self) if self.live else self.result()


def _purses(scene: Scene) -> list[str]:
    return [f"{name}: {scene.money(player)} {scene.rules.money_name}" for player, name in enumerate(scene.names)]


@dataclass(frozen=True)
class View(Part):
    """A game as text. Each function takes a `Scene`, and must show no more than its `viewer` may see."""

    #: How far the game has got.
    stage: Callable[[Scene], str] = lambda scene: f"Round {scene.game['round'] + 1}"
    #: The table, a line at a time.
    table_lines: Callable[[Scene], list[str]] = lambda scene: _purses(scene) + scene.view.turn_lines(scene)
    #: The part of it that changes between one player's decisions, beyond what is narrated.
    turn_lines: Callable[[Scene], list[str]] = lambda scene: []
    #: The decision at hand.
    pending: Callable[[Scene], str] = lambda scene: f"{does(scene.names[scene.mover], 'be')} to move."
    #: Given an action too: what it does, what else a person may call it, and why it is illegal now.
    describe: Callable[[Scene, int], str] = lambda scene, action: ""
    nicknames: Callable[[Scene, int], list[str]] = lambda scene, action: []
    why_not: Callable[[Scene, int], str] = lambda scene, action: "the rules do not allow it now"
    #: Whether players hold anything that the others may not see, and whether the choices at hand would give it away.
    has_secrets: Callable[[Scene], bool] = lambda scene: False
    is_secret: Callable[[Scene], bool] = lambda scene: False
    #: The `reset` options that give the deal of a game that has just begun.
    dealt: Callable[[Scene], dict[str, Any]] = lambda scene: {"first": int(scene.game["first"])}
    #: Given an action too: what a menu calls it. A bare number in that would be taken for the menu's own.
    label: Callable[[Scene, int], str] = lambda scene, action: scene.rules.action_names[action]
