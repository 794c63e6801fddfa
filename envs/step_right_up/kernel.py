"""The rules of Step Right Up, as compiled functions over one game's record."""

from enum import IntEnum

import numpy as np

from ballyhoo.envs.engine.chance import Tape, draw, note, roll
from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.engine.record import Status, game_record
from ballyhoo.envs.step_right_up.cards import FACES
from ballyhoo.envs.step_right_up.rules import (
    DICE,
    DICE_A_PITCH,
    MAX_PLAYERS,
    MAX_ROUNDS,
    POLICE_FOR_JAIL,
    Deck,
    Move,
    Phase,
    Staff,
)

NOUN, DESCRIPTOR = Deck.NOUN.value, Deck.DESCRIPTOR.value
GOON, LAWYER, SHILL = Staff.GOON.value, Staff.LAWYER.value, Staff.SHILL.value
SIX = 5  # its place in `dice`

RECORD = game_record(
    MAX_PLAYERS,
    [
        ("phase", "u1"),
        ("product", "u1", (2,)),  # the faces of this turn's cards
        ("dice", "i1", (FACES + 1,)),  # how many show each face; sixes add up over the turn
        ("customers", "i1"),  # set aside
        ("shills_left", "i1"),
        ("hired", "i1"),  # in this hiring
        ("refund_faces", "u1", (MAX_PLAYERS,)),
        ("staff", "i1", (MAX_PLAYERS, len(Staff))),
        ("jailed", "i1", (MAX_PLAYERS,)),  # turns lost to jail
        ("hand", "u1", (MAX_PLAYERS, 2, MAX_ROUNDS)),  # faces by slot; 0 once played
        ("played", "u1", (MAX_PLAYERS, 2, MAX_ROUNDS)),  # faces by slot; 0 until played
        ("card", "u1", (MAX_PLAYERS, 2, MAX_ROUNDS)),  # each slot's place in its deck, for its word
    ],
)


class Event(IntEnum):
    """What the tape records. The dice of a roll come just before its event."""

    PLAYED_NOUN = 1  # subject: the slot; amount: its faces
    PLAYED_DESCRIPTOR = 2
    PITCHED = 3  # subject: customers so far, with those showing; amount: sixes so far
    STOPPED = 4  # subject: customers
    SALE_ROLLED = 5  # subject: customers; amount: sixes so far
    SHILLED = 6  # subject: the face before; amount: the face after
    JAILED = 7
    SOLD = 8  # subject: matches; amount: their payout
    REFUNDED = 9  # subject: refund dice; amount: those that no lawyer cancelled
    BANKED = 10  # amount: the change in coins
    HIRED = 11  # subject: the kind of employee; amount: the price
    FINISHED_HIRING = 12
    ROUND_ENDED = 13  # amount: the round's number, from 1


@jit_inline
def start(game: Record, rules: Record) -> None:
    for player in range(rules.players):
        game.money[player] = rules.start_coins
        game.refund_faces[player] = game.jailed[player] = 0
        dismiss(game, player)
    for deck in range(2):
        deal(game, rules, deck)
    game.first = game.player = draw(game, rules.players)
    game.hired = 0
    clear_table(game)
    game.phase = Phase.NOUN


@jit_inline
def deal(game: Record, rules: Record, deck: int) -> None:
    """Deal without replacement, by drawing again when a card is already out."""
    for player in range(rules.players):
        for slot in range(rules.rounds):
            card = draw(game, rules.deck_size[deck])
            while is_dealt(game, rules, deck, card, player, slot):
                card = draw(game, rules.deck_size[deck])
            game.card[player, deck, slot] = card
            game.hand[player, deck, slot] = rules.deck[deck, card]
            game.played[player, deck, slot] = 0


@jit_inline
def is_dealt(game: Record, rules: Record, deck: int, card: int, player: int, slot: int) -> bool:
    """Whether the card is in any slot that was filled before this one."""
    found = False
    for holder in range(player + 1):
        for held in range(rules.rounds):
            found |= (game.card[holder, deck, held] == card) & ((holder < player) | (held < slot))
    return found


@jit_inline
def legal(game: Record, rules: Record) -> int:
    """A bit for each legal action."""
    # Working out every phase's answer is quicker than a branch that the processor cannot predict.
    phase, deck = game.phase, game.phase & 1
    cards = slots_left(game, rules, deck) << deck * rules.rounds
    pitch = can_roll(game) << Move.ROLL.value | 1 << Move.STOP.value
    hiring = 0b111 << Move.HIRE.value
    moves = pitch * (phase == Phase.PITCH) | shill_moves(game) | hiring * (phase == Phase.HIRING)
    moves |= (phase >= Phase.SALE) << Move.DONE.value
    return cards * (phase <= Phase.DESCRIPTOR) | moves << 2 * rules.rounds


@jit_inline
def act(game: Record, rules: Record, tape: Tape, action: int) -> None:
    """Take a legal action, then each action that is the only legal one, until someone has a choice."""
    while action >= 0:
        take(game, rules, tape, action)
        action = forced(game, rules) if game.status == Status.LIVE else -1


@jit_inline
def forced(game: Record, rules: Record) -> int:
    """The only legal action, or -1 if there is a choice."""
    slots = 2 * rules.rounds
    if game.phase <= Phase.DESCRIPTOR:
        if game.round == rules.rounds - 1:
            for slot in range(rules.rounds):
                if game.hand[game.player, game.phase, slot]:
                    return game.phase * rules.rounds + slot
    elif game.phase == Phase.HIRING:
        if not can_hire(game, rules):
            return slots + Move.DONE.value
    elif not shill_moves(game):
        if game.phase == Phase.SALE:
            return slots + Move.DONE.value
        if not can_roll(game):
            return slots + Move.STOP.value
    return -1


@jit_inline
def take(game: Record, rules: Record, tape: Tape, action: int) -> None:
    move = action - 2 * rules.rounds
    if game.phase == Phase.NOUN:
        play_card(game, tape, NOUN, action)
        game.phase = Phase.DESCRIPTOR
        return
    if game.phase == Phase.HIRING:
        if move == Move.DONE:
            finish_hiring(game, rules, tape)
        else:
            hire(game, rules, tape, move - Move.HIRE.value)
        return
    if move == Move.DONE:
        sell(game, rules, tape)
    elif move >= Move.RAISE:
        shill(game, tape, move)
        return
    else:
        if game.phase == Phase.DESCRIPTOR:
            play_card(game, tape, DESCRIPTOR, action - rules.rounds)
            game.shills_left = game.staff[game.player, SHILL]
        set_aside(game)
        if move == Move.STOP:
            roll_sale(game, tape)
        else:
            roll_pitch(game, tape)
        if police(game) < POLICE_FOR_JAIL:
            return
        game.jailed[game.player] += 1
        note(game, tape, Event.JAILED.value, 0, 0)
    end_turn(game, rules, tape)


@jit_inline
def slots_left(game: Record, rules: Record, deck: int) -> int:
    slots = 0
    for slot in range(rules.rounds):
        slots |= (game.hand[game.player, deck, slot] != 0) << slot
    return slots


@jit_inline
def showing(game: Record, faces: int) -> int:
    """How many of the dice just rolled show one of these faces."""
    count = 0
    for face in range(FACES):
        count += game.dice[face] * (faces >> face & 1)
    return count


@jit_inline
def customers(game: Record) -> int:
    """Customers, counting a Pitch roll's dice as they now show."""
    return game.customers + showing(game, game.product[NOUN]) * (game.phase == Phase.PITCH)


@jit_inline
def police(game: Record) -> int:
    """Sixes that no goon cancelled."""
    return max(game.dice[SIX] - game.staff[game.player, GOON], 0)


@jit_inline
def can_roll(game: Record) -> bool:
    most = DICE - DICE_A_PITCH - game.dice[SIX]
    # There is nearly always room even if the whole roll matched, which saves counting it.
    return game.customers + DICE_A_PITCH <= most or customers(game) <= most


@jit_inline
def can_hire(game: Record, rules: Record) -> bool:
    return game.hired < rules.hire_limit and game.money[game.player] >= rules.hire_step[game.hired]


@jit_inline
def shill_moves(game: Record) -> int:
    """A bit for each shill move that is open, counted as in Move."""
    if not game.shills_left:
        return 0
    faces = 0
    for face in range(FACES):
        faces |= (game.dice[face] > 0) << face
    return (faces & 0b1111) << Move.RAISE.value | (faces >> 1) << Move.LOWER.value


@jit_inline
def shill_faces(move: int) -> tuple[int, int]:
    """The places in `dice` that a shill move takes a die from and to."""
    if move < Move.LOWER:
        return move - Move.RAISE.value, move - Move.RAISE.value + 1
    return move - Move.LOWER.value + 1, move - Move.LOWER.value


@jit_inline
def refunds(game: Record) -> int:
    """Refunds in the Sale that no lawyer cancels."""
    return max(showing(game, game.refund_faces[game.player]) - game.staff[game.player, LAWYER], 0)


@jit_inline
def play_card(game: Record, tape: Tape, deck: int, slot: int) -> None:
    game.product[deck] = game.played[game.player, deck, slot] = game.hand[game.player, deck, slot]
    game.hand[game.player, deck, slot] = 0
    note(game, tape, Event.PLAYED_NOUN.value + deck, slot, game.product[deck])


@jit_inline
def set_aside(game: Record) -> None:
    """Noun matches become customers, and the other dice go back to the supply."""
    game.customers = customers(game)
    for face in range(FACES):
        game.dice[face] = 0


@jit_inline
def roll_pitch(game: Record, tape: Tape) -> None:
    game.phase = Phase.PITCH
    for _ in range(DICE_A_PITCH):
        game.dice[np.uintp(roll(game, tape, 6) - 1)] += 1
    note(game, tape, Event.PITCHED.value, customers(game), game.dice[SIX])


@jit_inline
def roll_sale(game: Record, tape: Tape) -> None:
    game.phase = Phase.SALE
    note(game, tape, Event.STOPPED.value, game.customers, 0)
    for _ in range(game.customers):
        game.dice[np.uintp(roll(game, tape, 6) - 1)] += 1
    note(game, tape, Event.SALE_ROLLED.value, game.customers, game.dice[SIX])


@jit_inline
def shill(game: Record, tape: Tape, move: int) -> None:
    before, after = shill_faces(move)
    game.dice[before] -= 1
    game.dice[after] += 1
    game.shills_left -= 1
    note(game, tape, Event.SHILLED.value, before + 1, after + 1)


@jit_inline
def sell(game: Record, rules: Record, tape: Tape) -> None:
    matches = showing(game, game.product[DESCRIPTOR])
    change = rules.payout[matches] - refunds(game)
    if not rules.allow_debt:
        change = max(change, -game.money[game.player])
    game.money[game.player] += change
    note(game, tape, Event.SOLD.value, matches, rules.payout[matches])
    note(game, tape, Event.REFUNDED.value, showing(game, game.refund_faces[game.player]), refunds(game))
    note(game, tape, Event.BANKED.value, 0, change)


@jit_inline
def clear_table(game: Record) -> None:
    game.product[NOUN] = game.product[DESCRIPTOR] = game.customers = game.shills_left = 0
    for face in range(FACES + 1):
        game.dice[face] = 0


@jit_inline
def place_of(game: Record, rules: Record, player: int) -> int:
    """How many players come before this one in the turn order."""
    return player - game.first + rules.players * (player < game.first)


@jit_inline
def pass_turn(game: Record, rules: Record) -> bool:
    """Move on to the next player. Returns whether everyone has now had a turn."""
    game.player = game.player + 1 if game.player + 1 < rules.players else 0
    return game.player == game.first


@jit_inline
def end_turn(game: Record, rules: Record, tape: Tape) -> None:
    clear_table(game)
    game.phase = Phase.NOUN
    if not pass_turn(game, rules):
        return
    note(game, tape, Event.ROUND_ENDED.value, 0, game.round + 1)
    if game.round == rules.rounds - 1:
        end_game(game, rules)
        return
    game.phase = Phase.HIRING
    everyones = np.uint8(0)
    for player in range(rules.players):
        for slot in range(rules.rounds):
            game.refund_faces[player] |= game.played[player, DESCRIPTOR, slot]
        everyones |= game.refund_faces[player]
        if not rules.keep_employees:
            dismiss(game, player)
    if rules.refunds_from_anyone:
        for player in range(rules.players):
            game.refund_faces[player] = everyones


@jit_inline
def dismiss(game: Record, player: int) -> None:
    game.staff[player, GOON] = game.staff[player, LAWYER] = game.staff[player, SHILL] = 0


@jit_inline
def hire(game: Record, rules: Record, tape: Tape, employee: int) -> None:
    price = rules.hire_step[game.hired]
    game.money[game.player] -= price
    game.staff[game.player, employee] += 1
    game.hired += 1
    note(game, tape, Event.HIRED.value, employee, price)


@jit_inline
def finish_hiring(game: Record, rules: Record, tape: Tape) -> None:
    note(game, tape, Event.FINISHED_HIRING.value, 0, 0)
    game.hired = 0
    if pass_turn(game, rules):
        game.round += 1
        game.phase = Phase.NOUN


@jit_inline
def end_game(game: Record, rules: Record) -> None:
    game.status = Status.OVER
    most = game.money[0]
    for player in range(rules.players):
        most = max(most, game.money[player])
    for player in range(rules.players):
        game.winners |= (game.money[player] == most) << player
