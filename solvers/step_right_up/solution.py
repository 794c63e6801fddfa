"""Solved hands of Step Right Up under one set of rules, kept in memory."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import numpy as np

from ballyhoo.core import progress
from ballyhoo.core.interruption import interruptible
from ballyhoo.core.threads import in_slices, in_steps, in_threads, usable_threads
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import RECORD
from ballyhoo.envs.step_right_up.rules import DICE, Deck, StepRightUpRules
from ballyhoo.solvers.step_right_up.endings import Endings
from ballyhoo.solvers.step_right_up.lookahead import action_values
from ballyhoo.solvers.step_right_up.pitches import pitch_rolls
from ballyhoo.solvers.step_right_up.plan import LANES, NO_BAN, STEP, hand_seconds, make_plan, reachable, schedule
from ballyhoo.solvers.step_right_up.rounds import Tables, opening_profit, solve_steps, unsolve
from ballyhoo.solvers.step_right_up.sales import handfuls, sale_odds
from ballyhoo.solvers.step_right_up.store import Hands, Store
from ballyhoo.solvers.step_right_up.turn import new_turn

# Each of 15 Descriptors with any refund faces, and a blank at place 0 for all Sales that are not yet known.
_MOST_SALES = 15 * 2**FACES + 1
# Training finishes its rollout before it acts on a signal, unless that waits for more seconds of solving than this.
_LONG_SOLVE = 5
# For a progress bar: about what an ending costs, beside the rest of a hand.
_ENDING = 0.25


class Solution:
    """Solves each hand when it is first asked about. All hands share the odds of Sales, and their endings."""

    def __init__(self, rules: StepRightUpRules) -> None:
        plans, shelves = make_plan(rules)
        self._rules, self._size = rules, int(plans[0]["size"])
        self._schedule, self._hand_seconds = schedule(rules, NO_BAN), hand_seconds(rules)
        staff = shelves["most_staff"].max() + 1
        odds = np.zeros((1, staff, staff, DICE + 1, plans[0]["net_count"]), np.float32)
        sales = np.zeros((1 << FACES, 1 << FACES), np.int64)
        self._tables = Tables(plans, shelves, reachable(rules, plans, shelves), pitch_rolls(), odds, sales)
        self._store = Store(self._size)
        self._lock = threading.Lock()
        self._endings = Endings(rules, self._tables)
        self._compile()

    def action_values(self, games: np.ndarray, out: np.ndarray) -> None:
        """Write the profit after each action, for records in which player 0 is to move."""
        cards = (games["hand"] | games["played"])[:, 0, :, : self._rules.rounds].astype(np.int8)
        keys = cards.reshape(len(cards), -1).astype(np.int64) @ (1 << FACES) ** np.arange(cards[:1].size)
        _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
        room, own = self._store.hands.room, _own_part(games)
        with self._lock:
            for low in range(0, len(firsts), room):
                chosen = np.flatnonzero((which >= low) & (which < low + room))
                hands, rows = self._solved(cards[firsts[low : low + room]])
                out[chosen] = self._look_ahead(own[chosen], hands, rows[which[chosen] - low], out[chosen])
                # The next part needs their memory.
                del hands

    def profits(self, hands: np.ndarray, bans: Sequence[Sequence[bool]]) -> np.ndarray:
        """(N, bans) the best profit of (N, 2, rounds) hands under each ban on (goons, lawyers, shills)."""
        distinct, which = np.unique(hands, axis=0, return_inverse=True)
        schedules = [schedule(self._rules, banned) for banned in bans]
        profits = np.empty((len(distinct), len(bans)))

        def solve(place: int, update: Callable[..., None]) -> Iterator[None]:
            values = np.empty(self._size, np.float32)
            for ban, calls in enumerate(schedules):
                for _ in self._solve_hand(distinct[place], bans[ban], calls, values):
                    update(1 / (len(bans) * (len(calls) + 1)))
                    yield
                profits[place, ban] = opening_profit(self._tables.shelves, values)

        with self._lock, self._solving(distinct) as update:
            in_steps([solve(place, update) for place in range(len(distinct))])
        return profits[which.ravel()]

    def _compile(self) -> None:
        """Call each kernel with nothing to do. Left to another thread, compiling could not be interrupted."""
        tables, values, nothing = self._tables, np.empty((0, 0), np.float32), np.empty(0, np.int64)
        sale_odds(tables.plans, handfuls(), 0, 0, tables.odds[0, :0])
        solve_steps(tables, np.empty((0, 0), np.int64), np.empty(0, STEP), new_turn(LANES), values.ravel())
        action_values(np.empty(0, RECORD), nothing, tables, handfuls(), values, new_turn(1), np.empty((0, 0)))

    def _look_ahead(self, games: np.ndarray, hands: Hands, rows: np.ndarray, out: np.ndarray) -> np.ndarray:
        # Games from a fixed set of deals are often in the very same position.
        distinct, firsts, which = np.unique(games, return_index=True, return_inverse=True)
        order = np.argsort(rows[firsts])
        distinct, values = distinct[order].view(RECORD), out[firsts[order]]
        blocks, places = np.divmod(rows[firsts[order]], hands.rows_a_block)

        def work(low: int, high: int) -> None:
            while low < high:
                part = slice(low, min(int(np.searchsorted(blocks, blocks[low], side="right")), high))
                block = hands.blocks[blocks[low]]
                action_values(distinct[part], places[part], self._tables, handfuls(), block, new_turn(1), values[part])
                low = part.stop

        in_slices(work, len(distinct), usable_threads(), least=100, most=1000)
        return values[np.argsort(order)[which]]

    def _solved(self, cards: np.ndarray) -> tuple[Hands, np.ndarray]:
        """Solved hands that include these distinct ones, and the row of each."""
        hands, keys = self._store.hands, [hand.tobytes() for hand in cards]
        new = [place for place, key in enumerate(keys) if key not in hands.rows]
        if len(hands.rows) + len(new) > hands.room:
            self._store.forget()
            hands, new = self._store.hands, list(range(len(keys)))
        rows = range(len(hands.rows), len(hands.rows) + len(new))

        def solve(place: int, row: int, update: Callable[..., None]) -> Iterator[None]:
            for _ in self._solve_hand(cards[place], NO_BAN, self._schedule, hands.values(row)):
                update(1 / (len(self._schedule) + 1))
                yield

        if new:
            self._store.make_room(rows.stop)
            hands.grow_to(rows.stop)
            with self._solving(cards[new]) as update:
                in_steps([solve(place, row, update) for place, row in zip(new, rows, strict=True)])
            hands.rows |= {keys[place]: row for place, row in zip(new, rows, strict=True)}
        return hands, np.array([hands.rows[key] for key in keys])

    @contextmanager
    def _solving(self, cards: np.ndarray) -> Iterator[Callable[..., None]]:
        """Get ready to solve these hands. It yields the `update` of their progress, which is counted in hands."""
        is_long, endings = len(cards) * self._hand_seconds > _LONG_SOLVE, self._endings.missing_from(cards)
        with (
            interruptible("Stopped while solving hands.") if is_long else nullcontext(),
            progress.bar("Solving hands", len(cards) + _ENDING * len(endings)) as update,
        ):
            self._add_odds({sale for hand in cards for sale in _sales_of(hand[Deck.DESCRIPTOR].tolist())})
            self._endings.solve(self._tables, endings, lambda done: update(_ENDING * done))
            yield update

    def _add_odds(self, wanted: set[tuple[int, int]]) -> None:
        """Work out the odds of those Sales that are new. They are listed only when all are done."""
        odds, sales = self._tables.odds, self._tables.sales.copy()
        new, used = [sale for sale in wanted if not sales[sale]], int(sales.max()) + 1
        if used + len(new) > len(odds):
            room = max(used + len(new), min(2 * len(odds), _MOST_SALES))
            odds = np.zeros((room, *odds.shape[1:]), np.float32)
            odds[:used] = self._tables.odds[:used]
        for place, sale in enumerate(new, used):
            sales[sale] = place
        in_threads(lambda sale: sale_odds(self._tables.plans, handfuls(), *sale, odds[sales[sale]]), new)
        self._tables = self._tables._replace(odds=odds, sales=sales)

    def _solve_hand(
        self, hand: np.ndarray, banned: Sequence[bool], calls: list[np.ndarray], values: np.ndarray
    ) -> Iterator[None]:
        """Fill `values` as the plan lays them out. It yields once the endings are in, and after each compiled call."""
        hand, turn = hand.astype(np.int64), new_turn(LANES)
        unsolve(self._tables.shelves, values)
        self._endings.copy_into(values, hand, banned)
        yield
        for steps in calls:
            solve_steps(self._tables, hand, steps, turn, values)
            yield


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
