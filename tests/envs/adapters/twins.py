"""Drive one of our environments beside a library's own, through the same seeded random calls.

A *call* is a function of an environment and a generator. Both environments get equal generators, and must give equal
results. A table of calls is keyed by the public members that each exercises, with spaces between.
"""

import copy
import inspect

import gymnasium
import numpy as np

import ballyhoo
from tests.envs.playing import FirstLegal, Habitual

# Between them they have wins, truncations, games that end before the first move, and three players.
TABLES = {
    "short divas": {"game": "circus-divas", "opponent": FirstLegal, "start_money": 4, "target": 5, "max_rounds": 2},
    "three barkers": {"game": "step-right-up", "opponent": Habitual, "players": 3, "rounds": 2},
}


class Row(gymnasium.Wrapper):
    """A single environment that plays the games of one row of a batch.

    The libraries add the row to a seed. A batch keeps the one seed, and gives each row a stream of its own.
    """

    def __init__(self, row, **arguments):
        super().__init__(ballyhoo.gym_env(**arguments))
        self.row = self.env.seat.batch.records["stream"] = row

    def reset(self, *, seed=None, options=None):
        return self.env.reset(seed=None if seed is None else seed - self.row, options=options)


def plain(value):
    """As lists and numbers, and without the entries of a vector's info that its masks hide."""
    if isinstance(value, dict):
        return {key: plain(_shown(value, key)) for key in value}
    if isinstance(value, np.ndarray):
        return plain(list(value)) if value.dtype == object else value.tolist()
    return [plain(it) for it in value] if isinstance(value, tuple | list) else value


def _shown(info, key):
    is_masked = f"_{key}" in info and not isinstance(info[key], dict)
    return info[key][info[f"_{key}"]] if is_masked else info[key]


def some_seed(rng):
    return int(rng.integers(1000))


def raised(misuse):
    """Which of Python's own kinds of error it raises."""
    try:
        misuse()
    except Exception as error:
        return next(kind for kind in (AttributeError, IndexError, ValueError, Exception) if isinstance(error, kind))
    raise AssertionError("It raised nothing.")


def drive(ours, theirs, calls, seed, rounds=6):
    """Make every call in each round, in a random order. No later call may change what an earlier one returned."""
    rng, kept = np.random.default_rng(seed), []
    for _ in range(rounds):
        for name in rng.permutation(list(calls)):
            draws = rng.integers(2**32)
            mine, expected = (calls[name](env, np.random.default_rng(draws)) for env in (ours, theirs))
            assert plain(mine) == plain(expected), f"{name}, after {[it[0] for it in kept[-5:]]}"
            kept.append((name, mine, copy.deepcopy(plain(mine))))
    for name, result, as_returned in kept:
        assert plain(result) == as_returned, f"{name} was overwritten"


def public_members(kind, instance):
    """What a library's class defines or declares, and what its own instance adds."""
    declared = [name for base in kind.__mro__ for name in inspect.get_annotations(base)]
    return {name for name in (*dir(kind), *declared, *vars(instance)) if not name.startswith("_")}


def assert_accounted_for(members, calls, excused):
    exercised = {name for names in calls for name in names.split()}
    assert members - exercised - excused.keys() == set(), "These are neither exercised nor excused."
    assert excused.keys() & exercised == set(), "These need no excuse."
