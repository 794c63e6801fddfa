"""From an observation of Step Right Up back to a position."""

import numpy as np

from ballyhoo.envs.engine.chance import draw
from ballyhoo.envs.engine.compiling import Record, jit_cached, jit_inline
from ballyhoo.envs.engine.intrinsics import bit_table
from ballyhoo.envs.engine.record import NOBODY
from ballyhoo.envs.imagination import which, whole
from ballyhoo.envs.step_right_up.cards import FACES, STRANGER
from ballyhoo.envs.step_right_up.kernel import GOON, SHILL, SIX, customers, place_of, police, showing
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH, EMPLOYEES, MAX_CARDS, POLICE_FOR_JAIL, Phase

_KINDS, _PHASES, _ALL_FACES = len(EMPLOYEES), len(Phase), (1 << FACES) - 1
_COUNT = bit_table(FACES, np.int64).sum(axis=1)


@jit_cached()
def read_back(observations: np.ndarray, rules: np.ndarray, offsets: np.ndarray, games: np.ndarray) -> bool:
    """Fill zeroed records with all that each viewer, as player 0, knows. Returns whether all are safe for a kernel."""
    options, at, safe = rules[0], offsets[0], True
    for row in range(len(games)):
        seen, game = observations[row], games[row]
        game.phase, game.round = which(seen, at.phase, _PHASES), which(seen, at.round, options.rounds)
        game.player = which(seen, at.to_move, options.players)
        game.first = (options.players - whole(seen[at.place])) % options.players
        game.forfeited, game.hired = NOBODY, whole(2 * seen[at.hired])
        for seat in range(options.players):
            _read_seat(seen, options, at, seat, game)
        for deck in range(2):
            game.product[deck] = _bits(seen, at.product + deck * FACES)
        if game.phase == Phase.PITCH or game.phase == Phase.SALE:
            for face in range(FACES):
                game.dice[face] = whole(2 * seen[at.dice + face])
            game.dice[SIX] = game.staff[game.player, GOON] - whole(2 * seen[at.goons_left]) + whole(seen[at.police])
            game.shills_left = whole(2 * seen[at.shills_left])
            game.customers = whole(4 * seen[at.customers]) - customers(game)
        safe &= seen[at.phase + game.phase] == 1 and seen[at.to_move + game.player] == 1 and _is_safe(game, options)
    return safe


@jit_inline
def _bits(seen: np.ndarray, start: int) -> int:
    faces = 0
    for face in range(FACES):
        faces |= (seen[start + face] != 0) << face
    return faces


@jit_inline
def _read_seat(seen: np.ndarray, rules: Record, at: Record, seat: int, game: Record) -> None:
    slots = 2 * rules.rounds
    game.money[seat] = whole(seen[at.coins + seat] / rules.coin_scale)
    game.refund_faces[seat] = _bits(seen, at.refund_faces + seat * FACES)
    for kind in range(_KINDS):
        game.staff[seat, kind] = whole(2 * seen[at.staff + seat * _KINDS + kind])
    hand = at.rival_hand + (seat - 1) * slots * FACES if seat else np.int64(at.hand)
    for deck in range(2):
        for slot in range(rules.rounds):
            card = deck * rules.rounds + slot
            game.played[seat, deck, slot] = whole(seen[at.played + seat * slots + card] * (1 << FACES)) & _ALL_FACES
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


@jit_cached(allocates=True)
def deal_unseen(games: np.ndarray, rules: np.ndarray, copies: int) -> None:
    """Fill each empty slot with one of the cards that no other slot shows."""
    options, unseen = rules[0], np.empty(MAX_CARDS, np.uint8)
    for first in range(0, len(games), copies):
        for deck in range(2):
            count, known = _take_out_seen(games[first], options, deck, unseen), games[first]
            # The first copy is the pattern for the others, so it is dealt last.
            for row in range(first + copies - 1, first - 1, -1):
                game, left = games[row], count
                for player in range(options.players):
                    for slot in range(options.rounds):
                        card = known.card[player, deck, slot]
                        if not known.hand[player, deck, slot] | known.played[player, deck, slot]:
                            left, place = left - 1, draw(game, left)
                            card = unseen[place]
                            unseen[place], unseen[left] = unseen[left], card
                            game.hand[player, deck, slot] = options.deck[deck, card]
                        game.card[player, deck, slot] = card


@jit_inline
def _take_out_seen(game: Record, rules: Record, deck: int, unseen: np.ndarray) -> int:
    """Give each card on show its place in the deck, list the other cards, and return how many those are."""
    count = np.int64(rules.deck_size[deck])
    for card in range(count):
        unseen[card] = card
    for player in range(rules.players):
        for slot in range(rules.rounds):
            game.card[player, deck, slot] = STRANGER
            for place in range(count):
                if rules.deck[deck, unseen[place]] == game.hand[player, deck, slot] | game.played[player, deck, slot]:
                    count -= 1
                    game.card[player, deck, slot], unseen[place] = unseen[place], unseen[count]
                    break
    return int(count)
