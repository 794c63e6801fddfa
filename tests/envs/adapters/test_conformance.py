"""The checkers of PettingZoo, Gymnasium and Stable-Baselines3. Any warning but the one for a forfeit fails."""

from functools import partial

import gymnasium
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_sb3_env

import ballyhoo
from tests.envs.adapters.zoo_checkers import (
    api_test,
    parallel_api_test,
    parallel_seed_test,
    render_test,
    seed_test,
    state_test,
)
from tests.envs.tables import every_table

GYM_IDS = {"circus-divas": "ballyhoo:ballyhoo/CircusDivas-v0", "step-right-up": "ballyhoo:ballyhoo/StepRightUp-v0"}
ZOO_IDS = {"circus-divas": "ballyhoo/circus_divas-v0", "step-right-up": "ballyhoo/step_right_up-v0"}

ignores_masks = pytest.mark.filterwarnings("ignore::ballyhoo.IllegalMoveWarning")


def seeded(env):
    """Some checkers sample from spaces that they have not seeded."""
    for seed, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seed)
    env.reset(seed=0)
    return env


@every_table
def test_api(game, options):
    api_test(seeded(ballyhoo.env(game, **options)), num_cycles=100)


@every_table
def test_seed(game, options):
    seed_test(partial(ballyhoo.env, game, **options), num_cycles=50)


@every_table
def test_render(game, options):
    render_test(lambda **arguments: seeded(ballyhoo.env(game, **options, **arguments)))


@ignores_masks
@every_table
def test_state(game, options):
    state_test(seeded(ballyhoo.env(game, **options)), seeded(ballyhoo.parallel_env(game, **options)))


@every_table
def test_parallel_api(game, options):
    parallel_api_test(seeded(ballyhoo.parallel_env(game, **options)), num_cycles=100)


@ignores_masks
@every_table
def test_parallel_seed(game, options):
    parallel_seed_test(partial(ballyhoo.parallel_env, game, **options))


@ignores_masks
@every_table
def test_gymnasium_checker(game, options):
    env = gymnasium.make(GYM_IDS[game], **options).unwrapped
    env.action_space.seed(0)
    check_env(env)


@ignores_masks
@every_table
def test_sb3_checker(game, options):
    env = gymnasium.make(GYM_IDS[game], **options)
    env.action_space.seed(0)
    env.reset(seed=0)
    check_sb3_env(env, skip_render_check=False)


@pytest.mark.parametrize(
    ("game", "options"), [("circus-divas", {"dice_sets": 2}), ("step-right-up", {"players": 3, "preset": "boomtown"})]
)
def test_every_registered_id_takes_the_games_options(game, options):
    rules = ballyhoo.make_rules(game, **options)
    aec = pettingzoo.make("aec", ZOO_IDS[game], max_cycles=7, **options)
    parallel = pettingzoo.make("parallel", ZOO_IDS[game], **options)
    single = gymnasium.make(GYM_IDS[game], opponent="random", **options)
    vector = gymnasium.make_vec(GYM_IDS[game], num_envs=3, opponent="random", **options)
    for env in (aec, parallel, single, vector):
        assert env.unwrapped.rules == rules
        assert env.unwrapped.action_names == rules.action_names
        assert env.unwrapped.observation_names == rules.observation_names
    assert isinstance(aec, pettingzoo.AECEnv)
    assert aec.unwrapped.max_cycles == 7
    assert isinstance(parallel, pettingzoo.ParallelEnv)
    assert type(vector) is type(ballyhoo.vector_env(game, opponent="random"))
    assert vector.reset(seed=0)[0].shape == (3, len(rules.observation_names))
    single.reset(seed=0)
    assert single.get_wrapper_attr("action_masks")().any()
