"""The coins that each action is worth in a live position, from the mover's solved hand. The mover is player 0."""

from typing import Any

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, GOON, LAWYER, NOUN, SHILL, SIX, slots_left
from ballyhoo.envs.step_right_up.rules import DICE_A_PITCH, Move, Phase
from ballyhoo.solvers.step_right_up.plan import AFTER, STAFF_NUMBER, START, cell
from ballyhoo.solvers.step_right_up.rounds import Staff, Tables, best_hiring, load_hand, profit_after
from ballyhoo.solvers.step_right_up.sales import SALE_MOVES, Handfuls, sale_nets
from ballyhoo.solvers.step_right_up.turn import Turn, pitch_values, solve_turn, state


@jit_cached(allocates=True, slow="the coin solver")
def action_values(
    games: np.ndarray, hands: np.ndarray, tables: Tables, dice: Handfuls, solved: np.ndarray, turn: Turn, out: Any
) -> None:
    """Write the profit after each legal action. A game's hand is `solved[hands[row]]`."""
    plan, cost = tables.plans[0], np.empty(DICE_A_PITCH + 1, np.int32)
    scratch = np.empty((2, len(dice.counts)), np.int32)
    for row in range(len(games)):
        game, moves, values = games[row], out[row, 2 * plan.rounds :], solved[hands[row]]
        if game.phase == Phase.HIRING:
            _hiring(game, plan, tables.shelves[game.round + 1, START], values, moves)
        elif game.phase == Phase.SALE:
            (nouns, descriptors), after = _slots(game, plan), tables.shelves[game.round, AFTER]
            place = nouns, descriptors, np.int64(STAFF_NUMBER[_staff(game)])
            sale_nets(game, plan, dice, scratch, moves)
            for move in SALE_MOVES:
                moves[move] = profit_after(plan, after, values, place, game.money[0], int(moves[move]))
        elif game.phase == Phase.PITCH:
            _turn(game, tables, values, game.product[NOUN], game.product[DESCRIPTOR], _slots(game, plan), turn)
            pitch_values(game, dice, np.int64(game.shills_left), turn.stop[:, 0], turn.roll[:, 0], cost, moves)
        else:
            _cards(game, tables, values, turn, out[row])


@jit_inline
def _slots(game: Record, plan: Record) -> tuple[int, int]:
    return slots_left(game, plan, NOUN), slots_left(game, plan, DESCRIPTOR)


@jit_inline
def _staff(game: Record) -> Staff:
    return int(np.int64(game.staff[0, GOON])), int(np.int64(game.staff[0, LAWYER])), int(np.int64(game.staff[0, SHILL]))


@jit_outline
def _turn(
    game: Record, tables: Tables, values: np.ndarray, noun: int, descriptor: int, slots: tuple[int, int], turn: Turn
) -> float:
    """Solve what is left of the turn with this product in lane 0. Before the Pitch, that returns its value."""
    staff, odds = _staff(game), tables.odds[tables.sales[descriptor, game.refund_faces[0]]]
    goons, shills = staff[GOON], game.shills_left if game.phase == Phase.PITCH else staff[SHILL]
    load_hand(
        tables,
        np.int64(game.round),
        values,
        odds,
        (slots[0], slots[1], staff, np.int64(game.money[0])),
        turn,
        np.int64(0),
    )
    solve_turn(
        tables.rolls[noun], goons, shills, turn, np.int64(1), (np.int64(game.customers), np.int64(game.dice[SIX]))
    )
    return turn.roll[state(goons, shills, 0, 0, shills), 0]


@jit_inline
def _cards(game: Record, tables: Tables, values: np.ndarray, turn: Turn, out: np.ndarray) -> None:
    plan, choosing_noun = tables.plans[0], game.phase == Phase.NOUN
    nouns, descriptors = _slots(game, plan)
    for noun in range(plan.rounds if choosing_noun else 1):
        if choosing_noun and not nouns >> noun & 1:
            continue
        faces, most = game.hand[0, NOUN, noun] if choosing_noun else game.product[NOUN], -1e30
        for slot in range(plan.rounds):
            if descriptors >> slot & 1:
                left = nouns ^ choosing_noun << noun, descriptors ^ 1 << slot
                value = _turn(game, tables, values, faces, game.hand[0, DESCRIPTOR, slot], left, turn)
                out[plan.rounds + slot], most = value, max(most, value)
        out[noun] = most


@jit_inline
def _hiring(game: Record, plan: Record, start: Record, values: np.ndarray, moves: np.ndarray) -> None:
    (goons, lawyers, shills), (nouns, descriptors), coins = _staff(game), _slots(game, plan), game.money[0]
    moves[Move.DONE.value] = values[cell(start, nouns, descriptors, STAFF_NUMBER[goons, lawyers, shills], coins)]
    price = plan.total_price[game.hired + 1] - plan.total_price[game.hired]
    for kind in range(3):
        staff = goons + (kind == GOON), lawyers + (kind == LAWYER), shills + (kind == SHILL)
        profit = best_hiring(plan, start, values, (nouns, descriptors, staff, coins - price), game.hired + 1)
        moves[Move.HIRE.value + kind] = profit - price
