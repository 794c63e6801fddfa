"""What the expert's networks are told of the start of a turn or a hiring. It is only what the viewer can see.

The first inputs are all that the viewer's own result or hiring can change, so that trying many of them is quick.
Stored experts depend on this layout, so a change to it is a new version of their format.
"""

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_inline, jit_outline
from ballyhoo.envs.engine.intrinsics import bit_table, put
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import DESCRIPTOR, GOON, LAWYER, NOUN, SHILL, place_of
from ballyhoo.envs.step_right_up.rules import Deck, Phase, StepRightUpRules
from ballyhoo.solvers.step_right_up.rounds import Staff

# By a card's faces: how far each face of a die is from a match, which says what shills can do with it.
_SHOWN = bit_table(FACES, np.int64)
_STEPS = np.where(_SHOWN[:, None], np.abs(np.subtract.outer(range(FACES), range(FACES))), FACES).min(axis=2)
_SIZE, _NEAR, _NOT_FAR = ((reach >= _STEPS).sum(axis=1) for reach in range(3))
_PAIR = np.select([_SIZE == 2, _SIZE == 1], [1, -1])
# Better cards rank higher, and an empty slot lowest.
_RANK = (_SIZE * 36 + _NEAR * 6 + _NOT_FAR) << FACES | np.arange(1 << FACES)
_SEAT, _STAFF, _NOUN, _DESCRIPTOR = 9, 10, 4, 7


def coin_steps(rules: StepRightUpRules) -> np.ndarray:
    """The amounts at which a purse, or a lead, makes a difference."""
    return np.array(sorted({1, 2, 3, 5, *rules.payouts[:-1]} - {0}))


def feature_count(rules: StepRightUpRules) -> int:
    steps, hand = len(coin_steps(rules)), rules.rounds * (_NOUN + _DESCRIPTOR) + 1
    hands = hand * (rules.players if rules.open_hands else 1)
    return rules.players * (2 + _SEAT + _STAFF + 1 + steps) + (rules.players - 1) * (2 * steps + 1) + hands + len(Deck)


@jit_inline
def phase_of(game: Record) -> int:
    """Which network values the position: each round's turns have one, and so does each hiring."""
    return 2 * game.round + (game.phase == Phase.HIRING)


@jit_inline
def own_count(rules: Record, steps: np.ndarray) -> int:
    """How many inputs `write_own` fills."""
    return _STAFF + 1 + len(steps) + (rules.players - 1) * (2 * len(steps) + 1)


@jit_inline
def write_own(coins: int, staff: Staff, purses: np.ndarray, rules: Record, steps: np.ndarray, out: np.ndarray) -> None:
    """The viewer's coins and staff, and their lead over each rival's purse."""
    at = _means(coins, staff, rules, steps, out, 0)
    for rival in range(rules.players - 1):
        at = _lead(coins - purses[rival], rules, steps, out, at)


@jit_inline
def staff_kept(game: Record, rules: Record, player: int) -> Staff:
    """The employees who will work in that player's next turn."""
    done = game.phase != Phase.HIRING and _has_moved(game, rules, player)
    kept = np.int64(not done or (rules.keep_employees and game.round < rules.rounds - 1))
    return kept * game.staff[player, GOON], kept * game.staff[player, LAWYER], kept * game.staff[player, SHILL]


@jit_outline
def write_rest(
    game: Record, rules: Record, steps: np.ndarray, viewer: int, purses: np.ndarray, out: np.ndarray
) -> None:
    """The other inputs, and the rivals' `purses`. Rivals come richest first, so that like positions look alike."""
    for index in range(len(out)):
        out[index] = 0
    players, mine, at = rules.players, place_of(game, rules, viewer), own_count(rules, steps)
    out[at + mine] = out[at + players + place_of(game, rules, game.player)] = 1
    at, listed, player = at + 2 * players, 0, viewer
    for seat in range(players):
        at, listed = _seat(game, rules, player, mine, out, at), listed | 1 << player
        if seat:
            purses[seat - 1] = game.money[player]
            at = _means(purses[seat - 1], staff_kept(game, rules, player), rules, steps, out, at)
        if rules.open_hands or not seat:
            at = _hand(game, rules, player, out, at)
        player = -1
        for place in range(players):
            rival = game.first + place - players * (game.first + place >= players)
            if not listed >> rival & 1 and (player < 0 or game.money[rival] > game.money[player]):
                player = rival
    # The two-faced cards that the viewer has seen, which the rivals cannot hold.
    for deck in range(2):
        pairs = 0
        for player in range(players):
            for slot in range(rules.rounds):
                pairs += _PAIR[game.played[player, deck, slot] | game.hand[player, deck, slot] * (player == viewer)]
        out[at + deck] = pairs / 4


@jit_inline
def _has_moved(game: Record, rules: Record, player: int) -> bool:
    return place_of(game, rules, player) < place_of(game, rules, game.player)


@jit_inline
def _next_refunds(game: Record, rules: Record, player: int) -> int:
    """The refund faces of that player's next turn, as far as they are known."""
    faces = np.int64(game.refund_faces[player])
    if game.phase != Phase.HIRING and _has_moved(game, rules, player):
        for seller in range(rules.players):
            if seller == player or rules.refunds_from_anyone:
                for slot in range(rules.rounds):
                    faces |= game.played[seller, DESCRIPTOR, slot]
    return int(faces)


@jit_inline
def _count(amount: int, levels: int, out: np.ndarray, at: int) -> int:
    """A number, and whether it reaches each of the first levels."""
    put(out, at, amount / 4)
    for level in range(1, levels + 1):
        put(out, at + level, amount >= level)
    return at + levels + 1


@jit_inline
def _seat(game: Record, rules: Record, player: int, mine: int, out: np.ndarray, at: int) -> int:
    moved = _has_moved(game, rules, player)
    out[at], out[at + 1], out[at + 2] = player == game.player, moved, place_of(game, rules, player) > mine
    if not moved or game.round < rules.rounds - 1:
        for deck in range(2):
            for slot in range(rules.rounds):
                out[at + 3 + deck] += _SIZE[game.played[player, deck, slot]] == 2
        _count(max(_SIZE[_next_refunds(game, rules, player)] - 1, 0), 3, out, at + 5)
    return at + _SEAT


@jit_inline
def _means(coins: int, staff: Staff, rules: Record, steps: np.ndarray, out: np.ndarray, at: int) -> int:
    at = _count(staff[SHILL], 3, out, _count(staff[LAWYER], 1, out, _count(staff[GOON], 3, out, at)))
    put(out, at, _squashed(coins * rules.coin_scale))
    for index in range(len(steps)):
        put(out, at + 1 + index, coins >= steps[index])
    return at + 1 + len(steps)


@jit_inline
def _squashed(value: float) -> float:
    return 3 * value / (2 + abs(value))


@jit_inline
def _lead(lead: int, rules: Record, steps: np.ndarray, out: np.ndarray, at: int) -> int:
    put(out, at, _squashed(2 * lead * rules.coin_scale))
    for index in range(len(steps)):
        put(out, at + 1 + 2 * index, lead >= steps[index])
        put(out, at + 2 + 2 * index, lead <= -steps[index])
    return at + 1 + 2 * len(steps)


@jit_inline
def _hand(game: Record, rules: Record, player: int, out: np.ndarray, at: int) -> int:
    """Each deck's cards, best first."""
    refunds, once, twice = _next_refunds(game, rules, player), np.int64(0), np.int64(0)
    for slot in range(rules.rounds):
        twice |= once & game.hand[player, DESCRIPTOR, slot]
        once |= game.hand[player, DESCRIPTOR, slot]
    for deck in range(2):
        cards, width = game.hand[player, deck], _NOUN if deck == NOUN else _DESCRIPTOR
        for slot in range(rules.rounds):
            faces = np.int64(cards[slot])
            if faces:
                card = at
                for other in range(rules.rounds):
                    card += width * (2 * _RANK[cards[other]] + (other < slot) > 2 * _RANK[faces])
                out[card], out[card + 1] = 1, _SIZE[faces] - 1
                out[card + 2], out[card + 3] = (_NEAR[faces] - 2) / 2, (_NOT_FAR[faces] - 3) / 2
                if deck == DESCRIPTOR:
                    out[card + 4], out[card + 5] = _SIZE[faces & refunds] >= 1, _SIZE[faces & refunds] >= 2
                    out[card + 6] = _SIZE[faces & twice]
        at += width * rules.rounds
    out[at] = _SIZE[once & ~refunds] / 2
    return at + 1
