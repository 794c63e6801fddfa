"""Every public member of our Gymnasium environments, beside a stock `Env` and beside `SyncVectorEnv`."""

from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

import ballyhoo
from tests.envs.adapters.twins import TABLES, Row, assert_accounted_for, drive, plain, raised, some_seed
from tests.envs.adapters.twins import public_members as members
from tests.envs.playing import random_moves

COUNT = 3


def stock_env():
    return gymnasium.make("CartPole-v1").unwrapped


def stock_vector():
    return gymnasium.make_vec("CartPole-v1", COUNT, "vector_entry_point")


def opening(env, **seed):
    """What a reset shows. For all of these environments, two different deals all but never look the same."""
    return plain(env.reset(**seed)[0])


def seeded_twice(env, rng):
    seed = some_seed(rng)
    first, again = ([opening(env, seed=seed), opening(env)] for _ in range(2))
    return first == again, first[0] == first[1], env.np_random_seed


def assigned_twice(env, rng):
    def openings(seed):
        env.np_random = generator = np.random.default_rng(seed)
        return [opening(env), opening(env), env.np_random is generator]

    seed = some_seed(rng)
    first, again, other = openings(seed), openings(seed), openings(seed + 1)
    return first == again, first == other, first[0] == first[1], first[2], env.np_random_seed


def rewound(env, rng):
    env.np_random = np.random.default_rng(some_seed(rng))
    state, first = env.np_random.bit_generator.state, opening(env)
    env.np_random.bit_generator.state = state
    return opening(env) == first


def drawn_after_a_seed(env, rng):
    seed = some_seed(rng)
    first, again = ((opening(env, seed=seed), env.np_random.random()) for _ in range(2))
    return first == again


def stepped(env, rng):
    observation, info = env.reset(seed=some_seed(rng))
    action = env.action_space.sample(info.get("action_mask"))
    after, reward, *ends, info = env.step(action)
    inside = [it in env.observation_space for it in (observation, after)]
    return inside, action in env.action_space, type(reward), [type(it) for it in ends], type(info)


def noted(env, rng):
    name = f"note_{rng.integers(3)}"
    was_set = env.set_wrapper_attr(name, some_seed(rng), force=bool(rng.integers(2)))
    has_it = env.has_wrapper_attr(name)
    return was_set, has_it, env.get_wrapper_attr(name) if has_it else raised(lambda: env.get_wrapper_attr(name))


SEEDING = {
    "reset np_random_seed": seeded_twice,
    "np_random np_random_seed": assigned_twice,
    "np_random reset": rewound,
    "np_random": drawn_after_a_seed,
}
SINGLE_CALLS = SEEDING | {
    "step action_space observation_space": stepped,
    "set_wrapper_attr has_wrapper_attr get_wrapper_attr": noted,
    "metadata render_mode": lambda env, _: ("rgb_array" in env.metadata["render_modes"], env.render_mode),
    "spec": lambda env, _: (
        opening(gymnasium.make(EnvSpec.from_json(env.spec.to_json())), seed=1) == opening(env, seed=1)
    ),
    "unwrapped": lambda env, _: env.unwrapped is env,
    "close": lambda env, _: (env.close(), env.close()),
}
SINGLE_EXCUSED = {"render": "The stock environments draw with pygame. The vector's calls and render_test draw ours."}


@pytest.mark.parametrize("observation", ["vector", "text"])
@pytest.mark.parametrize("seed", range(2))
def test_a_single_environment_does_what_a_stock_one_does(observation, seed):
    ours = ballyhoo.gym_env("step-right-up", opponent="random", observation=observation)
    drive(ours, stock_env(), SINGLE_CALLS, seed, rounds=3)


def test_the_vector_is_seeded_as_a_stock_native_one_is():
    drive(ballyhoo.vector_env("step-right-up", COUNT, opponent="random"), stock_vector(), SEEDING, seed=0)


@pytest.mark.parametrize("make", [stock_env, stock_vector, ballyhoo.gym_env, ballyhoo.vector_env])
def test_the_seed_that_an_unseeded_environment_reports_deals_its_games_again(make):
    env = make() if make in (stock_env, stock_vector) else make("step-right-up")
    games = [opening(env), opening(env)]
    assert [opening(env, seed=env.np_random_seed), opening(env)] == games


def test_a_list_of_seeds_seeds_the_generator_too():
    envs = ballyhoo.vector_env("circus-divas", 2)
    first, again = ((opening(envs, seed=[1, 2]), envs.np_random.random()) for _ in range(2))
    assert first == again


def played(envs, rng):
    steps = []
    for _ in range(rng.integers(1, 20)):
        steps.append(envs.step(random_moves(np.array(envs.call("action_masks")), rng)))
        done = steps[-1][2] | steps[-1][3]
        if envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED and done.any():
            steps.append(partly_reset(envs, done))
    return steps


def partly_reset(envs, rows, seed=None):
    """Ours gives the other games' infos too, so that none is left without a mask."""
    observations, info = envs.reset(seed=seed, options={"reset_mask": rows.copy()})
    return observations, {key: values[rows] for key, values in info.items()}


def one_reset(envs, rng):
    return partly_reset(envs, np.arange(COUNT) == rng.integers(COUNT), rng.choice([None, some_seed(rng)]))


def shared(envs, rng):
    envs.set_attr("note", rng.choice([some_seed, lambda _: [7] * COUNT])(rng))
    before = envs.get_attr("note")
    return before, envs.call("set_wrapper_attr", "note", [1, 2]), envs.call("get_wrapper_attr", "note")


def attributes(*names):
    return {" ".join(names): lambda envs, _: [getattr(envs, name) for name in names]}


VECTOR_CALLS = {
    "step": played,
    "step call": played,
    "reset": lambda envs, rng: envs.reset(seed=rng.choice([None, some_seed(rng)]), options={"first": 1}),
    "reset num_envs": one_reset,
    "render": lambda envs, _: (envs.render(), envs.call("render")),
    "set_attr get_attr": shared,
    "set_attr": lambda envs, rng: envs.set_attr("opponent", rng.choice([it["opponent"] for it in TABLES.values()])),
    "set_attr num_envs": lambda envs, _: [
        raised(partial(envs.set_attr, *it)) for it in [("note", [1]), ("rules", None)]
    ],
    "get_attr": lambda envs, _: [envs.get_attr(it) for it in ("rules", "action_space", "observation_space")],
    "call": lambda envs, _: (envs.call("has_wrapper_attr", "nothing"), raised(lambda: envs.call("nothing"))),
    "unwrapped": lambda envs, _: envs.unwrapped is envs,
    **attributes("observation_space", "action_space", "single_observation_space", "single_action_space"),
    **attributes("metadata", "render_mode", "autoreset_mode", "closed"),
}
CLOSING = {"close close_extras closed": lambda envs, _: (envs.close(), envs.closed)}
VECTOR_EXCUSED = {
    "spec": "SyncVectorEnv has none. test_a_spec_makes_the_same_environment_again checks ours.",
    "envs": "There are no inner environments.",
    "env_fns": "There are no inner environments.",
    "copy": "It is an argument of SyncVectorEnv alone. Ours always returns new arrays, which `drive` checks.",
    "observation_mode": "It is an argument of SyncVectorEnv alone. All our games have one space.",
}


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("table", "render_mode"), [("short divas", "ansi"), ("three barkers", None)])
def test_the_vector_does_what_the_synchronous_one_does(table, render_mode, mode):
    arguments = TABLES[table] | {"render_mode": render_mode, "on_illegal": "raise"}
    ours = ballyhoo.vector_env(num_envs=COUNT, autoreset_mode=mode, **arguments)
    theirs = SyncVectorEnv([partial(Row, row, **arguments) for row in range(COUNT)], autoreset_mode=mode)
    assert plain(ours.reset(seed=5)) == plain(theirs.reset(seed=5))
    drive(ours, theirs, VECTOR_CALLS, seed=0)
    drive(ours, theirs, CLOSING, seed=0, rounds=2)


def test_every_public_member_is_exercised_or_excused():
    assert_accounted_for(members(gymnasium.Env, gymnasium.Env()), SINGLE_CALLS, SINGLE_EXCUSED)
    of_vectors = members(VectorEnv, VectorEnv()) | members(SyncVectorEnv, SyncVectorEnv([stock_env]))
    assert_accounted_for(of_vectors, VECTOR_CALLS | CLOSING | SEEDING, VECTOR_EXCUSED)
