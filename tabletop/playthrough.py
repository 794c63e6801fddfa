"""One game in progress, which remembers its deal, its dice and its moves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ballyhoo.core.options import Options, Whole
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import DIE_ROLLED
from ballyhoo.envs.rendering.render import player_names
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.questions import TRIES

# What a text agent said for one move, in order.
Replies = Annotated[tuple[str, ...], Field(max_length=TRIES)]


class Move(Options):
    """A decision, the dice that were rolled between it and the next, and everyone's money after them.

    A text agent's move also has its `replies`, of which the last named the move.
    """

    player: Whole
    move: str
    dice: tuple[Annotated[Whole, Field(ge=1, le=20)], ...]
    money: tuple[Whole, ...]
    replies: Replies = ()


class Forfeit(Options):
    """The end of a game in which neither of a text agent's replies named a legal move."""

    player: Whole
    replies: Replies


@dataclass(frozen=True)
class Decision:
    """What the mover could see and do, each as a batch of one, and what the mover's menu calls each legal move."""

    observations: np.ndarray
    masks: np.ndarray
    labels: Mapping[int, str]

    @property
    def legal(self) -> list[int]:
        return list(self.labels)


class Playthrough:
    """The game that `env.reset(seed, script)` starts."""

    def __init__(self, rules: Rules, seed: int, script: Mapping[str, Any] | None = None) -> None:
        self.rules = rules
        self.batch = Batch(rules, 1, seed, autoreset=False, on_illegal="raise", record_events=True)
        self.batch.reset(seed, script)
        self.deal: dict[str, Any] = self.scene().view.dealt(self.scene())
        self.moves: list[Move] = []
        self.forfeited: Forfeit | None = None
        self._length: int | None = None

    @property
    def over(self) -> bool:
        # Not the engine's own flag: Ctrl-C can come between the last step and its entry in `moves`.
        return len(self.moves) == self._length or self.forfeited is not None

    @property
    def mover(self) -> int:
        return int(self.batch.players[0])

    def scene(self, names: Sequence[str] = ()) -> Scene:
        return Scene(self.batch.records[0], self.rules, names or player_names(self.rules))

    def decision(self) -> Decision:
        scene, masks = self.scene(), self.batch.masks.copy()
        labels = {action: scene.view.label(scene, action) for action in np.flatnonzero(masks[0]).tolist()}
        return Decision(self.batch.observations.copy(), masks, labels)

    def play(self, action: int, replies: Sequence[str] = ()) -> Move:
        """Take a legal action, and play on to the next decision."""
        mover = self.mover
        self.batch.step([action])
        events = self.batch.events
        dice, money = events["amount"][events["kind"] == DIE_ROLLED].tolist(), self.batch.money[0].tolist()
        if self.batch.done[0]:
            self._length = len(self.moves) + 1
        name = self.rules.action_names[action]
        self.moves.append(Move(player=mover, move=name, dice=dice, money=money, replies=tuple(replies)))
        return self.moves[-1]

    def forfeit(self, replies: Sequence[str]) -> None:
        """End the game, since neither of these replies by the mover named a legal move."""
        self.forfeited = Forfeit(player=self.mover, replies=tuple(replies))
        self.batch.raw.forfeit(self.batch.raw.all_rows)
