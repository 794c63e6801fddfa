"""Value iteration's targets, from games that the expert plays against itself a turn at a time.

A position's target is the exact mean, over the dice of its turn, of the next position's value. To that is added a part
of the next position's own correction, which carries news from the end of the game sooner, and has no dice in it either.
"""

from typing import Any

import numpy as np

from ballyhoo.envs.engine.chance import draw
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_outline, typed_for
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, NOUN, can_hire, hire, play_card
from ballyhoo.envs.step_right_up.rules import DICE, Move, Phase
from ballyhoo.solvers.step_right_up.expert.search import (
    TURNS_A_CALL,
    Search,
    find,
    keep,
    key_of,
    load_turn,
    make_room,
    odds_row,
    size_of,
    staff_of,
)
from ballyhoo.solvers.step_right_up.expert.worths import Estimator, after_result, bank, hiring_values, take_on, value_to
from ballyhoo.solvers.step_right_up.turn import result_chances, solve_turn, state

# How much of a correction is passed back to the position before.
_TRACE = 0.6
# Each game has one of these chances, in a hundred, of straying at a position: weak agents' games must be valued too.
_STRAYING = np.array([2, 8, 30])
# In a rival's target a rarer result is given this weight, so seldom that its mean weight is right.
_RARE = 0.02
_FINE = 1 << 24


def play(games: np.ndarray, estimator: Estimator, search: Search, inputs: np.ndarray, targets: np.ndarray) -> None:
    """Play games that were just dealt. Fill `inputs` and `targets`, by position, game and viewer."""
    rules = estimator.rules[0]
    # A turn is solved for each pair of cards that could be played in it.
    turns_a_game = int(rules["players"]) * sum(held**2 for held in range(1, rules["rounds"] + 1))
    arguments, size = (games, estimator, search, inputs, targets), TURNS_A_CALL // turns_a_game
    kernel = typed_for(_play, 0, 0, *arguments)
    for low in range(0, len(games), size):
        kernel(low, min(low + size, len(games)), *arguments)


@jit_cached(allocates=True, slow="the expert")
def _play(
    low: int,
    high: int,
    games: np.ndarray,
    estimator: Estimator,
    search: Search,
    inputs: np.ndarray,
    targets: np.ndarray,
) -> None:
    rules, trial, positions = estimator.rules[0], games[:1].copy(), len(targets)
    estimates, strayed = np.empty((positions, rules.players)), np.empty(positions, np.bool_)
    moves, chances = np.empty(2 * rules.rounds + Move.DONE.value + 1), np.empty(search.plans[0].net_count)
    for number in range(low, high):
        game = games[number]
        straying = _STRAYING[draw(game, len(_STRAYING))]
        for position in range(positions):
            for viewer in range(rules.players):
                estimates[position, viewer] = value_to(estimator, game, viewer)
                for index in range(len(estimator.inputs)):
                    inputs[position, number, viewer, index] = estimator.inputs[index]
            strays = strayed[position] = draw(game, 100) < straying
            if game.phase == Phase.HIRING:
                _hiring(
                    estimator,
                    game,
                    hiring_values(estimator, search.plans[0], game, moves),
                    strays,
                    targets[position, number],
                )
            else:
                slots = _best_cards(estimator, search, game, trial)
                _turn(estimator, search, game, trial, slots, strays, chances, targets[position, number])
        for position in range(positions - 2, -1, -1):
            for viewer in range(0 if strayed[position] else rules.players):
                correction = targets[position + 1, number, viewer] - estimates[position + 1, viewer]
                targets[position, number, viewer] += _TRACE * correction


@jit_inline
def _best_cards(estimator: Estimator, search: Search, game: Record, trial: np.ndarray) -> tuple[int, int]:
    """The slots of the mover's best Noun and Descriptor."""
    rules, hand, best, most = estimator.rules[0], game.hand[game.player], (0, 0), -1.0
    needs_noun = game.phase == Phase.NOUN
    for noun in range(rules.rounds if needs_noun else 1):
        for descriptor in range(rules.rounds):
            if hand[DESCRIPTOR, descriptor] and (hand[NOUN, noun] or not needs_noun):
                trial[0] = game
                if needs_noun:
                    play_card(trial[0], estimator.tape, NOUN, noun)
                play_card(trial[0], estimator.tape, DESCRIPTOR, descriptor)
                value = _kept_value(estimator, search, trial[0])
                best, most = ((noun, descriptor), value) if value > most else (best, most)
    return best


@jit_inline
def _kept_value(estimator: Estimator, search: Search, game: Record) -> float:
    """As `_solve`, but a turn that has come up before is looked up."""
    key = key_of(game, estimator.rules[0])
    if find(search, key) < 0:
        make_room(search, size_of(search, game))
        _solve(estimator, search, game)
        keep(search, game, key, search.turn.ahead, search.turn, np.int64(0))
    return np.float64(search.values[find(search, key)])


@jit_outline
def _solve(estimator: Estimator, search: Search, game: Record) -> float:
    """Solve the turn whose cards the mover has played, in `search.turn`. Returns the value of its first roll."""
    turn, (goons, shills) = search.turn, staff_of(game)
    load_turn(estimator, search, game, turn, np.int64(0))
    # A literal 1 has the lanes' loops compiled away.
    solve_turn(search.rolls[game.product[NOUN]], goons, shills, turn, 1, (0, 0))
    return turn.roll[state(goons, shills, 0, 0, shills), 0]


@jit_inline
def _hiring(estimator: Estimator, game: Record, best: int, strays: bool, targets: np.ndarray) -> None:
    rules, trial = estimator.rules[0], estimator.trial
    trial[0] = game
    take_on(trial[0], rules, estimator.tape, best)
    for viewer in range(len(targets)):
        targets[viewer] = value_to(estimator, trial[0], viewer)
    for _ in range(draw(game, rules.hire_limit + 1) if strays else 0):
        if can_hire(game, rules):
            hire(game, rules, estimator.tape, draw(game, 3))
    take_on(game, rules, estimator.tape, 0 if strays else best)


@jit_inline
def _turn(
    estimator: Estimator, search: Search, game: Record, trial: Any, slots: Any, strays: bool, chances: Any, targets: Any
) -> None:
    plan, rules, (goons, shills) = search.plans[0], estimator.rules[0], staff_of(game)
    trial[0] = game
    for deck in range(2):
        play_card(trial[0], estimator.tape, deck, slots[deck])
    value, odds = _solve(estimator, search, trial[0]), search.odds[odds_row(search, trial[0]) :]
    jail = result_chances(search.rolls[trial[0].product[NOUN]], odds, goons, shills, search.turn, chances)
    usual = plan.net_place[DICE]
    chances[usual] += jail
    for viewer in range(len(targets)):
        total, base = 0.0, value if viewer == game.player else after_result(estimator, trial[0], np.int64(0), viewer)
        for index in range(0 if viewer == game.player else plan.net_count):
            if index != usual and chances[index] > _RARE * draw(game, _FINE) / _FINE:
                total += max(chances[index], _RARE) * (
                    after_result(estimator, trial[0], plan.nets[index], viewer) - base
                )
        targets[viewer] = base + total
    other_cards = strays and draw(game, 2) == 1
    for deck in range(2):
        slot = draw(game, rules.rounds) if other_cards else slots[deck]
        while not game.hand[game.player, deck, slot]:
            slot = draw(game, rules.rounds)
        play_card(game, estimator.tape, deck, slot)
    bank(game, rules, estimator.tape, plan.nets[_sample(game, chances, 0.3 if strays else 1.0)])


@jit_inline
def _sample(game: Record, chances: np.ndarray, power: float) -> int:
    """A result. A power below 1 makes the rare ones commoner."""
    total = 0.0
    for index in range(len(chances)):
        total += chances[index] ** power
        chances[index] = total
    point, chosen = total * draw(game, _FINE) / _FINE, 0
    while chances[chosen] <= point:
        chosen += 1
    return chosen
