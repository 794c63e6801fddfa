"""A user's module that has the name of one of Ballyhoo's folders."""

import gymnasium


def make():
    return gymnasium.make("ballyhoo:ballyhoo/CircusDivas-v0", opponent="random", on_illegal="raise", target=20)
