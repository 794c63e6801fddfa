"""What a Pitch roll can come to. Only its sixes matter, and the shills needed for each number of matches."""

from collections import Counter
from functools import cache
from itertools import product

import numpy as np

from ballyhoo.envs.engine.compiling import jit_cached, jit_inline
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.rules import DICE_A_PITCH

IMPOSSIBLE = 99
# No roll has a use for more shills, and there are no more kinds of roll.
USEFUL_SHILLS = DICE_A_PITCH * (FACES - 1)
MOST_ROLLS = 56

# A list of these ends at the first with no chance. Each way to use the roll gains customers and costs shills; where
# there are fewer ways than room for them, the first is repeated. An idle roll can leave everything as it was.
_WAYS = (DICE_A_PITCH + 1,)
ROLL = np.dtype(
    [("chance", "f8"), ("sixes", "i4"), ("idle", "?"), ("gain", "i2", _WAYS), ("cost", "i2", _WAYS)], align=True
)


@jit_inline
def match_costs(counts: np.ndarray, noun: int, cost: np.ndarray) -> None:
    """Fill `cost[matches]` with the fewest shills that make exactly that many of these dice match the Noun."""
    for matches in range(len(cost)):
        cost[matches] = IMPOSSIBLE if matches else 0
    for face in range(FACES):
        to_match = to_miss = IMPOSSIBLE
        for other in range(FACES):
            if noun >> other & 1:
                to_match = min(to_match, abs(other - face))
            else:
                to_miss = min(to_miss, abs(other - face))
        for _ in range(counts[face]):
            for matches in range(len(cost) - 1, 0, -1):
                cost[matches] = min(cost[matches] + to_miss, cost[matches - 1] + to_match, IMPOSSIBLE)
            cost[0] += to_miss


@jit_cached()
def _costs(counts: np.ndarray, noun: int, costs: np.ndarray) -> None:
    for roll in range(len(counts)):
        match_costs(counts[roll], noun, costs[roll])


@cache
def pitch_rolls() -> np.ndarray:
    """By the Noun's faces and the shills left, the kinds of roll. Rolls that offer the same choices are one kind."""
    table = np.zeros((1 << FACES, USEFUL_SHILLS + 1, MOST_ROLLS + 1), ROLL)
    rolls = Counter(tuple(map(roll.count, range(6))) for roll in product(range(6), repeat=DICE_A_PITCH))
    counts, costs = np.array(list(rolls)), np.zeros((len(rolls), DICE_A_PITCH + 1), np.int32)
    for noun in (noun for noun in range(1 << FACES) if 1 <= noun.bit_count() <= 2):
        _costs(counts, noun, costs)
        for shills in range(USEFUL_SHILLS + 1):
            kinds: Counter[tuple[int, tuple[int, ...]]] = Counter()
            for roll, cost in zip(rolls, np.where(costs <= shills, costs, IMPOSSIBLE).tolist(), strict=True):
                kinds[roll[FACES], tuple(cost)] += rolls[roll]
            table[noun, shills, : len(kinds)] = [_kind(ways / 6**DICE_A_PITCH, *kind) for kind, ways in kinds.items()]
    return table


def _kind(chance: float, sixes: int, costs: tuple[int, ...]) -> tuple[object, ...]:
    gains = [gain for gain, cost in enumerate(costs) if cost < IMPOSSIBLE]
    gains += gains[:1] * (len(costs) - len(gains))
    return chance, sixes, sixes == costs[0] == 0, gains, [costs[gain] for gain in gains]
