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
    card_values,
    is_kept,
    keep,
    key_of,
    load_turn,
    make_room,
    new_search,
    solved,
    staff_of,
)
from ballyhoo.solvers.step_right_up.expert.worths import Judge, after_result, hiring_values, new_judge, value_to
from ballyhoo.solvers.step_right_up.sales import SALE_MOVES, sale_nets
from ballyhoo.solvers.step_right_up.turn import Turn, new_turn, pitch_values, solve_turn, state

_LANES = 16


class Searcher:
    """One search, with all that it has solved. Any thread may ask it."""

    def __init__(self, rules: StepRightUpRules, weights: Weights) -> None:
        self.judge, self.search = new_judge(rules, weights), new_search(rules)
        self._lanes, self._turns = new_turn(_LANES), np.zeros(TURNS_A_CALL, RECORD)
        # A choice of cards needs a turn for each pair of them.
        self._decisions_a_call = TURNS_A_CALL // rules.rounds**2
        self._typed: dict[Any, Callable[..., Any]] = {}
        self._lock = threading.Lock()

    def action_values(self, games: np.ndarray, actions: int) -> np.ndarray:
        """(N, actions) the mover's share of the win after each legal action."""
        out, kinds = np.zeros((len(games), actions)), np.empty(TURNS_A_CALL, np.int64)
        for rows in _parts(len(games), self._decisions_a_call):
            with self._lock:
                count = self._call(_list_turns, games[rows], self._turns, kinds)
                self._call(_solve_turns, self._turns, kinds, np.argsort(kinds[:count]), self._lanes)
                self._call(_action_values, games[rows], out[rows])
        return out

    def turn_values(self, games: np.ndarray, gained: np.ndarray) -> np.ndarray:
        """(2, N) for turns whose cards are played: the value of the first roll, and the worth of those coins."""
        out, gained = np.empty((len(games), 2)), gained.astype(np.int64)
        for rows in _parts(len(games), TURNS_A_CALL):
            with self._lock:
                self._call(_turn_values, games[rows].copy(), gained[rows], out[rows])
        return out.T

    def rivals_values(self, games: np.ndarray) -> np.ndarray:
        """(N, players) each one's estimate of their own share. Within a turn, that is if it left the mover nothing."""
        out = np.zeros((len(games), int(self.judge.rules[0]["players"])))
        for rows in _parts(len(games), TURNS_A_CALL):
            with self._lock:
                self._call(_rivals_values, games[rows].copy(), out[rows])
        return out

    def _call(self, kernel: Any, *arrays: Any) -> Any:
        """Looking up the types of the search takes milliseconds, so it is done once. The arrays must be contiguous."""
        if kernel not in self._typed:
            self._typed[kernel] = typed_for(kernel, self.judge, self.search, *arrays)
        return self._typed[kernel](self.judge, self.search, *arrays)


def _parts(count: int, size: int) -> list[slice]:
    """Work for short calls, so that a signal can come between them."""
    return [slice(low, low + size) for low in range(0, count, size)]


@jit_cached(slow="the expert")
def _list_turns(judge: Judge, search: Search, games: np.ndarray, turns: np.ndarray, kinds: np.ndarray) -> int:
    """Write the unsolved turns that these decisions need, with a number that like ones share. Returns their count."""
    rules, count = judge.rules[0], 0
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
                if needs_noun:
                    play_card(turns[count], judge.tape, NOUN, noun)
                if needs_descriptor:
                    play_card(turns[count], judge.tape, DESCRIPTOR, descriptor)
                kinds[count] = _kind_of(turns[count])
                count += not is_kept(search, key_of(turns[count], rules))
    return count


@jit_inline
def _kind_of(game: Record) -> int:
    goons, shills = staff_of(game)
    return int(np.int64(game.product[NOUN])) << 16 | goons << 8 | shills


@jit_cached(allocates=True, slow="the expert")
def _solve_turns(
    judge: Judge, search: Search, turns: np.ndarray, kinds: np.ndarray, order: np.ndarray, lanes: Turn
) -> None:
    """Solve and keep the turns, which `order` sorts by kind."""
    nets, first = search.plans[0].net_count, 0
    worths = np.empty((_LANES, nets))
    while first < len(order):
        like, count = turns[order[first]], 0
        while count < _LANES and first + count < len(order) and kinds[order[first + count]] == kinds[order[first]]:
            load_turn(judge, search, turns[order[first + count]], lanes, np.int64(count))
            for index in range(nets):
                worths[count, index] = lanes.ahead[index]
            count += 1
        goons, shills = staff_of(like)
        solve_turn(search.rolls[like.product[NOUN]], goons, shills, lanes, np.int64(count), (0, 0))
        make_room(search, like, count)
        for lane in range(count):
            game = turns[order[first + lane]]
            keep(search, game, key_of(game, judge.rules[0]), worths[lane], lanes, lane)
        first += count


@jit_cached(allocates=True, slow="the expert")
def _action_values(judge: Judge, search: Search, games: np.ndarray, out: np.ndarray) -> None:
    plan, cost, trial = search.plans[0], np.empty(DICE_A_PITCH + 1, np.int32), games[:1].copy()
    for row in range(len(games)):
        game, moves = games[row], out[row, 2 * plan.rounds :]
        if game.phase == Phase.HIRING:
            hiring_values(judge, plan, game, moves)
        elif game.phase <= Phase.DESCRIPTOR:
            card_values(judge, search, game, trial, out[row])
        else:
            worths, (goons, shills) = search.values[solved(judge, search, game) + 1 :], staff_of(game)
            game.shills_left, stop = min(game.shills_left, shills), worths[plan.net_count :]
            if game.phase == Phase.PITCH:
                pitch_values(game, search.dice, shills, stop, stop[state(goons, shills, DICE + 1, 0, 0) :], cost, moves)
                continue
            sale_nets(game, plan, search.dice, search.scratch, moves)
            for move in SALE_MOVES:
                moves[move] = worths[plan.net_place[int(moves[move]) + DICE]]


@jit_cached(slow="the expert")
def _turn_values(judge: Judge, search: Search, games: np.ndarray, gained: np.ndarray, out: np.ndarray) -> None:
    plan = search.plans[0]
    for row in range(len(games)):
        values, place = search.values[solved(judge, search, games[row]) :], 0
        # Where coins stop at zero, what was gained may be no net of a Sale. The next below has the same worth.
        while place + 1 < plan.net_count and plan.nets[place + 1] <= gained[row]:
            place += 1
        out[row, 0], out[row, 1] = values[0], values[1 + place]


@jit_cached()
def _rivals_values(judge: Judge, search: Search, games: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(games)):
        game = games[row]
        for viewer in range(out.shape[1]):
            if game.phase == Phase.PITCH or game.phase == Phase.SALE:
                out[row, viewer] = after_result(judge, game, -abs(np.int64(game.money[game.player])), viewer)
            else:
                out[row, viewer] = value_to(judge, game, viewer)
