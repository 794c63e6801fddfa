"""Exact shares of the win in Step Right Up, from a separate calculation, and the expert's values for them."""

import json
from pathlib import Path

import ballyhoo

_KNOWN = json.loads(Path(__file__).with_name("winning_values.json").read_text(encoding="utf-8"))
LAST_TURN, TWO_ROUNDS = _KNOWN["last_turn"], _KNOWN["two_rounds"]


def reached(case):
    """The environment after a case's moves."""
    env = ballyhoo.env("step-right-up", on_illegal="raise", **case["rules"])
    env.reset(seed=case.get("seed", 0), options=case.get("options"))
    for move in case.get("moves", ()):
        env.step(env.unwrapped.rules.action_names.index(move))
    return env


def last_turn_error(case):
    values = ballyhoo.action_values(reached(case), objective="win")
    return max(abs(values[move] - share) for move, share in case["win"].items())


def opening_value(case, judge):
    return max(ballyhoo.action_values(reached(case), judge=judge).values())
