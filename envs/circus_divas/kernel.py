"""The rules of Circus Divas, as compiled functions over one game's record."""

from enum import IntEnum

import numpy as np

from ballyhoo.envs.circus_divas.rules import SIDES, Action, Phase
from ballyhoo.envs.engine.chance import Tape, draw, note, roll
from ballyhoo.envs.engine.compiling import Record, jit_inline
from ballyhoo.envs.engine.record import Status, game_record

KINDS = len(SIDES)
PRICE = np.array(SIDES)
BOTH = 0b11
# The lowest bit in each set of kinds.
_SMALLEST = np.array([max((kinds & -kinds).bit_length() - 1, 0) for kinds in range(1 << KINDS)], np.uint8)

RECORD = game_record(
    2,
    [
        ("earned", "i4", (2,)),  # tonight
        ("troupe", "i1", (2, KINDS)),
        ("pool", "i1", (KINDS,)),
        ("phase", "i1"),
        ("die", "u1"),  # the kind of performer on stage
        ("waiting", "i1"),  # how many of that kind have yet to roll
        ("to_come", "u1"),  # a bit for each bigger kind in the troupe
        ("consoled", "?"),
        ("extra_show", "?"),
    ],
)


class Event(IntEnum):
    """What the tape records. `subject` is a place in SIDES, and `amount` is dollars, unless noted."""

    HIRED = 1
    FINISHED_HIRING = 2
    ROUND_BEGAN = 3  # subject: 1 for an extra show; amount: the round's number
    GATE = 4
    PERFORMED = 5
    TANTRUM = 6
    CONSOLED = 7
    RELEASED = 8
    WALKED_OUT = 9
    HIRES_FIRST = 10  # subject: 1 if a coin settled it


@jit_inline
def start(game: Record, rules: Record) -> None:
    for die in range(KINDS):
        game.pool[die] = rules.dice_sets
        game.troupe[0, die] = game.troupe[1, die] = 0
    game.money[0] = game.money[1] = rules.start_money
    game.earned[0] = game.earned[1] = game.die = game.waiting = game.to_come = 0
    game.consoled = game.extra_show = False
    game.first = game.player = draw(game, 2)
    game.phase = Phase.HIRING_FIRST


@jit_inline
def legal(game: Record, rules: Record) -> int:
    """A bit for each legal action."""
    if game.phase == Phase.TANTRUM:
        return 1 << Action.CONSOLE.value | 1 << Action.RELEASE.value
    return hireable(game) | 1 << Action.DONE.value


@jit_inline
def act(game: Record, rules: Record, tape: Tape, action: int) -> None:
    """Take a legal action, then play on until someone has a choice."""
    if action == Action.CONSOLE:
        console(game, tape)
    elif action == Action.RELEASE:
        leave(game, tape, Event.RELEASED.value)
    elif action != Action.DONE:
        hire(game, tape, action)
    done = action == Action.DONE
    while game.status == Status.LIVE and game.phase != Phase.TANTRUM:
        if game.phase == Phase.SHOW:
            perform(game, tape)
            if game.phase == Phase.TANTRUM or finish_show(game, tape):
                continue
        elif hireable(game) and not done:
            return
        else:
            done = False
            if finish_hiring(game, tape):
                continue
        end_round(game, rules, tape)


@jit_inline
def hireable(game: Record) -> int:
    """A bit for each kind of performer that is in the pool and that the mover can pay for."""
    kinds = 0
    for die in range(KINDS):
        kinds |= ((game.pool[die] > 0) & (PRICE[die] <= game.money[game.player])) << die
    return kinds


@jit_inline
def performers(game: Record, player: int) -> int:
    count = 0
    for die in range(KINDS):
        count += game.troupe[player, die]
    return count


@jit_inline
def hire(game: Record, tape: Tape, die: int) -> None:
    game.pool[die] -= 1
    game.troupe[game.player, die] += 1
    game.money[game.player] -= PRICE[die]
    note(game, tape, Event.HIRED.value, die, PRICE[die])


@jit_inline
def finish_hiring(game: Record, tape: Tape) -> bool:
    """Pass the turn. Returns whether the round goes on."""
    note(game, tape, Event.FINISHED_HIRING.value, 0, 0)
    if game.phase == Phase.HIRING_SECOND:
        return False
    game.phase = Phase.HIRING_SECOND
    game.player = 1 - game.player
    return True


@jit_inline
def earn(game: Record, dollars: int) -> None:
    game.money[game.player] += dollars
    game.earned[game.player] += dollars


@jit_inline
def open_show(game: Record, tape: Tape) -> None:
    """The mover's show starts with the gate."""
    game.phase = Phase.SHOW
    game.consoled = False
    game.waiting = to_come = 0
    for die in range(KINDS):
        to_come |= (game.troupe[game.player, die] > 0) << die
    game.to_come = to_come
    gate = performers(game, game.player)
    earn(game, gate)
    note(game, tape, Event.GATE.value, 0, gate)


@jit_inline
def perform(game: Record, tape: Tape) -> None:
    """Roll the performers, smallest die first, until the show is over or a tantrum needs a choice."""
    while True:
        if game.waiting == 0:
            if game.to_come == 0:
                return
            game.die = _SMALLEST[game.to_come]
            game.to_come &= game.to_come - 1
            game.waiting = game.troupe[game.player, game.die]
        game.waiting -= 1
        face = roll(game, tape, PRICE[game.die])
        if face > 1:
            earn(game, face)
            note(game, tape, Event.PERFORMED.value, game.die, face)
            continue
        note(game, tape, Event.TANTRUM.value, game.die, 0)
        if not game.consoled:
            game.phase = Phase.TANTRUM
            return
        leave(game, tape, Event.WALKED_OUT.value)


@jit_inline
def console(game: Record, tape: Tape) -> None:
    game.consoled = True
    game.phase = Phase.SHOW
    note(game, tape, Event.CONSOLED.value, game.die, 0)


@jit_inline
def leave(game: Record, tape: Tape, how: int) -> None:
    """The performer on stage goes back to the pool."""
    game.troupe[game.player, game.die] -= 1
    game.pool[game.die] += 1
    game.phase = Phase.SHOW
    note(game, tape, how, game.die, 0)


@jit_inline
def finish_show(game: Record, tape: Tape) -> bool:
    """The other circus performs, or the lower earner hires. Returns whether the round goes on."""
    if game.player == game.first:
        game.player = 1 - game.first
        open_show(game, tape)
        return True
    if game.extra_show:
        return False
    level = game.earned[0] == game.earned[1]
    if level:
        game.player = game.first if roll(game, tape, 2) == 1 else 1 - game.first
    else:
        game.player = 0 if game.earned[0] < game.earned[1] else 1
    game.phase = Phase.HIRING_FIRST
    note(game, tape, Event.HIRES_FIRST.value, int(level), 0)
    return True


@jit_inline
def end_round(game: Record, rules: Record, tape: Tape) -> None:
    """End the game or begin the next round. The opening hires end here too, and can never end the game."""
    richest = max(game.money[0], game.money[1])
    at_target = richest >= rules.target
    if at_target and game.money[0] != game.money[1]:
        game.status = Status.OVER
        game.winners = 1 << (game.money[1] > game.money[0])
    elif (at_target or richest < PRICE[0]) and performers(game, 0) + performers(game, 1) == 0:
        game.status = Status.OVER
        game.winners = BOTH
    elif game.round == rules.max_rounds:
        game.status = Status.TRUNCATED
        game.winners = BOTH
    else:
        game.round += 1
        game.extra_show = at_target
        game.earned[0] = game.earned[1] = 0
        game.player = game.first
        note(game, tape, Event.ROUND_BEGAN.value, int(at_target), game.round)
        open_show(game, tape)
