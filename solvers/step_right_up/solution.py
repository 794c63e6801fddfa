"""Solved hands of Step Right Up under one set of rules, kept in memory."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from ballyhoo.core import progress
from ballyhoo.core.threads import cores, in_slices, in_threads
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import RECORD
from ballyhoo.envs.step_right_up.rules import DICE, Deck, StepRightUpRules
from ballyhoo.solvers.step_right_up.lookahead import action_values
from ballyhoo.solvers.step_right_up.pitches import pitch_rolls
from ballyhoo.solvers.step_right_up.plan import make_plan, reachable
from ballyhoo.solvers.step_right_up.rounds import LANES, Tables, solve_hand
from ballyhoo.solvers.step_right_up.sales import handfuls, sale_odds
from ballyhoo.solvers.step_right_up.turn import new_turn

Result = TypeVar("Result")

# Solved hands are forgotten, and solved again if needed, when they would take more than this.
MEMORY = 2 * 2**30


class Solution:
    """Solves each hand when it is first asked about. The odds of a Sale are shared by all hands."""

    def __init__(self, rules: StepRightUpRules) -> None:
        self._plans, self._shelves = make_plan(rules)
        size, nets = self._plans[0]["size"], self._plans[0]["net_count"]
        staff = self._shelves["most_staff"].max() + 1
        # The system hands over the pages of these two only as they are used.
        self._odds = np.zeros((1 << FACES, 1 << FACES, staff, staff, DICE + 1, nets), np.float32)
        self._solved = np.zeros((min(max(MEMORY // (4 * size), 1), 100_000), size), np.float32)
        found = reachable(rules, self._plans, self._shelves)
        self._tables = Tables(self._plans, self._shelves, found, pitch_rolls(), self._odds)
        self._known_sales: set[tuple[int, int]] = set()
        self._rows: dict[bytes, int] = {}
        self._lock = threading.Lock()

    def action_values(self, games: np.ndarray, out: np.ndarray) -> None:
        """Write the profit after each action, for records in which player 0 is to move."""
        hands = (games["hand"] | games["played"])[:, 0, :, : self._plans[0]["rounds"]].astype(np.int8)
        keys = hands.reshape(len(hands), -1).astype(np.int64) @ (1 << FACES) ** np.arange(hands[:1].size)
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        room, own = len(self._solved), _own_part(games)
        with self._lock:
            for low in range(0, len(firsts), room):
                rows = self._solve(hands[firsts[low : low + room]])
                chosen = np.flatnonzero((which >= low) & (which < low + room))
                out[chosen] = self._look_ahead(own[chosen], rows[which[chosen] - low], out[chosen])

    def profits(self, hands: np.ndarray, bans: Sequence[Sequence[bool]]) -> np.ndarray:
        """(N, bans) the best profit of (N, 2, rounds) hands under each ban on (goons, lawyers, shills)."""
        distinct, which = np.unique(hands, axis=0, return_inverse=True)

        def solve(place: int) -> list[float]:
            return [self._solve_hand(distinct[place], np.empty_like(self._solved[0]), banned) for banned in bans]

        with self._lock:
            return np.array(self._solve_each(distinct, solve))[which.ravel()]

    def _look_ahead(self, games: np.ndarray, hands: np.ndarray, out: np.ndarray) -> np.ndarray:
        # Games from a pool of deals are often in the very same position.
        distinct, firsts, which = np.unique(games, return_index=True, return_inverse=True)
        distinct, hands, values = distinct.view(RECORD), hands[firsts], out[firsts]
        tables = self._tables, handfuls(), self._solved

        def work(low: int, high: int) -> None:
            action_values(distinct[low:high], hands[low:high], *tables, new_turn(1), values[low:high])

        in_slices(work, len(distinct), cores(), least=100)
        return values[which]

    def _solve(self, hands: np.ndarray) -> np.ndarray:
        """The rows of `_solved` that hold these distinct hands."""
        keys = [hand.tobytes() for hand in hands]
        new = [place for place, key in enumerate(keys) if key not in self._rows]
        if len(self._rows) + len(new) > len(self._solved):
            self._rows, new = {}, list(range(len(keys)))
        if new:
            free = self._solved[len(self._rows) :]
            self._solve_each(hands[new], lambda place: self._solve_hand(hands[new[place]], free[place]))
            self._rows |= {keys[place]: row for row, place in enumerate(new, len(self._rows))}
        return np.array([self._rows[key] for key in keys])

    def _solve_each(self, hands: np.ndarray, solve: Callable[[int], Result]) -> list[Result]:
        """`solve(place)` for each hand, on all cores, once the odds of their Sales are known."""
        sales = {sale for hand in hands for sale in _sales_of(hand[Deck.DESCRIPTOR].tolist())} - self._known_sales
        dice, results = handfuls(), []
        with progress.task("Solving hands", len(hands)) as update:
            list(in_threads(lambda sale: sale_odds(self._plans, dice, *sale, self._odds[sale]), sales))
            self._known_sales |= sales
            for result in in_threads(solve, range(len(hands))):
                results.append(result)
                update(completed=len(results))
        return results

    def _solve_hand(self, hand: np.ndarray, values: np.ndarray, banned: Sequence[bool] = (False,) * 3) -> float:
        return solve_hand(self._tables, hand.astype(np.int64), np.array(banned), new_turn(LANES), values)


def _own_part(games: np.ndarray) -> np.ndarray:
    """The records as raw bytes, with the rivals wiped from them."""
    games["first"] = 0
    for field in ("money", "staff", "refund_faces", "hand", "played"):
        games[field][:, 1:] = 0
    return games.view(f"V{games.itemsize}")


def _sales_of(descriptors: list[int]) -> set[tuple[int, int]]:
    """Every (Descriptor, refund faces) that these cards can come to."""
    sales = set()
    for slot, descriptor in enumerate(descriptors):
        earlier = {0}
        for other in descriptors[:slot] + descriptors[slot + 1 :]:
            earlier |= {faces | other for faces in earlier}
        sales |= {(descriptor, faces) for faces in earlier}
    return sales
