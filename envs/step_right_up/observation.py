"""What a player sees of Step Right Up. `StepRightUpRules.features` describes each entry."""

import numpy as np

from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline, jit_unrolled
from ballyhoo.envs.engine.intrinsics import bit_table, paste, put, widen
from ballyhoo.envs.engine.record import NOBODY, Status
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.kernel import (
    DESCRIPTOR,
    GOON,
    SHILL,
    SIX,
    customers,
    place_of,
    police,
    refunds,
    shill_faces,
    showing,
)
from ballyhoo.envs.step_right_up.rules import CLOSE, DICE, DICE_A_PITCH, EMPLOYEES, POLICE_FOR_JAIL, Move, Phase

_KINDS, _PHASES, _ALL_FACES = len(EMPLOYEES), len(Phase), (1 << FACES) - 1
_HALF, _QUARTER, _EIGHTH = (np.float32(1 / unit) for unit in (2, 4, 8))
# Tables by set of faces.
_SHOWN = bit_table(FACES, np.float32)
_COUNT = _SHOWN.sum(axis=1)
_HALF_COUNT, _IS_PAIR = _COUNT / 2, (_COUNT == 2).astype(np.float32)


@jit_unrolled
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


@jit_unrolled
def _hand(game: Record, rules: Record, player: int, out: np.ndarray, start: int) -> None:
    for slot in range(rules.rounds):
        for deck in range(2):
            _faces(game.hand[np.uint8(player), deck, slot], out, start + (deck * rules.rounds + slot) * FACES)


@jit_unrolled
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


@jit_unrolled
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


@jit_cached()
def read_back(observations: np.ndarray, rules: np.ndarray, offsets: np.ndarray, games: np.ndarray) -> bool:
    """Fill zeroed records with all that each viewer, as player 0, knows. Returns whether all are safe for a kernel."""
    options, at, safe = rules[0], offsets[0], True
    for row in range(len(games)):
        seen, game = observations[row], games[row]
        game.phase, game.round = _which(seen, at.phase, _PHASES), _which(seen, at.round, options.rounds)
        game.player = _which(seen, at.to_move, options.players)
        game.first = (options.players - _whole(seen[at.place])) % options.players
        game.forfeited, game.hired = NOBODY, _whole(2 * seen[at.hired])
        for seat in range(options.players):
            _read_seat(seen, options, at, seat, game)
        for deck in range(2):
            game.product[deck] = _bits(seen, at.product + deck * FACES)
        if game.phase == Phase.PITCH or game.phase == Phase.SALE:
            for face in range(FACES):
                game.dice[face] = _whole(2 * seen[at.dice + face])
            game.dice[SIX] = game.staff[game.player, GOON] - _whole(2 * seen[at.goons_left]) + _whole(seen[at.police])
            game.shills_left = _whole(2 * seen[at.shills_left])
            game.customers = _whole(4 * seen[at.customers]) - customers(game)
        safe &= seen[at.phase + game.phase] == 1 and seen[at.to_move + game.player] == 1 and _is_safe(game, options)
    return safe


@jit_inline
def _whole(value: float) -> int:
    return int(np.int64(np.rint(value)))


@jit_inline
def _which(seen: np.ndarray, start: int, count: int) -> int:
    found = 0
    for place in range(count):
        found = place if seen[start + place] else found
    return found


@jit_inline
def _bits(seen: np.ndarray, start: int) -> int:
    faces = 0
    for face in range(FACES):
        faces |= (seen[start + face] != 0) << face
    return faces


@jit_inline
def _read_seat(seen: np.ndarray, rules: Record, at: Record, seat: int, game: Record) -> None:
    slots = 2 * rules.rounds
    game.money[seat] = _whole(seen[at.coins + seat] / rules.coin_scale)
    game.refund_faces[seat] = _bits(seen, at.refund_faces + seat * FACES)
    for kind in range(_KINDS):
        game.staff[seat, kind] = _whole(2 * seen[at.staff + seat * _KINDS + kind])
    hand = at.rival_hand + (seat - 1) * slots * FACES if seat else np.int64(at.hand)
    for deck in range(2):
        for slot in range(rules.rounds):
            card = deck * rules.rounds + slot
            game.played[seat, deck, slot] = _whole(seen[at.played + seat * slots + card] * (1 << FACES)) & _ALL_FACES
            if seat == 0 or rules.open_hands:
                game.hand[seat, deck, slot] = _bits(seen, hand + card * FACES)


@jit_inline
def _is_safe(game: Record, rules: Record) -> bool:
    """Kernels index tables with these numbers, so nothing far from real play may get through."""
    phase, rolled = game.phase, showing(game, _ALL_FACES)
    moved = place_of(game, rules, 0) - place_of(game, rules, game.player)
    safe = 0 <= game.hired < max(rules.hire_limit * (phase == Phase.HIRING), 1)
    safe &= game.round + (phase == Phase.HIRING) < rules.rounds and (rules.allow_debt or game.money[0] >= 0)
    for deck in range(2):
        held = 0
        for slot in range(rules.rounds):
            held += game.hand[0, deck, slot] != 0
            safe &= 1 <= _COUNT[game.hand[0, deck, slot] | game.played[0, deck, slot]] <= 2
        safe &= held == rules.rounds - game.round - (
            phase == Phase.HIRING or moved < 0 or (moved == 0 and phase > deck)
        )
        safe &= (1 <= _COUNT[game.product[deck]] <= 2) == (deck < phase < Phase.HIRING)
    for face in range(FACES + 1):
        safe &= game.dice[face] >= 0
    for kind in range(_KINDS):
        safe &= game.staff[game.player, kind] >= 0
    safe &= 0 <= game.shills_left <= game.staff[game.player, SHILL] and police(game) < POLICE_FOR_JAIL
    if phase == Phase.PITCH:
        safe &= game.customers >= 0 and rolled <= DICE_A_PITCH and game.customers + rolled + game.dice[SIX] <= DICE
    return safe and rolled <= DICE
