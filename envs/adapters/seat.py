"""One seat of a batch of games, with an opponent in all the others. The Gymnasium and SB3 views are built on it."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ballyhoo.core.errors import IllegalMoveError, InputError, brief
from ballyhoo.envs.adapters.draws import DrawsByGame
from ballyhoo.envs.engine.batch import Batch, OnIllegal
from ballyhoo.envs.engine.chance import Seeds, derive_seed, seed_or_fresh, seeds_by_game
from ballyhoo.envs.rules import Rules

SEAT = 0
# The pool of deals for an agent that must solve each hand, wherever it plays many games.
DEFAULT_DEALS = 300


class Actor(Protocol):
    """Whatever chooses moves from observations and masks."""

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray: ...


# Builds an actor from the rules and a seed, as an agent's class does.
ActorMaker = Callable[[Rules, int], Actor]


def usual_pool(*actors: Actor) -> int | None:
    """The size of the pool of deals for many games among these actors, or None for fresh deals."""
    return DEFAULT_DEALS if any(getattr(actor, "solves_deals", False) for actor in actors) else None


def legal_choices(actor: Actor, batch: Batch, rows: np.ndarray, name: str = "The opponent") -> np.ndarray:
    """The actor's moves in these games, as int64, after checking that each is legal."""
    masks = batch.masks[rows]
    actions = np.asarray(actor.act_batch(batch.observations[rows], masks))
    if actions.shape != rows.shape or actions.dtype.kind not in "iu":
        raise InputError(
            f"{name} must return one whole number for each of {len(rows)} observations, "
            f"but returned {brief(actions.tolist())}, of shape {actions.shape}."
        )
    actions = actions.astype(np.int64)
    inside = (actions >= 0) & (actions < masks.shape[1])
    allowed = inside & (batch.masks[rows, actions * inside] != 0)
    if not allowed.all():
        place, names = int(allowed.argmin()), batch.rules.action_names
        move = names[actions[place]] if inside[place] else "outside the action space"
        legal = batch.legal_moves(rows[place])
        raise IllegalMoveError(f"{name} chose the illegal move {actions[place]} ({move}). Legal moves: {legal}.")
    return actions


class Seat:
    """`player_0`'s side of `num_games` games. A game that has ended stays so until it is reset.

    If a game ends before this seat has moved, a lone legal action delivers the result: `done`, or else the first.

    Args:
        apart: Give each game random numbers of its own for the opponent, if its class defines `_act_on_draws`.
    """

    def __init__(
        self,
        rules: Rules,
        num_games: int,
        opponent: ActorMaker,
        seed: int | None = None,
        on_illegal: OnIllegal = "forfeit",
        deals: int | None = None,
        apart: bool = False,
    ) -> None:
        seed = seed_or_fresh(seed)
        self.rules = rules
        self._make_opponent = opponent
        self.seed_opponent(seed)
        if deals is None and num_games != 1:
            deals = usual_pool(self.opponent)
        self.batch = Batch(rules, num_games, seed, autoreset=False, on_illegal=on_illegal, deals=deals)
        self._done_action = rules.action_names.index("done") if "done" in rules.action_names else 0
        self._all = np.arange(num_games)
        self._draws = DrawsByGame(num_games) if apart and "_act_on_draws" in vars(type(self.opponent)) else None
        self._seed_draws(seed, self._all)
        #: Reward that the seat has been paid but not yet told of.
        self.owed = np.zeros(num_games, np.float32)
        self._let_opponent_move(self._all)

    def seed_opponent(self, seed: int) -> None:
        """Build the opponent afresh, so that its choices follow from `seed`."""
        self.opponent = self._make_opponent(self.rules, derive_seed(seed, "opponent"))

    def reset(
        self, seed: Seeds = None, options: Mapping[str, Any] | None = None, rows: np.ndarray | None = None
    ) -> None:
        """Deal all games again, or those in `rows`, and play on to this seat's first decision."""
        self.batch.reset(seed, options, rows)
        rows = self._all if rows is None else rows
        if seed is not None:
            self._reseed(seed, rows)
        self.owed[rows] = 0
        self._let_opponent_move(rows)

    def step(self, actions: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Move in each live game, and play on to this seat's next decision.

        Returns new (N,) arrays: the rewards, whoever's move paid them; `terminated`; and `truncated`.
        """
        if ((self.batch.players != SEAT) & ~self.batch.done).any():
            raise InputError("An error left the game on the opponent's move. Call reset() to go on.")
        self.batch.step(actions)
        self.owed += self.batch.rewards[:, SEAT]
        self._let_opponent_move(self._all)
        rewards, self.owed = self.owed, np.zeros_like(self.owed)
        return rewards, self.batch.terminated, self.batch.truncated

    def observe(self) -> tuple[np.ndarray, np.ndarray]:
        """New arrays of this seat's observations and masks. No mask is empty: a finished game's has `done`."""
        observations, masks = self.batch.observations.copy(), self.batch.masks.copy()
        if len(finished := np.flatnonzero(self.batch.done)):
            observations[finished] = self.batch.observe(SEAT, finished)[0]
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
        """The opponent is all the games', so only seeds for all of them build it afresh."""
        seeds = seeds_by_game(seed, len(self._all)) or [seed]
        if len(rows) == len(self._all) and None not in seeds:
            self.seed_opponent(seeds[0] if len(seeds) == 1 else derive_seed(*seeds))
        self._seed_draws(seed, rows)

    def _seed_draws(self, seed: Any, rows: np.ndarray) -> None:
        """A game with a seed of its own, or the first game, gets the draws of a lone game's opponent."""
        if self._draws:
            seeds = seeds_by_game(seed, len(self._all))
            for row in rows.tolist():
                if seeds is None:
                    self._draws.seed(row, derive_seed(seed, "opponent") + row)
                elif seeds[row] is not None:
                    self._draws.seed(row, derive_seed(seeds[row], "opponent"))

    def _let_opponent_move(self, rows: np.ndarray) -> None:
        batch = self.batch
        while len(rows := rows[(batch.players[rows] != SEAT) & ~batch.done[rows]]):
            if self._draws:
                actions = self.opponent._act_on_draws(batch.masks[rows], self._draws.take(rows))  # type: ignore[attr-defined]
            else:
                actions = legal_choices(self.opponent, batch, rows)
            batch._advance(rows, actions)
            self.owed[rows] += batch.rewards[rows, SEAT]
