"""The value of each action in a live position, from the mover's solved hand."""

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, GOON, LAWYER, NOUN, SHILL
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH, MAX_ROUNDS, Move, Phase
from ballyhoo.solvers.step_right_up.pitches import match_costs
from ballyhoo.solvers.step_right_up.plan import AFTER, STAFF_NUMBER, START, cell
from ballyhoo.solvers.step_right_up.rounds import Tables, best_hiring, load_hand, profit_after
from ballyhoo.solvers.step_right_up.sales import BASE, MOVES, Handfuls, add_a_shill, takings
from ballyhoo.solvers.step_right_up.turn import Turn, solve_turn, state

POSITION = np.dtype(
    [
        *((name, "i8") for name in ("solved", "phase", "round", "coins", "refund_faces", "hired")),
        *((name, "i8") for name in ("customers", "sixes", "shills_left")),
        ("slots", "i8", (2,)),  # those left in each deck
        ("product", "i8", (2,)),
        ("staff", "i8", (3,)),
        ("dice", "i8", (FACES,)),
        ("hand", "i8", (2, MAX_ROUNDS)),
    ]
)


@jit_cached(allocates=True)
def action_values(
    positions: np.ndarray, tables: Tables, dice: Handfuls, solved: np.ndarray, turn: Turn, out: np.ndarray
) -> None:
    """Write the profit after each legal action. A position's hand is `solved[position.solved]`."""
    plan, cost = tables.plans[0], np.empty(DICE_A_PITCH + 1, np.int32)
    scratch = np.empty((2, len(dice.counts)), np.int32)
    for row in range(len(positions)):
        position, moves, values = positions[row], out[row, 2 * plan.rounds :], solved[positions[row].solved]
        if position.phase == Phase.HIRING:
            _hiring(position, plan, tables.shelves[position.round + 1, START], values, moves)
        elif position.phase == Phase.SALE:
            _sale(position, tables, values, dice, scratch, moves)
        elif position.phase == Phase.PITCH:
            _turn(
                position, tables, values, (position.product[NOUN], position.product[DESCRIPTOR]), _slots(position), turn
            )
            _pitch(position, dice, turn, cost, moves)
        else:
            _cards(position, tables, values, turn, out[row])


@jit_inline
def _slots(position: Record) -> tuple[int, int]:
    return position.slots[NOUN], position.slots[DESCRIPTOR]


@jit_inline
def _staff(position: Record) -> tuple[int, int, int]:
    return position.staff[GOON], position.staff[LAWYER], position.staff[SHILL]


@jit_inline
def _handful(position: Record, dice: Handfuls) -> int:
    code = 0
    for face in range(FACES):
        code += position.dice[face] * BASE**face
    return dice.number[code]


@jit_outline
def _turn(
    position: Record, tables: Tables, values: np.ndarray, product: tuple[int, int], slots: tuple[int, int], turn: Turn
) -> float:
    """Solve what is left of the turn with this product in lane 0. Before the Pitch, that returns its value."""
    staff, pitching = _staff(position), position.phase == Phase.PITCH
    goons, shills = staff[GOON], position.shills_left if pitching else staff[SHILL]
    least = _set_aside(position), position.sixes * pitching
    sale, case = tables.odds[product[DESCRIPTOR], position.refund_faces], (slots[0], slots[1], staff, position.coins)
    load_hand(tables, position.round, values, sale, case, turn, np.int64(0))
    solve_turn(tables.rolls[product[NOUN]], goons, shills, turn, np.int64(1), least)
    return turn.roll[state(goons, shills, 0, 0, shills), 0]


@jit_inline
def _set_aside(position: Record) -> int:
    """In the Pitch, the customers from earlier rolls; otherwise 0."""
    aside = position.customers
    for face in range(FACES):
        aside -= position.dice[face] * (position.product[NOUN] >> face & 1)
    return aside * (position.phase == Phase.PITCH)


@jit_inline
def _cards(position: Record, tables: Tables, values: np.ndarray, turn: Turn, out: np.ndarray) -> None:
    (nouns, descriptors), plan = _slots(position), tables.plans[0]
    choosing_noun = position.phase == Phase.NOUN
    for noun in range(plan.rounds if choosing_noun else 1):
        if choosing_noun and not nouns >> noun & 1:
            continue
        faces, most = position.hand[NOUN, noun] if choosing_noun else position.product[NOUN], -1e30
        for slot in range(plan.rounds):
            if descriptors >> slot & 1:
                left = nouns ^ choosing_noun << noun, descriptors ^ 1 << slot
                value = _turn(position, tables, values, (faces, position.hand[DESCRIPTOR, slot]), left, turn)
                out[plan.rounds + slot], most = value, max(most, value)
        out[noun] = most


@jit_inline
def _pitch(position: Record, dice: Handfuls, turn: Turn, cost: np.ndarray, moves: np.ndarray) -> None:
    goons, left, noun = position.staff[GOON], position.shills_left, position.product[NOUN]
    here, aside = state(goons, left, position.customers, position.sixes, left), _set_aside(position)
    moves[Move.STOP.value] = turn.stop[here, 0]
    if position.customers + position.sixes <= DICE - DICE_A_PITCH:
        moves[Move.ROLL.value] = turn.roll[here, 0]
    for move in range(MOVES if left else 0):
        match_costs(dice.counts[dice.shilled[_handful(position, dice), move]], noun, cost)
        most = -1e30
        for gained in range(len(cost)):
            if cost[gained] < left:
                most = max(
                    most, turn.best[state(goons, left, aside + gained, position.sixes, left - 1 - cost[gained]), 0]
                )
        moves[Move.RAISE.value + move] = most


@jit_inline
def _sale(
    position: Record, tables: Tables, values: np.ndarray, dice: Handfuls, scratch: np.ndarray, moves: np.ndarray
) -> None:
    (goons, lawyers, shills), handful = _staff(position), _handful(position, dice)
    place = position.slots[NOUN], position.slots[DESCRIPTOR], np.int64(STAFF_NUMBER[goons, lawyers, shills])
    plan, after, best, spare, size = tables.plans[0], tables.shelves[position.round, AFTER], scratch[0], scratch[1], 0
    for face in range(FACES):
        size += position.dice[face]
    low, high = dice.first[size], dice.first[size + 1]
    for other in range(low, high):
        best[other] = takings(plan, dice.counts[other], position.product[DESCRIPTOR], position.refund_faces, lawyers)
    moves[Move.DONE.value] = profit_after(plan, after, values, place, position.coins, best[handful])
    for _ in range(position.shills_left - 1):
        add_a_shill(dice.shilled, low, high, best, spare)
    for move in range(MOVES):
        net = best[dice.shilled[handful, move]]
        moves[Move.RAISE.value + move] = profit_after(plan, after, values, place, position.coins, net)


@jit_inline
def _hiring(position: Record, plan: Record, start: Record, values: np.ndarray, moves: np.ndarray) -> None:
    (goons, lawyers, shills), (nouns, descriptors) = _staff(position), _slots(position)
    moves[Move.DONE.value] = values[
        cell(start, nouns, descriptors, STAFF_NUMBER[goons, lawyers, shills], position.coins)
    ]
    price = plan.total_price[position.hired + 1] - plan.total_price[position.hired]
    for kind in range(3):
        staff = goons + (kind == GOON), lawyers + (kind == LAWYER), shills + (kind == SHILL)
        profit = best_hiring(
            plan, start, values, (nouns, descriptors, staff, position.coins - price), position.hired + 1
        )
        moves[Move.HIRE.value + kind] = profit - price
