"""One seat of a batch of games, with an opponent in all the others. The Gymnasium and SB3 views are built on it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.opponents.actors import ActorMaker, FastPath, default_deals
from ballyhoo.envs.adapters.opponents.compiled_rival import SEAT, play_on, waiting
from ballyhoo.envs.adapters.opponents.draws import DrawsByGame
from ballyhoo.envs.adapters.opponents.rivals import Pool, Rivals
from ballyhoo.envs.engine.batch import Batch, OnIllegal
from ballyhoo.envs.engine.chance import Seeds, derive_seed, seed_or_fresh, seeds_by_game
from ballyhoo.envs.rules import Rules

_STUCK = "An error left the game on the opponent's move. Call reset() to go on."
Opponent = ActorMaker | Pool


def _as_pool(opponent: Opponent) -> Pool:
    return opponent if isinstance(opponent, Pool) else Pool([opponent])


class Seat:
    """`player_0`'s side of `num_games` games. A game that has ended stays so until it is reset.

    If a game ends before this seat has moved, a lone legal action delivers the result: `done`, or else the first.

    Args:
        apart: Give each game random numbers of its own for the opponent, if it declares `FastPath.DRAWS`.
    """

    def __init__(
        self,
        rules: Rules,
        num_games: int,
        opponent: Opponent,
        seed: int | None = None,
        on_illegal: OnIllegal = "forfeit",
        deals: int | None = None,
        apart: bool = False,
    ) -> None:
        self._seed = seed = seed_or_fresh(seed)
        self.rules, pool = rules, _as_pool(opponent)
        #: Turns what `set_opponent` is given into an opponent. The public face lends one that knows agents' names.
        self.load: Callable[[Any], Opponent] = _as_pool
        #: The opponent, as it was last named.
        self.opponent: Any = opponent
        actors = pool.actors(rules, seed)
        if deals is None and num_games != 1:
            deals = default_deals(*actors)
        self.batch = Batch(rules, num_games, seed, autoreset=False, on_illegal=on_illegal, deals=deals, specialise=None)
        self._done_action = rules.action_names.index("done") if "done" in rules.action_names else 0
        self._all = np.arange(num_games)
        self.rivals = Rivals(self.batch, pool, actors)
        self._draws = DrawsByGame(num_games) if apart else None
        self._seed_draws(seed, self._all)
        #: Reward that the seat has been paid but not yet told of.
        self.owed = np.zeros(num_games, np.float32)
        self._let_opponent_move(self._all)

    def seed_opponent(self, seed: int) -> None:
        """Build the opponent afresh, so that its choices follow from `seed`."""
        self._seed = seed
        self.rivals.reseed(seed)

    def set_opponent(self, opponent: Any) -> None:
        """Hand the other seats to this opponent from the next move on, in the games in progress too."""
        pool, seed = _as_pool(self.load(opponent)), derive_seed(self._seed, "next opponent")
        rivals = Rivals(self.batch, pool, pool.actors(self.rules, seed))
        self.rivals.ended(self._all)
        self.rivals, self._seed, self.opponent = rivals, seed, opponent

    def close(self) -> None:
        """Tell an opponent with a memory that the games in progress are abandoned."""
        self.rivals.ended(self._all)

    def reset(
        self,
        seed: Seeds = None,
        options: Mapping[str, Any] | None = None,
        rows: np.ndarray | None = None,
        once_dealt: Callable[[], object] = lambda: None,
    ) -> None:
        """Deal all games again, or those in `rows`, call `once_dealt`, and play on to this seat's first decision."""
        if seed is None and not options and rows is not None:
            self.batch.deal_next(rows)
        else:
            self.batch.reset(seed, options, rows)
        once_dealt()
        rows = self._all if rows is None else rows
        self.rivals.ended(rows)
        if seed is not None:
            self._reseed(seed, rows)
        self.owed[rows] = 0
        self._let_opponent_move(rows)

    def step(self, actions: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Move in each live game, and play on to this seat's next decision.

        Returns new (N,) arrays: the rewards, whoever's move paid them; `terminated`; and `truncated`.
        """
        if waiting(self.batch.records, self.batch.raw.rewards, self._all.copy(), self.owed, False):
            raise InputError(_STUCK)
        self.batch.step(actions)
        self._let_opponent_move(self._all, paid=True)
        rewards, self.owed = self.owed, np.zeros_like(self.owed)
        return rewards, self.batch.terminated, self.batch.truncated

    def observe(self) -> tuple[np.ndarray, np.ndarray]:
        """New arrays of this seat's observations and masks. No mask is empty: a finished game's has `done`."""
        observations, masks = self.batch.observations.copy(), self.batch.masks.copy()
        if len(finished := self.batch.raw.ends.nonzero()[0]):
            self.batch.raw.look(self.batch.records, finished, SEAT, observations, masks)
            masks[finished, self._done_action] = 1
        return observations, masks

    @property
    def money(self) -> np.ndarray:
        """(N,) this seat's dollars or coins, in a new array."""
        return self.batch.money[:, SEAT].astype(np.int64)

    @property
    def forfeited(self) -> np.ndarray:
        """(N,) 1 where this seat lost by an illegal move, else 0."""
        return (self.batch.records["forfeited"] == SEAT).astype(np.int64)

    def _reseed(self, seed: Any, rows: np.ndarray) -> None:
        """One opponent plays in all the games, so it is built afresh only when every game is given a seed."""
        seeds = seeds_by_game(seed, len(self._all)) or [seed]
        if len(rows) == len(self._all) and None not in seeds:
            self.seed_opponent(seeds[0] if len(seeds) == 1 else derive_seed(*seeds))
        self._seed_draws(seed, rows)

    def _seed_draws(self, seed: Any, rows: np.ndarray) -> None:
        """A game with a seed of its own, or the first game, gets the draws of a lone game's opponent."""
        if self._draws:
            seeds = seeds_by_game(seed, len(self._all))
            first = derive_seed(seed, "opponent") if seeds is None else 0
            for row in rows.tolist():
                if seeds is None:
                    self._draws.seed(row, first + row)
                elif seeds[row] is not None:
                    self._draws.seed(row, derive_seed(seeds[row], "opponent"))

    def _let_opponent_move(self, rows: np.ndarray, paid: bool = False) -> None:
        """`paid` says whether the games' last rewards are yet to be added to `owed`."""
        batch, theirs = self.batch, rows.copy()
        member, *others = self.rivals.members
        if member.fast_path is FastPath.KERNEL and not others and batch.raw.is_plain_and_specialised:
            play_on(batch.raw, member.actor, theirs, self.owed, paid)
            return
        while len(theirs := theirs[: waiting(batch.records, batch.raw.rewards, theirs, self.owed, paid)]):
            batch.raw.step(theirs, self.rivals.moves(theirs, self._draws))
            paid = True
        self.rivals.ended(rows[batch.done[rows]])


class HasOpponent:
    """What every environment of one seat offers. Setting `opponent` is the same as calling `set_opponent`."""

    seat: Seat

    @property
    def opponent(self) -> Any:
        return self.seat.opponent

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.seat.set_opponent(opponent)

    def set_opponent(self, opponent: Any) -> None:
        """Change the opponent, or the pool of them, from the next move on."""
        self.seat.set_opponent(opponent)


def check_settable(name: str, rules: Rules) -> None:
    """Refuse to set an attribute that looks like a setting of the games, and would change nothing in them."""
    if name in ("rules", "on_illegal", "deals", "num_envs", "autoreset_mode", *type(rules).model_fields):
        raise InputError(f"{name} is fixed when the environment is made. Make another.")


class LoneSeat(Seat):
    """A seat at one game, which it plays in plain numbers."""

    def play(self, action: int) -> float:
        """As `step`, for an action that is in the space, or `FORFEIT`. Returns the reward."""
        game = self.batch.lone
        if game.mover[0] != SEAT and not game.status[0]:
            raise InputError(_STUCK)
        game.move(action)
        self._let_opponent_move(self._all, paid=True)
        owed: Any = self.owed.data
        reward, owed[0] = owed[0], 0.0
        return reward

    def _let_opponent_move(self, rows: np.ndarray, paid: bool = False) -> None:
        game = self.batch.lone
        reward = game.rewards[SEAT] if paid else 0.0
        while game.mover[0] != SEAT and not game.status[0]:
            game.move(self.rivals.lone_move())
            reward += game.rewards[SEAT]
        if reward:
            self.owed[0] += reward
        if game.status[0]:
            self.rivals.ended(rows)
