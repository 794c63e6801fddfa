"""What a player sees of Step Right Up. `StepRightUpRules.features` describes each entry."""

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.engine.intrinsics import bit_table, paste, put, widen
from ballyhoo.envs.engine.record import Status
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import (
    DESCRIPTOR,
    GOON,
    SIX,
    customers,
    place_of,
    police,
    refunds,
    shill_faces,
    showing,
)
from ballyhoo.envs.step_right_up.rules import CLOSE, DICE, EMPLOYEES, Move, Phase

_KINDS = len(EMPLOYEES)
_HALF, _QUARTER, _EIGHTH = (np.float32(1 / unit) for unit in (2, 4, 8))
# Tables by set of faces.
_SHOWN = bit_table(FACES, np.float32)
_COUNT = _SHOWN.sum(axis=1)
_HALF_COUNT, _IS_PAIR = _COUNT / 2, (_COUNT == 2).astype(np.float32)


@jit_inline
def observe(game: Record, rules: Record, at: Record, viewer: int, out: np.ndarray) -> None:
    """Fill `out`, which is all zeros; `at` says where each feature starts."""
    put(out, at.round + game.round, 1)
    _hand(game, rules, viewer, out, at.hand)
    _hand_summary(game, rules, at, viewer, out)
    _players(game, rules, at, viewer, out)
    if game.status == Status.LIVE:
        put(out, at.phase + game.phase, 1)
        out[at.hired] = game.hired * _HALF
        for deck in range(2):
            _faces(game.product[deck], out, at.product + deck * FACES)
        if game.phase == Phase.PITCH or game.phase == Phase.SALE:
            _dice(game, rules, at, out)


@jit_inline
def _faces(faces: int, out: np.ndarray, start: int) -> None:
    paste(out, start, _SHOWN[faces])


@jit_inline
def _hand(game: Record, rules: Record, player: int, out: np.ndarray, start: int) -> None:
    for slot in range(rules.rounds):
        for deck in range(2):
            _faces(game.hand[np.uint8(player), deck, slot], out, start + (deck * rules.rounds + slot) * FACES)


@jit_inline
def _hand_summary(game: Record, rules: Record, at: Record, viewer: int, out: np.ndarray) -> None:
    me = np.uint8(viewer)
    spent = game.refund_faces[me] | game.product[DESCRIPTOR] * (me == game.player)
    once = twice = np.uint8(0)
    for slot in range(rules.rounds):
        twice |= once & game.hand[me, DESCRIPTOR, slot]
        once |= game.hand[me, DESCRIPTOR, slot]
    for slot in range(rules.rounds):
        faces = game.hand[me, DESCRIPTOR, slot]
        put(out, at.clash + slot, _COUNT[np.uint8(faces & spent)])
        put(out, at.overlap + slot, _COUNT[faces & twice])
    out[at.spent_faces] = _HALF_COUNT[np.uint8(spent)]
    out[at.fresh_faces] = _HALF_COUNT[np.uint8(once & ~spent)]
    for deck in range(2):
        pairs = np.float32(0)
        for slot in range(rules.rounds):
            two_faced = _IS_PAIR[game.hand[me, deck, slot]]
            put(out, at.two_faced + deck * rules.rounds + slot, two_faced)
            pairs += two_faced
        put(out, at.pairs + deck, pairs)


@jit_inline
def _players(game: Record, rules: Record, at: Record, viewer: int, out: np.ndarray) -> None:
    players, rounds = rules.players, rules.rounds
    richest_rival = game.money[viewer] if players == 1 else -DICE * rounds
    for seat in range(players):
        player = np.uint8(viewer + seat if viewer + seat < players else viewer + seat - players)
        put(out, at.to_move + seat, (player == game.player) & (game.status == Status.LIVE))
        put(out, at.coins + seat, np.float32(game.money[player]) * rules.coin_scale)
        widen(out, at.staff + seat * _KINDS, game.staff[player], _KINDS, _HALF)
        _faces(game.refund_faces[player], out, at.refund_faces + seat * FACES)
        put(out, at.refund_count + seat, _HALF_COUNT[game.refund_faces[player]])
        played = at.played + seat * 2 * rounds
        for deck in range(2):
            widen(out, played + deck * rounds, game.played[player, deck], rounds, 1 / (1 << FACES))
        if seat:
            richest_rival = max(richest_rival, game.money[player])
            if rules.open_hands:
                _hand(game, rules, player, out, at.rival_hand + (seat - 1) * 2 * rounds * FACES)
    lead = game.money[viewer] - richest_rival
    out[at.lead] = np.float32(lead) * rules.coin_scale
    out[at.close_lead] = np.float32(min(max(lead, -CLOSE), CLOSE)) * _HALF
    out[at.place] = place_of(game, rules, viewer)


@jit_inline
def _dice(game: Record, rules: Record, at: Record, out: np.ndarray) -> None:
    sale, crowd = game.phase == Phase.SALE, customers(game)
    refund_faces = game.refund_faces[game.player]
    widen(out, at.dice, game.dice, FACES, _HALF)
    for deck in range(2):
        put(out, at.product_size + deck, _COUNT[game.product[deck]])
    out[at.product_clash] = _COUNT[game.product[DESCRIPTOR] & refund_faces]
    out[at.customers] = np.float32(crowd) * _QUARTER
    out[at.police] = police(game)
    out[at.goons_left] = np.float32(max(game.staff[game.player, GOON] - game.dice[SIX], 0)) * _HALF
    out[at.shills_left] = game.shills_left * _HALF
    if sale:
        matches = showing(game, game.product[DESCRIPTOR])
        out[at.matches] = np.float32(matches) * _QUARTER
        out[at.refunds] = np.float32(refunds(game)) * _QUARTER
        out[at.takings] = np.float32(rules.payout[matches] - refunds(game)) * rules.coin_scale
    else:
        out[at.supply] = np.float32(DICE - crowd - game.dice[SIX]) * _EIGHTH
    if game.shills_left:
        wanted = game.product[np.uint8(sale)]
        for move in range(2 * (FACES - 1)):
            before, after = shill_faces(Move.RAISE.value + move)
            if game.dice[before]:
                put(out, at.shill_match + move, _progress(wanted, before, after, game.shills_left))
                put(out, at.shill_refund + move, ((refund_faces >> after & 1) - (refund_faces >> before & 1)) * sale)


@jit_inline
def _progress(wanted: int, before: int, after: int, shills: int) -> float:
    if wanted >> before & 1:
        return 0.0 if wanted >> after & 1 else -1.0
    for steps in range(1, shills + 1):
        face = before + steps * (after - before)
        if not 0 <= face < FACES:
            break
        if wanted >> face & 1:
            return 1 / steps
    return 0.0
