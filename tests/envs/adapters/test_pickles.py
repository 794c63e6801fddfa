"""Whatever is pickled in mid-game goes on the same in a new process, which has registered and counted nothing."""

import itertools
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import ballyhoo
from ballyhoo.envs.adapters.opponents import actors
from tests.envs.adapters.twins import plain

GAME = "step-right-up"
PROGRAM = "import pickle, sys; pickle.dump([call() for call in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)"


class Counting(ballyhoo.Agent):
    """Its move depends on how many it has made under that id."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.made = {}

    def act_in_games(self, observations, masks, ids):
        moves = []
        for mask, seat in zip(masks, ids.tolist(), strict=True):
            self.made[seat] = self.made.get(seat, 0) + 1
            moves.append(np.flatnonzero(mask)[self.made[seat] % mask.sum()])
        return np.array(moves)


def in_aec(env):
    seen = env.last()[0]
    env.step(None if env.terminations[env.agent_selection] else seen["action_mask"].argmax())
    return seen


def in_parallel(env):
    return env.step({agent: env.aec_env.observe(agent)["action_mask"].argmax() for agent in env.agents})


def in_single(env):
    return env.step(env.unwrapped.action_masks().argmax()), env.np_random.random()


def in_text(env):
    return env.step(f"[{env.action_names[env.action_masks().argmax()]}]")


def in_vector(envs):
    return envs.step(envs.action_masks().argmax(axis=1))[:3]


def in_batch(games):
    return games.step(games.masks.argmax(axis=1))


def by_agent(agent):
    games = ballyhoo.batch(agent.rules, 8, seed=0)
    return agent.act_batch(games.observations, games.masks)


def in_open_spiel(state):
    state.apply_action(state.legal_actions()[0])
    return str(state), state.history(), state.information_state_string(0), str(state.get_game())


def by_bot(state_and_bot):
    state, bot = state_and_bot
    state.apply_action(state.legal_actions()[0] if state.is_chance_node() else bot.step(state))
    return state.history()


def moves(move, thing, count):
    return [plain(move(thing)) for _ in range(count)]


def assert_same_in_a_new_process(cases):
    """Each case is a function that makes a move, what it makes it in, and how many to make before and after."""
    calls = [partial(moves, *case) for case in cases]
    for call in calls:
        call()
    there = subprocess.run(
        [sys.executable, "-c", PROGRAM], input=pickle.dumps(calls), capture_output=True, cwd=Path(__file__).parents[3]
    )
    assert there.returncode == 0, there.stderr.decode()
    assert pickle.loads(there.stdout) == [call() for call in calls]


def started(env):
    env.reset()
    return env


def test_environments_and_agents():
    assert_same_in_a_new_process(
        [
            (in_aec, started(ballyhoo.env(GAME, players=3)), 4),
            (in_parallel, started(ballyhoo.parallel_env(GAME)), 4),
            (in_single, started(gymnasium.make("ballyhoo/StepRightUp-v0", opponent=["random", "pretrained"])), 4),
            (in_text, started(ballyhoo.gym_env(GAME, observation="text")), 4),
            (in_vector, started(ballyhoo.vector_env(GAME, 3, opponent="random")), 40),
            (in_vector, started(ballyhoo.sb3_env(GAME, 3, opponent="greedy")), 40),
            (in_vector, started(ballyhoo.multi_seat_env(GAME, 3)), 40),
            (in_batch, ballyhoo.batch(GAME, 3, threads=2), 40),
            *((by_agent, ballyhoo.agent(name, GAME), 2) for name in ("random", "heuristic", "pretrained+sample")),
        ]
    )


def test_an_opponent_with_a_memory_is_given_no_id_twice(monkeypatch):
    def begin_a_process():
        monkeypatch.setattr(actors, "_BLOCKS", itertools.count(1))

    begin_a_process()
    envs = ballyhoo.vector_env(GAME, 8, opponent=Counting)
    envs.reset(seed=0)
    moves(in_vector, envs, 30)
    saved, expected = pickle.dumps(envs), moves(in_vector, envs, 90)
    begin_a_process()
    assert moves(in_vector, pickle.loads(saved), 90) == expected


@pytest.mark.integration
def test_open_spiel_states_and_bots():
    game = ballyhoo.open_spiel_game(GAME, players=3, hire_prices=[1, 2, 4])
    undealt = ballyhoo.open_spiel_game("circus-divas", target=30).new_initial_state()
    bots = [(by_bot, (game.new_initial_state(), game.bot(agent, seed=0)), 30) for agent in ("random", Counting)]
    assert_same_in_a_new_process([(in_open_spiel, game.new_initial_state(), 30), (in_open_spiel, undealt, 1), *bots])
