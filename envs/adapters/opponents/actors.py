"""Whatever chooses moves, and how it is asked for them in the games of a batch."""

import itertools
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np

from ballyhoo.core.errors import IllegalMoveError, InputError, brief
from ballyhoo.envs.engine.batch import MAX_GAMES, Batch
from ballyhoo.envs.engine.loops import find_faults
from ballyhoo.envs.engine.numba_internals import typed_for
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.asking import settle
from ballyhoo.envs.text.prompts import Prompter
from ballyhoo.envs.text.questions import Question, speaks

# The size of the fixed set of deals for an agent that must solve each hand, wherever it plays many games.
DEFAULT_DEALS = 300
# Ids are counted off in blocks, so no two in a process are alike, and none says anything of a seed.
_BLOCKS = itertools.count(1)
# The cached properties of `Seated`, which neither a copy nor another actor can use.
_BOUND_TO_THE_ACTOR = ("lone_move", "_choose")


class Actor(Protocol):
    """Whatever chooses moves from observations and masks."""

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Choose a move in each of many games.

        Args:
            observations: (N, size) float32, each from its mover's point of view.
            masks: (N, actions), nonzero for each legal action.

        Returns:
            (N,) legal actions.
        """


class FastPath(Enum):
    """What an actor may declare as its `fast_path`. It then makes the moves of its `act_batch`, which are all legal."""

    #: `actor.compiled_choice()` gives a kernel and its settings. The kernel is
    #: `(observations, masks, rows, actions, *settings)`, and fills in an action for each of `rows`.
    KERNEL = auto()
    #: `actor.act_on_draws(masks, draws)` gives its moves from a uniform number for each, which `actor.rng` can draw.
    DRAWS = auto()


# Builds an actor from the rules and a seed, as an agent's class does.
ActorMaker = Callable[[Rules, int], Actor]


def default_deals(*actors: Actor) -> int | None:
    """How to deal many games among some actors.

    Args:
        *actors: All who play.

    Returns:
        The size of the fixed set of deals if any of them must solve each hand, or else None for fresh deals.
    """
    return DEFAULT_DEALS if any(getattr(actor, "solves_deals", False) for actor in actors) else None


def remembers(actor: object) -> bool:
    """Whether an actor has a memory.

    Args:
        actor: Any actor.

    Returns:
        True if it asks for the id of each row's game and seat.
    """
    return getattr(actor, "has_memory", False)


def fresh_ids(count: int) -> np.ndarray:
    """(count,) int64 ids for seats, which nothing in this process has had."""
    return next(_BLOCKS) * MAX_GAMES + np.arange(count)


def reserve_ids(ids: np.ndarray) -> None:
    """Keep `fresh_ids` from giving these or any before them, which came from another process in a pickle."""
    global _BLOCKS
    _BLOCKS = itertools.count(max(next(_BLOCKS), int(ids.max(initial=0)) // MAX_GAMES + 1))


class Seated:
    """An actor at the games of a batch.

    Args:
        actor: Who chooses the moves.
        batch: The games.
        name: What starts the sentence of an error about it.
    """

    def __init__(self, actor: Actor, batch: Batch, name: str = "The opponent") -> None:
        self.batch, self.name = batch, name
        self.seat(actor)
        # 0 where the actor has not yet moved in this game.
        self._ids = np.zeros((batch.num_games, batch.rules.players), np.int64) if remembers(actor) else None

    def seat(self, actor: Actor) -> None:
        """Put another actor in the place of the last.

        Args:
            actor: One of the same kind.
        """
        self.actor: Any = actor
        self.fast_path: FastPath | None = getattr(actor, "fast_path", None)
        self._prompter = Prompter(self.batch.rules) if speaks(actor) else None
        #: If the actor replies in words: the decisions of the last call of `moves`, with its replies.
        self.questions: list[Question] = []
        self._clear_caches()

    def _clear_caches(self) -> None:
        for name in _BOUND_TO_THE_ACTOR:
            vars(self).pop(name, None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _BOUND_TO_THE_ACTOR}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._ids is not None:
            reserve_ids(self._ids)

    @cached_property
    def _choose(self) -> Callable[..., None]:
        """The actor's kernel, which has yet to be given the rows, the actions and the actor's settings."""
        (kernel, settings), raw = self.actor.compiled_choice(), self.batch.raw
        seen = raw.observations, raw.masks
        return partial(typed_for(kernel, *seen, raw.all_rows, raw.all_rows, *settings), *seen)

    @cached_property
    def lone_move(self) -> Callable[[], int]:
        """A function that gives the actor's move in a batch of one game."""
        only_row, actions = self.batch.raw.all_rows, np.zeros(1, np.int64)
        if self.fast_path is not FastPath.KERNEL:
            return lambda: self.moves(only_row).item()
        choose, chosen, actor = partial(self._choose, only_row, actions), actions.data, self.actor

        def move() -> int:
            choose(*actor.compiled_choice()[1])
            return chosen[0]

        return move

    def moves(self, rows: np.ndarray) -> np.ndarray:
        """Ask the actor for its moves.

        Args:
            rows: The games in which it is to move, in rising order.

        Returns:
            An int64 action for each. Each is legal, or is `FORFEIT`.

        Raises:
            InputError: If the actor does not give a legal action, or else a string, for each game.
        """
        batch = self.batch
        if self.fast_path is FastPath.KERNEL:
            actions = np.empty(len(rows), np.int64)
            self._choose(np.ascontiguousarray(rows, np.int64), actions, *self.actor.compiled_choice()[1])
            return actions
        if self.fast_path is FastPath.DRAWS:
            return self.actor.act_on_draws(batch.raw.masks.take(rows, 0), self.actor.rng.random(len(rows)))
        if self._prompter:
            self.questions = [Question(self._prompter, batch.observations[row], batch.masks[row]) for row in rows]
            settle(self.actor, self.questions)
            return np.array([question.action for question in self.questions], np.int64)
        seen = batch.observations.take(rows, 0), batch.masks.take(rows, 0)
        actions = np.asarray(
            self.actor.act_batch(*seen)
            if self._ids is None
            else self.actor.act_in_games(*seen, self._ids_of(self._ids, rows))
        )
        if actions.shape != rows.shape or actions.dtype.kind not in "iu":
            raise InputError(
                f"{self.name} must return one whole number for each of {len(rows)} observations, "
                f"but returned {brief(actions.tolist())}, of shape {actions.shape}."
            )
        actions = actions.astype(np.int64)
        _, outside, illegal = find_faults(rows, actions, batch.raw.masks, batch.records)
        if (place := max(outside, illegal)) >= 0:
            move = "outside the action space" if outside >= 0 else batch.rules.action_names[actions[place]]
            legal = batch.legal_moves(rows[place])
            raise IllegalMoveError(
                f"{self.name} chose the illegal move {actions[place]} ({move}). Legal moves: {legal}."
            )
        return actions

    def ended(self, rows: np.ndarray) -> None:
        """Tell the actor that some games are over, or abandoned. It hears once of each id that it was given.

        Args:
            rows: The games that ended.
        """
        if self._ids is not None and (ids := self._ids[rows]).any():
            self._ids[rows] = 0
            self.actor.end_games(ids[ids != 0])

    def _ids_of(self, ids: np.ndarray, rows: np.ndarray) -> np.ndarray:
        seats = self.batch.players[rows]
        if len(new := np.flatnonzero(ids[rows, seats] == 0)):
            ids[rows[new], seats[new]] = fresh_ids(len(new))
        return ids[rows, seats]
