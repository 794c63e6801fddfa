"""The speed of the paths that users take: Gymnasium, vector environments, matches, learned agents and planners."""

import gymnasium
import numpy as np
from threadpoolctl import threadpool_limits

import ballyhoo
from ballyhoo.envs.catalog import gym_id
from benchmarks import peers
from benchmarks.pages import GAMES
from benchmarks.release import random_play
from benchmarks.timing import REPEATS, Comparison, one_core, race

BATCH, MATCH, COPIES = 4096, 12_000, 500


def vector(game):
    envs = gymnasium.make_vec(gym_id(game, 0), BATCH, opponent="heuristic")
    agent, (observations, infos) = ballyhoo.agent("random", envs, seed=0), envs.reset(seed=0)

    def work():
        nonlocal observations, infos
        observations, *_, infos = envs.step(agent.act_batch(observations, infos["action_mask"]))
        return BATCH

    return work


def sb3(game):
    envs = ballyhoo.sb3_env(game, BATCH, seed=0)
    agent, observations = ballyhoo.agent("random", envs, seed=0), envs.reset()

    def work():
        nonlocal observations
        observations = envs.step(agent.act_batch(observations, envs.action_masks()))[0]
        return BATCH

    return work


def match(game):
    """The decisions are counted in the same match, by agents that wrap the two."""
    decisions = []

    def counted(name):
        class Counted(ballyhoo.Agent):
            def __init__(self, rules, seed):
                super().__init__(rules, seed)
                self.inner = ballyhoo.agent(name, rules, seed)

            def act_batch(self, observations, masks):
                decisions.append(len(masks))
                return self.inner.act_batch(observations, masks)

        return Counted

    ballyhoo.evaluate(game, counted("heuristic"), [counted("random")], games=MATCH)
    return lambda: ballyhoo.evaluate(game, "heuristic", ["random"], games=MATCH) and sum(decisions)


def midgame(game, games):
    batch = ballyhoo.batch(game, games, seed=0, specialise=False)
    agent = ballyhoo.agent("heuristic", batch)
    for _ in range(50):
        batch.step(agent.act_batch(batch.observations, batch.masks))
    return batch.observations.copy(), batch.masks.copy()


def learned(game):
    """An agent's moves, and its matrix products alone."""
    agent, (observations, masks) = ballyhoo.agent("pretrained", game), midgame(game, BATCH)

    def products():
        values = observations
        for weight, _ in agent.policy.layers:
            values = values @ weight.T
        return BATCH

    return lambda: len(agent.act_batch(observations, masks)), products


def imagining(game):
    agent, (observations, _) = ballyhoo.agent("random", game, seed=0), midgame(game, 1)
    return lambda: agent.imagine(observations, COPIES).num_games


def stepping(game):
    """Steps of that many games, without the choosing of their moves."""
    batch, moves = ballyhoo.batch(game, COPIES, seed=0), []
    agent, start = ballyhoo.agent("random", batch, seed=0), batch.records.copy()
    for _ in range(200):
        moves.append(agent.act_batch(batch.observations, batch.masks))
        batch.step(moves[-1])

    def work():
        batch.put(np.arange(COPIES), start)
        for actions in moves:
            batch.step(actions)
        return COPIES * len(moves)

    return work


def users_paths(repeats=REPEATS):
    for game in GAMES:
        acting, products = learned(game)
        raw, zoo, blackjack = f"batch of {BATCH:,}", "PettingZoo `tictactoe`", "Gymnasium `Blackjack-v1`"
        peer_work = {
            raw: random_play(game, BATCH),
            zoo: peers.tictactoe(),
            blackjack: peers.gym_loop(gymnasium.make("Blackjack-v1")),
            "its matrix products": products,
            f"a step of {COPIES} games": stepping(game),
        }
        rows = [
            ("`gymnasium.make`", peers.gym_loop(gymnasium.make(gym_id(game, 0))), blackjack),
            (f"`make_vec` of {BATCH:,}", vector(game), raw),
            (f"`sb3_env` of {BATCH:,}", sb3(game), raw),
            ("`eval heuristic --vs random`", match(game), raw),
            ("`pretrained`, `act_batch`", acting, "its matrix products"),
            ("AEC loop", peers.aec_loop(ballyhoo.env(game)), zoo),
            (f"`imagine`, {COPIES} games", imagining(game), f"a step of {COPIES} games"),
        ]
        with one_core(), threadpool_limits(1):
            rates = race(peer_work | {what: work for what, work, _ in rows}, repeats)
        yield from (Comparison(f"{game}, {what}", peer, rates[what], rates[peer]) for what, _, peer in rows)
