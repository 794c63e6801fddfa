"""Every public member of our `VecEnv`s, beside Stable-Baselines3's `DummyVecEnv`."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

import ballyhoo
from tests.envs.adapters.twins import TABLES, Row, assert_accounted_for, drive, plain, public_members, raised, some_seed
from tests.envs.playing import random_moves

COUNT = 3


def twins(**arguments):
    ours = ballyhoo.sb3_env(num_envs=COUNT, **arguments)
    theirs = DummyVecEnv([lambda row=row: Monitor(Row(row, **arguments)) for row in range(COUNT)])
    for envs in (ours, theirs):
        envs.seed(5)
    return ours, theirs


def some_indices(rng):
    return [None, 1, -1, [2, 0], range(2)][rng.integers(5)]


def played(envs, rng):
    steps = []
    for _ in range(rng.integers(1, 20)):
        actions = random_moves(np.array(envs.env_method("action_masks")), rng)
        step = envs.step(actions) if rng.integers(2) else (envs.step_async(actions), envs.step_wait())[1]
        for info in step[3]:
            info.get("episode", {}).pop("t", None)  # It is the time on the clock.
            info.pop("action_mask", None)  # For speed, ours has it only in `action_masks` and `reset_infos`.
        steps.append((step, list(envs.reset_infos)))
    return steps


def noted(envs, rng):
    envs.set_attr("note", some_seed(rng))
    return envs.get_attr("note", some_indices(rng))


def through_wrappers(envs, rng):
    opponent = rng.choice([table["opponent"] for table in TABLES.values()])
    calls = ("set_wrapper_attr", "opponent", opponent), ("get_wrapper_attr", "opponent"), ("has_wrapper_attr", "no")
    return [envs.env_method(*call) for call in calls]


SHARED_CALLS = {
    "set_attr get_attr": noted,
    "has_attr": lambda envs, _: [envs.has_attr(name) for name in ("action_masks", "rules", "spec", "nothing")],
    "get_attr": lambda envs, _: [raised(partial(envs.get_attr, *it)) for it in [("nothing",), ("rules", COUNT)]],
    "env_is_wrapped": lambda envs, rng: envs.env_is_wrapped(gymnasium.wrappers.TimeLimit, some_indices(rng)),
    "seed": lambda envs, rng: envs.seed(some_seed(rng)),
    "num_envs observation_space action_space": lambda it, _: (it.num_envs, it.observation_space, it.action_space),
    "unwrapped": lambda envs, _: envs.unwrapped is envs,
    "getattr_depth_check": lambda envs, _: [bool(envs.getattr_depth_check(it, True)) for it in ("step", "nothing")],
    "close": lambda envs, _: envs.close(),
}
CALLS = SHARED_CALLS | {
    "step step_async step_wait": played,
    "step reset_infos": played,
    "reset reset_infos": lambda envs, _: (envs.reset(), list(envs.reset_infos)),
    "set_options": lambda envs, rng: envs.set_options([None, {"first": 1}, [{"first": 0}] * COUNT][rng.integers(3)]),
    "env_method": lambda envs, rng: [
        envs.env_method(it, indices=some_indices(rng)) for it in ("action_masks", "render")
    ],
    "env_method get_attr": lambda envs, rng: [masks() for masks in envs.get_attr("action_masks", some_indices(rng))],
    "env_method set_attr": through_wrappers,
    "metadata render_mode": lambda envs, _: (envs.metadata, envs.render_mode, envs.get_attr("spec")[0].id),
}
DRAWING = {"render get_images": lambda envs, _: [hash(it.tobytes()) for it in (envs.render(), *envs.get_images())]}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("seed", range(2))
def test_one_seat_does_what_the_dummy_does(table, seed):
    ours, theirs = twins(**TABLES[table], render_mode="ansi", on_illegal="raise")
    assert plain(ours.reset()) == plain(theirs.reset())
    drive(ours, theirs, CALLS, seed)


def test_it_draws_what_the_dummy_draws():
    ours, theirs = twins(**TABLES["three barkers"], render_mode="rgb_array")
    assert plain(ours.reset()) == plain(theirs.reset())
    drive(ours, theirs, DRAWING, seed=0, rounds=1)


def test_it_prints_what_the_dummy_prints(capsys):
    def printed(envs):
        envs.reset()
        played(envs, np.random.default_rng(0))
        envs.render()
        return sorted(capsys.readouterr().out.splitlines())

    ours, theirs = map(printed, twins(**TABLES["short divas"], render_mode="human"))
    assert ours == theirs != []


def dealt(envs, rng):
    """Whether a seed deals the same games again, and whether a reset in mid-game abandons them."""
    seed = some_seed(rng)
    first, again = (plain((envs.seed(seed), envs.reset())) for _ in range(2))
    moved = plain(envs.step(np.argmax(envs.env_method("action_masks"), axis=1))[0])
    return first == again, plain(envs.reset()) in (moved, first[1])


def test_every_seat_does_too_as_far_as_it_can():
    """Its steps pay every player, so they are no single environment's. The learner's tests check them."""
    theirs = twins(game="step-right-up")[1]
    drive(ballyhoo.multi_seat_env("step-right-up", COUNT), theirs, SHARED_CALLS | {"reset": dealt}, seed=0)


def test_every_public_member_is_exercised_or_excused():
    class Bare(DummyVecEnv):
        """It has the attributes that `VecEnv` sets, without the dummy's own buffers."""

        def __init__(self):
            self.get_attr = lambda name: [None]
            VecEnv.__init__(self, 1, None, None)

    assert_accounted_for(public_members(VecEnv, Bare()), CALLS | DRAWING, excused={})
