"""Nim with one heap: take one or two stones, and whoever takes the last wins. The right move leaves a multiple of 3."""

from typing import ClassVar

import numpy as np

from ballyhoo.authoring import Feature, Game, Kernel, Rules, Status, draw, game_record, jit_inline
from ballyhoo.envs.engine.record import NOBODY
from ballyhoo.envs.imagination import Imagination

STONES = 8


class NimRules(Rules):
    """Take one or two stones."""

    game: ClassVar[str] = "nim"
    title: ClassVar[str] = "Nim"
    money_name: ClassVar[str] = "points"
    players = property(lambda self: 2)
    action_names = property(lambda self: ("take one", "take two"))

    def features(self):
        return [Feature("stones", "Stones left", (tuple(map(str, range(STONES + 1))),))]

    def pack(self):
        return np.zeros(1, [("unused", "i4")])


@jit_inline
def start(game, rules):
    game.money[0] = game.money[1] = 0
    game.stones, game.first = 3 + draw(game, STONES - 2), draw(game, 2)
    game.player = game.first


@jit_inline
def legal(game, rules):
    return 0b11 if game.stones > 1 else 0b01


@jit_inline
def act(game, rules, tape, action):
    game.stones -= action + 1
    if game.stones == 0:
        game.status, game.winners = Status.OVER, 1 << game.player
    game.player = 1 - game.player


@jit_inline
def observe(game, rules, at, viewer, out):
    out[at.stones + game.stones] = 1


def read_back(observations, rules, offsets, games):
    games["stones"], games["forfeited"] = observations.argmax(axis=1), NOBODY
    return True


GAME = Game(NimRules, Kernel(game_record(2, [("stones", "i4")]), start, legal, act, observe), [Imagination(read_back)])
