"""The actors in the other seats of a batch: one, or a pool from which each seat of each game is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballyhoo.envs.adapters.opponents.actors import Actor, ActorMaker, FastPath, Seated, remembers
from ballyhoo.envs.adapters.opponents.draws import DrawsByGame
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed, seat_draw
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.rules import Rules


@dataclass(frozen=True)
class Pool:
    """Makers of actors, each with its weight in the draw for a seat."""

    makers: Sequence[ActorMaker]
    weights: Sequence[float] = (1,)

    def actors(self, rules: Rules, seed: int) -> list[Actor]:
        """An actor from each maker, with choices that follow from `seed`."""
        return [make(rules, _seed_of(place, seed)) for place, make in enumerate(self.makers)]


def _seed_of(place: int, seed: int) -> int:
    """The first member has the seed that it would have alone."""
    return derive_seed(seed, "opponent", place) if place else derive_seed(seed, "opponent")


class Rivals:
    """A pool at the games of a batch. Who has a seat follows from the game's seed and episode alone."""

    def __init__(self, batch: Batch, pool: Pool, actors: Sequence[Actor]) -> None:
        self.batch, self.pool = batch, pool
        self.members = [Seated(actor, batch) for actor in actors]
        self._bounds = np.cumsum(pool.weights, dtype=np.float64) / np.sum(pool.weights)

    def reseed(self, seed: int) -> None:
        """Build each actor afresh, but for one that remembers its games, which gets only a new generator."""
        for place, (member, make) in enumerate(zip(self.members, self.pool.makers, strict=True)):
            if remembers(member.actor):
                member.actor.rng = np.random.default_rng(_seed_of(place, seed))
            else:
                member.seat(make(self.batch.rules, _seed_of(place, seed)))

    def holders(self, rows: np.ndarray) -> np.ndarray:
        """The member that has drawn the seat which is to move, in each of these games."""
        games, found = self.batch.records, np.empty(len(rows), np.int64)
        keys = self.batch.raw.setup["key"]
        _holders(keys, games["stream"], games["episode"], games["player"], rows, self._bounds, found)
        return found

    def moves(self, rows: np.ndarray, draws: DrawsByGame | None = None) -> np.ndarray:
        """The holders' moves in these games. One that declares `FastPath.DRAWS` takes its chances from `draws`."""
        if len(self.members) == 1:
            return _moves_of(self.members[0], rows, draws)
        holders, actions = self.holders(rows), np.empty(len(rows), np.int64)
        for place in np.bincount(holders).nonzero()[0].tolist():
            own = holders == place
            actions[own] = _moves_of(self.members[place], rows[own], draws)
        return actions

    def lone_move(self) -> int:
        """`moves` for a batch of one."""
        return self.members[self.holders(self.batch.raw.all_rows)[0] if len(self.members) > 1 else 0].lone_move()

    def ended(self, rows: np.ndarray) -> None:
        """Tell every member that the games in `rows` are over, or abandoned."""
        for member in self.members:
            member.ended(rows)


def _moves_of(member: Seated, rows: np.ndarray, draws: DrawsByGame | None) -> np.ndarray:
    if draws and member.fast_path is FastPath.DRAWS:
        return member.actor.act_on_draws(member.batch.masks.take(rows, 0), draws.take(rows))
    return member.moves(rows)


@jit_cached()
def _holders(
    keys: np.ndarray,
    streams: np.ndarray,
    episodes: np.ndarray,
    players: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    found: np.ndarray,
) -> None:
    for place, row in enumerate(rows):
        drawn, found[place] = seat_draw(keys[row], streams[row], episodes[row], players[row]), 0
        for member in range(len(bounds) - 1):
            found[place] += bounds[member] <= drawn
