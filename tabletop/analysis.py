"""A game gone over move by move: everyone's chance of winning, what each move gave away, and what the dice gave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.record import Status
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.solvers.yardstick import WinYardstick, Yardstick
from ballyhoo.tabletop.playthrough import Decision, Playthrough
from ballyhoo.tabletop.record import GameRecord

# A mistake's grade, by the least that it gives away, for each objective.
GRADES = {"win": {"blunder": 0.04, "mistake": 0.01, "slip": 0}, "coins": {"blunder": 1, "mistake": 0.25, "slip": 0}}


@dataclass(frozen=True)
class Choice:
    """A move that was made, with the table as its player saw it."""

    number: int
    scene: Scene
    decision: Decision
    action: int

    @classmethod
    def of(cls, game: Playthrough, names: Sequence[str], action: int) -> "Choice":
        """The move that is about to be made."""
        scene = Scene(game.batch.records.copy()[0], game.rules, names, game.mover)
        return cls(len(game.moves) + 1, scene, game.decision(), action)


@dataclass(frozen=True)
class Mistake:
    choice: Choice
    best: int
    loss: float
    grade: str
    words: str
    exact: bool


def choices_in(record: GameRecord) -> tuple[list[Choice], np.ndarray]:
    """Every move, and the game's record before each and after the last."""
    game, names, choices = record.start(), [player.name for player in record.players], []
    for action in record.actions:
        choices.append(Choice.of(game, names, action))
        game.play(action)
    return choices, np.array([*(choice.scene.game for choice in choices), game.batch.records[0]])


def values_of(yardstick: Yardstick, choices: Sequence[Choice]) -> tuple[np.ndarray, np.ndarray]:
    """The value of each move that was made, and of every move that could have been."""
    masks = np.concatenate([choice.decision.masks for choice in choices])
    values = yardstick.batch_values(np.concatenate([choice.decision.observations for choice in choices]), masks)
    return values[np.arange(len(choices)), [choice.action for choice in choices]], values


def mistakes_in(yardstick: Yardstick, choices: Sequence[Choice]) -> list[Mistake]:
    """The mistakes that are large enough to show, the costliest first."""
    found = []
    for choice, made, values in zip(choices, *values_of(yardstick, choices), strict=True):
        if (loss := float(np.nanmax(values) - made)) >= yardstick.least_mistake:
            seen = choice.decision.observations
            best = int(yardstick.best_actions(seen, values[None])[0])
            grade = next(name for name, least in GRADES[yardstick.objective].items() if loss >= least)
            words = yardstick.describe_mistake(seen[0], choice.action, best, loss)
            found.append(Mistake(choice, best, loss, grade, words, bool(yardstick.is_exact(seen)[0])))
    return sorted(found, key=lambda mistake: -mistake.loss)


class Analysis:
    """A game in shares of the win. `chances` is by position and player; `luck` and `losses` by move and player."""

    def __init__(self, record: GameRecord, yardstick: WinYardstick) -> None:
        if not record.moves:
            raise InputError("The record has no moves to go over.")
        self.record, self.yardstick = record, yardstick
        self.choices, games = choices_in(record)
        made, values = values_of(yardstick, self.choices)
        best = np.append(np.nanmax(values, axis=1), 0.0)
        if not record.finished:
            pending = Batch(record.rules, 1, 0)
            pending.put([0], games[-1:])
            best[-1] = np.nanmax(yardstick.batch_values(pending.observations, pending.masks))
        self.chances = yardstick.chances(games, best)
        self.luck = yardstick.luck(games[:-1], np.array(record.actions), made, games[1:], best[1:])
        #: What each move cost its player, and so gave the others.
        self.losses = yardstick.shared_out(games[:-1], best[:-1] - made)
        self._movers = games["player"][:-1]
        self.truncated = bool(games["status"][-1] == Status.TRUNCATED)
        self._lost_to_round_limit = yardstick.lost_to_round_limit(games[-1:])[0]

    def account(self, player: int) -> dict[str, float]:
        """How a player got from an even share to their last chance. The parts add up to the difference."""
        even, own = 1 / self.record.rules.players, self._movers == player
        parts = {
            "seat and deal": self.chances[0, player] - even,
            "dice": self.luck[:, player].sum(),
            "own mistakes": -self.losses[own, player].sum(),
            "rivals' mistakes": -self.losses[~own, player].sum(),
        }
        if self.truncated:
            parts["the round limit"] = -self._lost_to_round_limit[player]
        if not self.yardstick.exact:
            # Cards coming to light, and the errors of an estimate.
            rest = "hidden cards and estimates" if self.record.rules.has_deal else "errors of the estimates"
            parts[rest] = self.chances[-1, player] - even - sum(parts.values())
        return parts
