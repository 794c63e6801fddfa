"""The rules of Pig, as compiled functions over one game's record."""

import numpy as np

from ballyhoo.authoring import Record, Status, Tape, draw, game_record, jit_inline, roll

ROLL, HOLD = 0, 1
SIDES = 6
# Every record has `money`, which is the banked score here, and `round`, `first`, `player`, `status` and `winners`.
RECORD = game_record(2, [("turn_total", "i4")])


@jit_inline
def start(game: Record, rules: Record) -> None:
    game.money[0] = game.money[1] = game.turn_total = 0
    game.first = game.player = draw(game, 2)


@jit_inline
def legal(game: Record, rules: Record) -> int:
    return 1 << ROLL | 1 << HOLD


@jit_inline
def act(game: Record, rules: Record, tape: Tape, action: int) -> None:
    if action == ROLL:
        face = roll(game, tape, SIDES)
        game.turn_total = 0 if face == 1 else game.turn_total + face
        if face > 1 and game.money[game.player] + game.turn_total < rules.goal:
            return
    end_turn(game, rules)


@jit_inline
def end_turn(game: Record, rules: Record) -> None:
    game.money[game.player] += game.turn_total
    game.turn_total = 0
    if game.money[game.player] >= rules.goal:
        game.status, game.winners = Status.OVER, 1 << game.player
        return
    game.player = 1 - game.player
    game.round += game.player == game.first
    if game.round == rules.max_rounds:
        game.status, game.winners = Status.TRUNCATED, 0b11


@jit_inline
def observe(game: Record, rules: Record, at: Record, viewer: int, out: np.ndarray) -> None:
    out[at.score] = game.money[viewer] / rules.goal
    out[at.score + 1] = game.money[1 - viewer] / rules.goal
    out[at.turn_total] = game.turn_total / 16
    out[at.my_move] = game.player == viewer
