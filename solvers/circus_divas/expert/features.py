"""What the expert's networks are given: a position from the side of the player whose turn it is.

Besides the position itself there are normal approximations to the race, which a small network would be slow to find.
"""

from math import sqrt

import numpy as np

from ballyhoo.envs.circus_divas.kernel import KINDS, PRICE
from ballyhoo.envs.circus_divas.rules import CircusDivasRules, Phase
from ballyhoo.envs.engine.compiling import Record, jit_inline, jit_outline
from ballyhoo.envs.engine.intrinsics import put

_PAY = [np.array([0, *range(2, sides + 1)]) for sides in PRICE]
_MEAN, _VARIANCE = np.array([pay.mean() for pay in _PAY]), np.array([pay.var() for pay in _PAY])
# Prices are even, so small purses are told apart in this many steps of $2.
_PURSES = 16
# The race is projected this many nights ahead, and to its likely end.
_NIGHTS = 3
# The round limit shows once it is this near.
LIMIT_IN_SIGHT = 32
_OF_A_CIRCUS, _OF_THE_RACE, _OF_THE_POOL = _PURSES + _NIGHTS + 10, KINDS + _NIGHTS + 11, KINDS + 7

# A circus's mean pay and its variance: in what is left of the coming night, and in each night after that.
Outlook = tuple[float, float, float, float]


def feature_count(rules: CircusDivasRules) -> int:
    return 2 * (KINDS * rules.dice_sets + _OF_A_CIRCUS) + _OF_THE_POOL + _OF_THE_RACE


@jit_inline
def to_roll(game: Record, player: int, die: int) -> int:
    """How many of a player's performers of one kind have yet to roll: tonight, or after this hiring."""
    troupe = int(np.int64(game.troupe[player, die]))
    if game.phase < Phase.TANTRUM:
        return troupe
    if player != game.player:
        return troupe * (game.player == game.first)
    return troupe * (game.to_come >> die & 1) + game.waiting * (die == game.die)


@jit_outline
def write_features(game: Record, rules: Record, out: np.ndarray) -> None:
    """Fill `out` for a hiring, or for a show that is about to roll its next die."""
    for index in range(len(out)):
        out[index] = 0
    me, rival = np.int64(game.player), 1 - np.int64(game.player)
    mine, theirs = _outlook(game, me), _outlook(game, rival)
    size = KINDS * rules.dice_sets + _OF_A_CIRCUS
    my_nights = _write_circus(game, rules, me, mine, out[:size])
    their_nights = _write_circus(game, rules, rival, theirs, out[size : 2 * size])
    _write_pool(game, mine, theirs, out[2 * size :])
    _write_race(game, rules, mine, theirs, min(my_nights, their_nights), out[2 * size + _OF_THE_POOL :])


@jit_inline
def _outlook(game: Record, player: int) -> Outlook:
    gate_to_come = game.phase < Phase.TANTRUM or (player != game.player and game.player == game.first)
    tonight = tonight_variance = nightly = nightly_variance = 0.0
    for die in range(KINDS):
        rolling, hired = to_roll(game, player, die), game.troupe[player, die]
        tonight += rolling * (_MEAN[die] + gate_to_come)
        tonight_variance += rolling * _VARIANCE[die]
        nightly += hired * (_MEAN[die] + 1)
        nightly_variance += hired * _VARIANCE[die]
    return tonight, tonight_variance, nightly, nightly_variance


@jit_inline
def _write_circus(game: Record, rules: Record, player: int, outlook: Outlook, out: np.ndarray) -> float:
    """Returns how many nights it needs, after the coming one, to reach the target."""
    tonight, tonight_variance, nightly, nightly_variance = outlook
    money, performers = min(game.money[player], rules.target), 0
    short = rules.target - 0.5 - game.money[player] - tonight
    nights = max(short, 0) / (nightly + 1)
    for die in range(KINDS):
        performers += game.troupe[player, die]
        for copy in range(rules.dice_sets):
            put(out, _OF_A_CIRCUS + copy * KINDS + die, game.troupe[player, die] > copy)
    out[0] = 2 * money / rules.target
    out[1] = 16 / (8 + money + tonight)
    out[2] = 16 / (12 + max(short, -4))
    out[3] = nightly / 16
    out[4] = 16 / (8 + nightly)
    out[5] = performers / 4
    out[6] = performers == 0
    out[7] = performers == 0 and money < PRICE[0]
    out[8] = 6 / (3 + nights)
    out[9] = _chance((min(nights, LIMIT_IN_SIGHT) + 1 - (rules.max_rounds - game.round)) / 2)
    for night in range(_NIGHTS):
        out[10 + night] = _chance((night * nightly - short) / sqrt(1 + tonight_variance + night * nightly_variance))
    if money < 2 * _PURSES:
        put(out, 10 + _NIGHTS + money // 2, 1)
    return nights


@jit_inline
def _write_pool(game: Record, mine: Outlook, theirs: Outlook, out: np.ndarray) -> None:
    """Who is for hire, and what each circus would add to its pay if both spent all that they could."""
    me, rival, whole_price = np.int64(game.player), 1 - np.int64(game.player), 0
    for die in range(KINDS):
        out[7 + die] = game.pool[die] > 0
        whole_price += game.pool[die] * PRICE[die]
    out[0] = whole_price / 64
    out[1] = min(game.money[me] + mine[0], whole_price) / 32
    out[2] = min(game.money[rival] + theirs[0], whole_price) / 32
    if game.phase >= Phase.TANTRUM:
        return
    for biggest_first in range(2):
        my_money, their_money = np.int64(game.money[me]), game.money[rival] * (game.phase == Phase.HIRING_FIRST)
        my_gain = their_gain = 0.0
        for place in range(KINDS):
            die = KINDS - 1 - place if biggest_first else place
            for _ in range(game.pool[die]):
                if PRICE[die] <= my_money:
                    my_money, my_gain = my_money - PRICE[die], my_gain + _MEAN[die] + 1
                elif PRICE[die] <= their_money:
                    their_money, their_gain = their_money - PRICE[die], their_gain + _MEAN[die] + 1
        out[3 + 2 * biggest_first] = 3 * my_gain / (4 + mine[2] + my_gain)
        out[4 + 2 * biggest_first] = 3 * their_gain / (4 + theirs[2] + their_gain)


@jit_inline
def _write_race(game: Record, rules: Record, mine: Outlook, theirs: Outlook, nights: float, out: np.ndarray) -> None:
    me, rival, showing = np.int64(game.player), 1 - np.int64(game.player), game.phase >= Phase.TANTRUM
    tonight, tonight_variance = mine[0] - theirs[0], 1 + mine[1] + theirs[1]
    nightly, nightly_variance = mine[2] - theirs[2], mine[3] + theirs[3]
    lead, rounds_left = game.money[me] - game.money[rival] + tonight, rules.max_rounds - game.round
    at_risk = my_assets = their_assets = 0
    for die in range(KINDS):
        rolling = to_roll(game, me, die) * showing
        at_risk += rolling * game.consoled
        my_assets += game.troupe[me, die] * PRICE[die]
        their_assets += game.troupe[rival, die] * PRICE[die]
        out[11 + _NIGHTS + die] = rolling / 2
    my_wealth = game.money[me] + mine[0] + my_assets - at_risk
    their_wealth = game.money[rival] + theirs[0] + their_assets
    out[0] = me == game.first
    out[1] = game.extra_show
    out[2] = showing and game.consoled
    out[3] = at_risk / 4
    out[4] = _squashed(lead / 16)
    out[5] = _squashed(8 * (my_wealth - their_wealth) / (8 + my_wealth + their_wealth))
    out[6] = _squashed((lead + nights * nightly) / sqrt(tonight_variance + nights * nightly_variance))
    # Whoever earns less tonight hires first.
    out[7] = _chance((showing * (game.earned[me] - game.earned[rival]) + tonight) / sqrt(tonight_variance))
    out[8] = max(1 - rounds_left / LIMIT_IN_SIGHT, 0)
    out[9] = max(1 - rounds_left / 4, 0)
    out[10] = rounds_left == 0
    for night in range(_NIGHTS):
        out[11 + night] = _squashed((lead + night * nightly) / sqrt(tonight_variance + night * nightly_variance))


@jit_inline
def _chance(deviations: float) -> float:
    """Close to the normal distribution function, but exactly 0 far below the mean: a zero input costs nothing."""
    along = min(max(0.5 + deviations / 4.4, 0), 1)
    return along * along * (3 - 2 * along)


@jit_inline
def _squashed(value: float) -> float:
    return value / sqrt(1 + value * value / 9)
