"""The adapters beside the libraries' own environments."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

import ballyhoo
from tests.envs.adapters.twins import plain

IDS = ["ballyhoo/CircusDivas-v0", "ballyhoo/StepRightUp-v0"]


def both(name, mode=AutoresetMode.NEXT_STEP, **options):
    native = gymnasium.make_vec(name, 3, autoreset_mode=mode, **options)
    return native, gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **options)


@pytest.mark.parametrize("name", IDS)
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("opponent", "limit"), [("random", None), ("heuristic", 7)])
def test_with_a_seed_for_each_game_the_native_vector_is_the_synchronous_one(name, mode, opponent, limit):
    native, sync = both(name, mode, opponent=opponent, max_episode_steps=limit)
    assert plain(native.reset(seed=[4, 9, 4])) == plain(sync.reset(seed=[4, 9, 4]))
    agent, ended = ballyhoo.agent("random", sync, seed=0), 0
    for step in range(150):
        masks = np.array(sync.call("action_masks"))
        assert plain(native.call("action_masks")) == plain(masks)
        ours, theirs = (envs.step(actions) for actions in [agent.act_batch(None, masks)] for envs in (native, sync))
        assert plain(ours) == plain(theirs)
        ended += (done := ours[2] | ours[3]).sum()
        again = (done & (mode == AutoresetMode.DISABLED)) | [False, step == 40, False]
        if again.any():
            seeds = [None, step, None]
            ours, theirs = (envs.reset(seed=seeds, options={"reset_mask": again}) for envs in (native, sync))
            assert plain(ours[0]) == plain(theirs[0])
    assert ended


@pytest.mark.parametrize("name", IDS)
def test_a_seeded_reset_of_one_game_leaves_the_others_alone(name):
    def second_game(meddle):
        envs = gymnasium.make_vec(name, 2, opponent="random")
        envs.reset(seed=0)
        if meddle:
            envs.reset(seed=5, options={"reset_mask": np.array([True, False])})
        return [envs.step(envs.action_masks().argmax(axis=1))[0][1].tolist() for _ in range(200)]

    assert second_game(meddle=True) == second_game(meddle=False)


def test_so_it_does_in_a_batch_and_one_seed_then_brings_back_its_own_games():
    def second_game(games):
        return [games.step(games.masks.argmax(axis=1))[0][1].tolist() for _ in range(100)]

    meddled, expected = ballyhoo.batch("step-right-up", 2, seed=0), second_game(ballyhoo.batch("step-right-up", 2, 0))
    meddled.reset(5, rows=[0])
    assert second_game(meddled) == expected
    meddled.reset([1, 2])
    meddled.reset(0)
    assert second_game(meddled) == expected


def test_human_mode_prints_what_the_synchronous_vector_does(capsys):
    def printed(envs):
        envs.step(envs.reset(seed=[1, 2, 3])[1]["action_mask"].argmax(axis=1))
        return capsys.readouterr().out

    ours, theirs = map(printed, both(IDS[0], render_mode="human"))
    assert ours == theirs != ""


@pytest.mark.parametrize(
    ("misuse", "kind"),
    [
        (lambda envs: envs.step(np.zeros(3, int)), gymnasium.error.ResetNeeded),
        (lambda envs: envs.reset(seed=[1, 2]), ValueError),
        (lambda envs: envs.reset(options={"reset_mask": np.ones(2, bool)}), (ValueError, AssertionError)),
        (lambda envs: (envs.reset(), envs.step(np.zeros(2, int))), ValueError),
        (lambda envs: (envs.reset(), envs.step(np.full(3, 99))), AssertionError),
    ],
)
@pytest.mark.filterwarnings("ignore::ballyhoo.IllegalMoveWarning")
def test_misuse_raises_the_same_kind(misuse, kind):
    native, sync = both(IDS[0])
    with pytest.raises(kind):
        misuse(native)
    with pytest.raises((kind, AssertionError) if isinstance(kind, type) else kind):
        misuse(sync)


@pytest.mark.parametrize(
    "misuse", ["step(0)", "observe('player_0')", "render()", "state()", "agent_iter()", "last()", "rewards"]
)
def test_before_a_reset_the_aec_environment_says_what_pettingzoos_do(misuse):
    with pytest.raises((AssertionError, AttributeError)) as theirs:
        eval(f"env.{misuse}", {"env": OrderEnforcingWrapper(ballyhoo.env("circus-divas"))})
    with pytest.raises(theirs.type) as ours:
        eval(f"env.{misuse}", {"env": ballyhoo.env("circus-divas")})
    assert str(theirs.value).rstrip(".()") in str(ours.value)


def test_a_spec_makes_the_same_environment_again():
    options = {"preset": "boomtown", "players": 3, "opponent": "greedy"}
    single, vector = ballyhoo.gym_env("step-right-up", **options), ballyhoo.vector_env("step-right-up", 2, **options)
    for made, again in (single, gymnasium.make(single.spec)), (vector, gymnasium.make_vec(vector.spec)):
        assert (again.unwrapped.rules, plain(again.reset(seed=1)[0])) == (made.rules, plain(made.reset(seed=1)[0]))


@pytest.mark.parametrize(("rows", "actions"), [([10**9], [0]), ([-1], [0]), ([0], [10**9]), ([0, 1], [0])])
def test_advance_refuses_what_would_crash_it(rows, actions):
    with pytest.raises(ballyhoo.InputError):
        ballyhoo.batch("circus-divas", 2).advance(np.array(rows), np.array(actions))
