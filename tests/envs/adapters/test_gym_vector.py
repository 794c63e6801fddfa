"""The native Gymnasium vector environment."""

from functools import partial

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import ballyhoo
from tests.envs.playing import SHUT_OUT, SHUT_OUT_SCRIPT, FirstLegal, Habitual, random_moves

COUNT = 4


def single(stream, game, options):
    """A lone environment that plays the games of that row of a batch."""
    env = ballyhoo.gym_env(game, **options)
    env.seat.batch.records["stream"] = stream
    return env


def assert_same_infos(ours, theirs, all_rows=False):
    assert ours.keys() == theirs.keys()
    for key in (key for key in ours if not key.startswith("_")):
        present = theirs[f"_{key}"]
        assert np.array_equal(ours[f"_{key}"], present | all_rows)
        if key == "final_info":
            assert_same_infos(ours[key], theirs[key])
        else:
            assert np.array_equal(np.stack(ours[key][present]), np.stack(theirs[key][present]))


def assert_same(ours, theirs, all_rows=False):
    for mine, other in zip(ours[:-1], theirs[:-1], strict=True):
        assert np.array_equal(mine, other)
    assert_same_infos(ours[-1], theirs[-1], all_rows)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("game", "options", "endings"),
    [
        (
            "circus-divas",
            {"opponent": FirstLegal, "start_money": 4, "target": 5, "max_rounds": 2},
            {"terminated", "truncated", "lone done"},
        ),
        ("step-right-up", {"opponent": Habitual, "players": 3, "rounds": 2}, {"terminated"}),
        ("step-right-up", {"players": 1}, {"terminated"}),
    ],
)
def test_it_matches_single_environments_step_by_step(game, options, endings, mode):
    native = ballyhoo.vector_env(game, COUNT, autoreset_mode=mode, on_illegal="raise", **options)
    stock = SyncVectorEnv([partial(single, row, game, options) for row in range(COUNT)], autoreset_mode=mode)
    assert native.metadata["autoreset_mode"] == mode
    assert (native.observation_space, native.action_space) == (stock.observation_space, stock.action_space)
    assert_same(native.reset(seed=5), stock.reset(seed=[5] * COUNT))
    rng, met, done = np.random.default_rng(0), set(), np.zeros(COUNT, bool)
    for _ in range(60):
        masks = native.action_masks()
        actions = random_moves(masks, rng)
        result = native.step(actions)
        assert_same(result, stock.step(actions))
        assert native.observation_space.contains(result[0])
        events = {"terminated": result[2], "truncated": result[3], "lone done": (masks.sum(axis=1) == 1) & ~done}
        met |= {name for name, rows in events.items() if rows.any()}
        done = result[2] | result[3]
        if mode == AutoresetMode.DISABLED and done.any():
            # After a partial reset ours still has every row's info, so that no game is left without a mask.
            ours, theirs = (envs.reset(options={"reset_mask": done}) for envs in (native, stock))
            assert_same(ours, theirs, all_rows=True)
    assert met == endings


def test_by_default_the_step_after_a_lone_done_resets():
    envs = ballyhoo.vector_env(num_envs=2, **SHUT_OUT)
    envs.reset(seed=0, options=SHUT_OUT_SCRIPT)
    done = [envs.action_names.index("done")] * 2
    assert [array.tolist() for array in envs.step(done)[1:3]] == [[-1, -1], [True, True]]
    assert [array.tolist() for array in envs.step(done)[1:3]] == [[0, 0], [False, False]]


def test_bad_arguments_are_refused():
    with pytest.raises(ballyhoo.InputError, match="Did you mean 'SameStep'"):
        ballyhoo.vector_env("circus-divas", 2, autoreset_mode="same")
    envs = ballyhoo.vector_env("circus-divas", 2, opponent="random")
    with pytest.raises(ballyhoo.InputError, match="one entry for each of the 2"):
        envs.reset(options={"reset_mask": np.ones(3, bool)})
    with pytest.raises(ballyhoo.InputError, match="Expected 2 actions"):
        envs.step([0])


def test_a_change_to_a_baseline_in_play_takes_effect():
    opponent = ballyhoo.agent("cautious", "circus-divas")
    envs = ballyhoo.vector_env("circus-divas", 20, opponent=opponent)
    troupes = []
    for opponent.most in 2, 0:
        envs.reset(seed=0, options={"first": 1})
        troupes.append(envs.seat.batch.records["troupe"][:, 1].sum(axis=1).max())
    assert troupes == [2, 0]
