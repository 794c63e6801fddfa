"""The value of each action in a live position. A tantrum looks ahead to the end of the night's shows."""

import numpy as np

from ballyhoo.envs.circus_divas.rules import Action, Phase
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline
from ballyhoo.solvers.circus_divas.fixed_side import SLOT, FixedSide, either
from ballyhoo.solvers.circus_divas.hiring import OPENER, OTHER, round_end
from ballyhoo.solvers.circus_divas.troupes import DIGITS, GATE, KINDS, NIGHT, OWNERSHIPS, PRICE, TOTAL, TROUPES

# A troupe, those of it who have yet to roll, the gate still to come, and whether it has consoled.
Show = tuple[int, int, int, int]
# The night before some dice roll: the ownership without those dice, and what the opener and the other have earned
# beyond the position's.
Before = tuple[int, int, int]
# Pairs are the opener's and then the other's.
POSITION = np.dtype(
    [
        ("phase", "i8"),
        ("mover", "i8"),
        ("die", "i8"),
        ("extra_show", "?"),
        ("troupe", "i8", (2,)),
        ("money", "i8", (2,)),
        ("earned", "i8", (2,)),
    ],
    align=True,
)


@jit_cached(allocates=True)
def action_values(
    positions: np.ndarray,
    start: np.ndarray,
    level: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    fixed: FixedSide | None,
    out: np.ndarray,
) -> None:
    """Write the mover's score after each action that the money and the hiring pool allow."""
    scratch = np.empty((2, TROUPES, 2, NIGHT + 1))
    for row in range(len(positions)):
        position, values = positions[row], out[row]
        if position.phase == Phase.TANTRUM:
            kept = position.troupe[position.mover]
            gone = kept ^ 1 << position.die
            values[Action.CONSOLE.value] = _rest_of_night(position, kept, 1, level, first, fixed, scratch)
            values[Action.RELEASE.value] = _rest_of_night(position, gone, 0, level, first, fixed, scratch)
        else:
            _hiring_values(position, start, level, first, second, values)
        if position.mover == OTHER:
            for action in range(len(values)):
                values[action] = 1 - values[action]


@jit_cached(allocates=True)
def extra_show_values(fixed: FixedSide | None) -> np.ndarray:
    """By ownership, the value of being level at the target. It depends on nothing else."""
    level, no_hiring = np.full(OWNERSHIPS, 0.5), np.zeros((2, 1, 1, 1), np.float32)
    scratch, position = np.empty((2, TROUPES, 2, NIGHT + 1)), np.zeros(1, POSITION)[0]
    position.extra_show, position.die = True, -1
    # Smaller troupes come first. A tie can also leave both as they are, so each value is a fixed point.
    for opener in range(TROUPES):
        for other in range(TROUPES):
            if opener & other or not opener | other:
                continue
            ownership, change = DIGITS[opener] + 2 * DIGITS[other], 1.0
            position.troupe[OPENER], position.troupe[OTHER] = opener, other
            position.money[OPENER] = position.earned[OPENER] = GATE[opener]
            while abs(change) > 1e-10:
                change = _rest_of_night(position, opener, 0, level, no_hiring, fixed, scratch) - level[ownership]
                level[ownership] += change
    return level


@jit_inline
def _hiring_values(
    position: Record, start: np.ndarray, level: np.ndarray, first: np.ndarray, second: np.ndarray, values: np.ndarray
) -> None:
    mover, (opener, other), (openers, others) = position.mover, position.troupe, position.money
    ownership, hires_first = DIGITS[opener] + 2 * DIGITS[other], position.phase == Phase.HIRING_FIRST
    if hires_first:
        values[Action.DONE.value] = second[1 - mover, ownership, openers, others]
    else:
        values[Action.DONE.value] = round_end(start, level, ownership, openers, others)
    table = first if hires_first else second
    for die in range(KINDS):
        if not (opener | other) >> die & 1 and PRICE[die] <= position.money[mover]:
            after = ownership + (1 + mover) * DIGITS[1 << die]
            values[die] = table[mover, after, openers - PRICE[die] * (1 - mover), others - PRICE[die] * mover]


@jit_inline
def _rest_of_night(
    position: Record,
    troupe: int,
    consoled: int,
    level: np.ndarray,
    first: np.ndarray,
    fixed: FixedSide | None,
    scratch: np.ndarray,
) -> float:
    """The value when the mover, now with `troupe`, has yet to roll the dice above `position.die`."""
    to_roll = troupe >> position.die + 1 << position.die + 1
    if position.mover == OTHER:
        opener = position.troupe[OPENER]
        return _others_show(position, (opener, 0), (troupe, to_roll, 0, consoled), level, first, fixed, scratch[OTHER])
    other, ends = position.troupe[OTHER], scratch[OPENER]
    for stay in range(to_roll + 1):
        if stay & to_roll == stay:
            opener = troupe ^ to_roll | stay
            for rolled in range(TOTAL[stay] + 1):
                ends[stay, 0, rolled] = ends[stay, 1, rolled] = _others_show(
                    position, (opener, rolled), (other, other, GATE[other], 0), level, first, fixed, scratch[OTHER]
                )
    before = DIGITS[troupe ^ to_roll] + 2 * DIGITS[other], 0, 0
    return _roll_back(ends, to_roll, consoled, 1.0, fixed, position, before)


@jit_inline
def _others_show(
    position: Record,
    opened: tuple[int, int],
    show: Show,
    level: np.ndarray,
    first: np.ndarray,
    fixed: FixedSide | None,
    ends: np.ndarray,
) -> float:
    """The value once the opener's show is over, given their troupe and what they earned beyond the position's."""
    (opener, openers_extra), (other, to_roll, gate, consoled) = opened, show
    openers, lead = position.money[OPENER] + openers_extra, position.earned[OPENER] + openers_extra
    others, lead = position.money[OTHER] + gate, lead - position.earned[OTHER] - gate
    for stay in range(to_roll + 1):
        if stay & to_roll != stay:
            continue
        ownership = DIGITS[opener] + 2 * DIGITS[other ^ to_roll | stay]
        for rolled in range(TOTAL[stay] + 1):
            if position.extra_show:
                value = level[ownership] if lead == rolled else 1.0 * (lead > rolled)
            else:
                # Whoever earned less hires first; with equal earnings these are the coin's two sides.
                one, another = int(lead > rolled), int(lead >= rolled)
                cell = ownership, openers, others + rolled
                value = 0.5 * (np.float64(first[one][cell]) + first[another][cell])
            ends[stay, 0, rolled] = ends[stay, 1, rolled] = value
    before = DIGITS[opener] + 2 * DIGITS[other ^ to_roll], openers_extra, gate
    return _roll_back(ends, to_roll, consoled, -1.0, fixed, position, before)


@jit_inline
def _roll_back(
    ends: np.ndarray,
    to_roll: int,
    consoled: int,
    side: float,
    fixed: FixedSide | None,
    position: Record,
    before: Before,
) -> float:
    """The value of rolling these dice, given `ends[those who stay, consoled, dollars rolled]`, which it overwrites.

    `side` is 1 if they are the opener's, and else -1.
    """
    for die in range(KINDS - 1, -1, -1):
        if not to_roll >> die & 1:
            continue
        sides, later = PRICE[die], to_roll >> die << die
        for earlier in range(1 << die):
            if earlier & to_roll != earlier:
                continue
            kept, gone = ends[earlier | later], ends[earlier | later ^ 1 << die]
            fresh = spent = 0.0
            for face in range(2, sides):
                fresh += kept[0, face]
                spent += kept[1, face]
            for rolled in range(TOTAL[earlier] + 1):
                fresh += kept[0, rolled + sides]
                spent += kept[1, rolled + sides]
                if fixed is not None and (fixed.who == OPENER) == (side > 0):
                    chance = _consoles(fixed, position, before, earlier | later, die, rolled)
                    tantrum = either(chance, kept[1, rolled], gone[0, rolled])
                else:
                    tantrum = side * max(side * kept[1, rolled], side * gone[0, rolled])
                kept[0, rolled] = (fresh + tantrum) / sides
                kept[1, rolled] = (spent + gone[1, rolled]) / sides
                fresh -= kept[0, rolled + 2]
                spent -= kept[1, rolled + 2]
    return ends[to_roll, consoled, 0]


@jit_inline
def _consoles(fixed: FixedSide, position: Record, before: Before, troupe: int, die: int, rolled: int) -> int:
    """The chance that the fixed side consoles `die`. Of the dice to roll, it has `troupe` left, and has `rolled`."""
    ownership, openers, others = before
    slot = SLOT[ownership + (1 + fixed.who) * DIGITS[troupe], die]
    openers, others = openers + rolled * (fixed.who == OPENER), others + rolled * (fixed.who == OTHER)
    if position.extra_show:
        return fixed.consoles_in_extra_show[slot, position.earned[OPENER] + openers, position.earned[OTHER] + others]
    return fixed.consoles[slot, position.money[OPENER] + openers, position.money[OTHER] + others]
