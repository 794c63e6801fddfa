"""What Python asks of the expert's search, for many positions at once.

Turns with the same Noun and staff offer the same choices. So the turns that some decisions need are listed first, and
like ones are solved side by side, a lane each, which is several times as quick as one by one.
"""

import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, typed_for
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, NOUN, RECORD, play_card
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH, Phase, StepRightUpRules
from ballyhoo.solvers.expert import Weights
from ballyhoo.solvers.step_right_up.expert.search import (
    TURNS_A_CALL,
    Search,
    find,
    keep,
    key_of,
    load_turn,
    make_room,
    new_search,
    size_of,
    staff_of,
)
from ballyhoo.solvers.step_right_up.expert.worths import Estimator, after_result, hiring_values, new_estimator, value_to
from ballyhoo.solvers.step_right_up.sales import SALE_MOVES, sale_nets
from ballyhoo.solvers.step_right_up.turn import Turn, new_turn, pitch_values, solve_turn, state

_LANES = 16
# A turn that a decision needs: the decision's row, the action that plays its card if the decision is of a card, a
# number that like turns share, its `key_of`, and where its values start.
_NEED = np.dtype([("row", "i8"), ("action", "i8"), ("kind", "i8"), ("key", "u8"), ("start", "i8")])


class Searcher:
    """One search, with all that it has solved. Any thread may ask it."""

    def __init__(self, rules: StepRightUpRules, weights: Weights) -> None:
        self.estimator, self.search = new_estimator(rules, weights), new_search(rules)
        self._turns, self._needs = np.zeros(TURNS_A_CALL, RECORD), np.zeros(TURNS_A_CALL, _NEED)
        self._lanes, self._worths = new_turn(_LANES), np.empty((_LANES, self.search.worths.shape[1]))
        # A choice of cards needs a turn for each pair of them.
        self._decisions_a_call = TURNS_A_CALL // rules.rounds**2
        self._typed: dict[Any, Callable[..., Any]] = {}
        self._lock = threading.Lock()

    def action_values(self, games: np.ndarray, actions: int) -> np.ndarray:
        """(N, actions) the mover's share of the win after each legal action."""
        out, cost = np.zeros((len(games), actions)), np.empty(DICE_A_PITCH + 1, np.int32)
        for rows in _parts(len(games), self._decisions_a_call):
            with self._lock:
                self._call(_action_values, games[rows], self._solved(games[rows]), cost, out[rows])
        return out

    def turn_values(self, games: np.ndarray, gained: np.ndarray) -> np.ndarray:
        """(2, N) for turns whose cards are played: the value of the first roll, and the worth of those coins."""
        out, games, plan = np.empty((2, len(games))), games.copy(), self.search.plans[0]
        games["phase"] = Phase.PITCH
        # Where coins stop at zero, what was gained may be no net of a Sale. The next below has the same worth.
        places = np.searchsorted(plan["nets"][1 : plan["net_count"]], gained, side="right")
        for rows in _parts(len(games), TURNS_A_CALL):
            with self._lock:
                starts = self._solved(games[rows])["start"]
                out[:, rows] = self.search.values[np.stack([starts, starts + 1 + places[rows]])]
        return out

    def rivals_values(self, games: np.ndarray) -> np.ndarray:
        """(N, players) each one's estimate of their own share. Within a turn, that is if it left the mover nothing."""
        out = np.zeros((len(games), int(self.estimator.rules[0]["players"])))
        for rows in _parts(len(games), TURNS_A_CALL):
            with self._lock:
                self._call(_rivals_values, games[rows].copy(), out[rows])
        return out

    def _solved(self, games: np.ndarray) -> np.ndarray:
        """The turns that these decisions need, all solved. Their values last until the next call."""
        needs = self._needs[: self._call(_list_turns, games, self._turns, self._needs)]
        unsolved = np.flatnonzero(needs["start"] < 0)
        order = unsolved[np.argsort(needs["kind"][unsolved])]
        self._call(_solve_turns, self._turns, needs, order, self._lanes, self._worths)
        return needs

    def _call(self, kernel: Any, *arrays: Any) -> Any:
        """Looking up the types of the search takes milliseconds, so it is done once. The arrays must be contiguous."""
        if kernel not in self._typed:
            self._typed[kernel] = typed_for(kernel, self.estimator, self.search, *arrays)
        return self._typed[kernel](self.estimator, self.search, *arrays)


def _parts(count: int, size: int) -> list[slice]:
    """Work for short calls, so that a signal can come between them."""
    return [slice(low, low + size) for low in range(0, count, size)]


@jit_cached(slow="the expert")
def _list_turns(estimator: Estimator, search: Search, games: np.ndarray, turns: np.ndarray, needs: np.ndarray) -> int:
    """Write the turns that these decisions need, with their cards played, and make room. Returns their count."""
    rules, count, size = estimator.rules[0], 0, 0
    for row in range(len(games)):
        game = games[row]
        if game.phase == Phase.HIRING:
            continue
        hand, needs_noun, needs_descriptor = game.hand[game.player], game.phase == Phase.NOUN, game.phase < Phase.PITCH
        for noun in range(rules.rounds if needs_noun else 1):
            for descriptor in range(rules.rounds if needs_descriptor else 1):
                if (needs_noun and not hand[NOUN, noun]) or (needs_descriptor and not hand[DESCRIPTOR, descriptor]):
                    continue
                turns[count] = game
                turn, need = turns[count], needs[count]
                if needs_noun:
                    play_card(turn, estimator.tape, NOUN, noun)
                if needs_descriptor:
                    play_card(turn, estimator.tape, DESCRIPTOR, descriptor)
                need.row, need.action = row, noun if needs_noun else rules.rounds + descriptor
                need.kind, need.key = _kind_of(turn), key_of(turn, rules)
                count, size = count + 1, size + size_of(search, turn)
    make_room(search, size)
    for index in range(count):
        needs[index].start = find(search, needs[index].key)
    return count


@jit_inline
def _kind_of(game: Record) -> int:
    goons, shills = staff_of(game)
    return int(np.int64(game.product[NOUN])) << 16 | goons << 8 | shills


@jit_cached(slow="the expert")
def _solve_turns(
    estimator: Estimator,
    search: Search,
    turns: np.ndarray,
    needs: np.ndarray,
    order: np.ndarray,
    lanes: Turn,
    worths: np.ndarray,
) -> None:
    """Solve and keep the turns that `order` names, which it sorts by kind. `lanes` and `worths` are working arrays."""
    first = 0
    while first < len(order):
        like, kind, count = turns[order[first]], needs[order[first]].kind, 0
        while count < _LANES and first + count < len(order) and needs[order[first + count]].kind == kind:
            load_turn(estimator, search, turns[order[first + count]], lanes, np.int64(count))
            for index in range(worths.shape[1]):
                worths[count, index] = lanes.ahead[index]
            count += 1
        goons, shills = staff_of(like)
        solve_turn(search.rolls[like.product[NOUN]], goons, shills, lanes, np.int64(count), (0, 0))
        for lane in range(count):
            need = needs[order[first + lane]]
            need.start = keep(search, like, need.key, worths[lane], lanes, lane)
        first += count


@jit_cached(slow="the expert")
def _action_values(
    estimator: Estimator, search: Search, games: np.ndarray, needs: np.ndarray, cost: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`, which starts at zero, from the solved turns. `cost` is a working array."""
    plan = search.plans[0]
    for row in range(len(games)):
        if games[row].phase == Phase.HIRING:
            hiring_values(estimator, plan, games[row], out[row, 2 * plan.rounds :])
    for need in needs:
        game, moves = games[need.row], out[need.row, 2 * plan.rounds :]
        worths, (goons, shills) = search.values[need.start + 1 :], staff_of(game)
        game.shills_left, stop = min(game.shills_left, shills), worths[plan.net_count :]
        if game.phase < Phase.PITCH:
            # A Noun is worth what it is with its best Descriptor.
            out[need.row, need.action] = max(out[need.row, need.action], search.values[need.start])
        elif game.phase == Phase.PITCH:
            pitch_values(game, search.dice, shills, stop, stop[state(goons, shills, DICE + 1, 0, 0) :], cost, moves)
        else:
            sale_nets(game, plan, search.dice, search.scratch, moves)
            for move in SALE_MOVES:
                moves[move] = worths[plan.net_place[int(moves[move]) + DICE]]


@jit_cached()
def _rivals_values(estimator: Estimator, search: Search, games: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(games)):
        game = games[row]
        for viewer in range(out.shape[1]):
            if game.phase == Phase.PITCH or game.phase == Phase.SALE:
                out[row, viewer] = after_result(estimator, game, -abs(np.int64(game.money[game.player])), viewer)
            else:
                out[row, viewer] = value_to(estimator, game, viewer)
