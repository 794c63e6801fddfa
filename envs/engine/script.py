"""The `reset` options that script a game."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError, as_list, brief, whole_number
from ballyhoo.envs.rules import Rules

_MOST_SIDES = 20


def read_script(rules: Rules, games: np.ndarray, options: Mapping[str, Any]) -> np.ndarray | None:
    """Apply `options` to the records of games just dealt, and return the scripted rolls, if any.

    Options that are not ours are ignored, as PettingZoo requires.
    """
    if not isinstance(options, Mapping):
        raise InputError(f"options must be a dict, not {brief(options)}.")
    if options.get("first") is not None:
        games["first"] = games["player"] = whole_number("first", options["first"], 0, rules.players - 1)
    rules.apply_script(games, options)
    if options.get("rolls") is None:
        return None
    rolls = [
        whole_number(f"Scripted roll {place}", face, 1, _MOST_SIDES)
        for place, face in enumerate(as_list("rolls", options["rolls"]), 1)
    ]
    games["scripted"] = len(rolls)
    return np.array(rolls, np.int64)
