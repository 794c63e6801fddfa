"""An agent's decisions in a match, kept so that they can be sorted into situations and put to another agent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.envs.adapters.opponents.actors import Seated
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.envs.rules import Rules

# The decisions of this many of a match's games are kept. More would sharpen no description, and would fill the memory.
MOST_GAMES = 12_000
_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Decisions:
    """Every array but `played` has a row for each decision. A forfeit is not among them.

    Attributes:
        played: (games,) the block of each game that was watched. Games in different blocks are independent.
        games: The record of the game at each decision.
        blocks: That game's block.
        actions: The move that was made.
        values: (N, actions) a yardstick's values, with NaN for an illegal move. With no yardstick they are all NaN.
        best: The yardstick's move, or else the move that was made.
    """

    rules: Rules
    played: np.ndarray
    games: np.ndarray
    blocks: np.ndarray
    actions: np.ndarray
    values: np.ndarray
    best: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Decisions"]) -> "Decisions":
        """The decisions of all these parts of a match."""
        arrays = [field.name for field in fields(cls) if field.name != "rules"]
        return cls(parts[0].rules, *(np.concatenate([getattr(it, name) for it in parts]) for name in arrays))

    def __len__(self) -> int:
        return len(self.actions)

    def batch(self, rows: np.ndarray) -> Batch:
        """The games as they stood at these decisions."""
        batch = Batch(self.rules, len(rows), 0, autoreset=False)
        batch.put(batch.raw.all_rows, self.games[rows])
        return batch

    def in_batches(self, rows: np.ndarray | None = None) -> Iterator[tuple[np.ndarray, Batch]]:
        """Some decisions, or all, a batch at a time and with their rows."""
        rows = np.arange(len(self)) if rows is None else rows
        for start in range(0, len(rows), _AT_ONCE):
            yield rows[start : start + _AT_ONCE], self.batch(rows[start : start + _AT_ONCE])

    def moves_of(self, entrant: AgentFactory, seed: int) -> np.ndarray:
        """(N,) the move of another agent, which has no memory, at each decision."""
        moves = np.zeros(len(self), np.int64)
        # An agent for each seat, as in a match, so that none is shown both sides of a deal.
        for seat in range(self.rules.players):
            agent = entrant.make(self.rules, derive_seed(seed, "asked", seat))
            for rows, batch in self.in_batches(np.flatnonzero(self.games["player"] == seat)):
                moves[rows] = Seated(agent, batch, f"The agent {entrant.name}").moves(batch.raw.all_rows)
        return moves


class DecisionLog:
    """Collects the decisions of a match's subject in one batch of games. `blocks` has each game's block."""

    def __init__(self, batch: Batch, blocks: np.ndarray) -> None:
        self._batch, self._blocks = batch, blocks
        self._steps: list[Decisions] = []
        self.add(np.zeros(0, np.int64), np.zeros(0, np.int64))

    def add(
        self, rows: np.ndarray, actions: np.ndarray, values: np.ndarray | None = None, best: np.ndarray | None = None
    ) -> None:
        """The subject is about to take these actions in these games."""
        batch = self._batch
        legal = actions != FORFEIT
        values = np.full((len(rows), batch.masks.shape[1]), np.nan) if values is None else values
        columns = batch.records[rows], self._blocks[rows], actions, values, actions if best is None else best
        self._steps.append(Decisions(batch.rules, rows[:0], *(column[legal] for column in columns)))

    def decisions(self) -> Decisions:
        return replace(Decisions.joined(self._steps), played=self._blocks)
