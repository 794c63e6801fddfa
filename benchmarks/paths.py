"""The speed of the environments, beside other libraries'."""

import gymnasium
import numpy as np
from threadpoolctl import threadpool_limits

import ballyhoo
from benchmarks import peers
from benchmarks.pages import GAMES
from benchmarks.release import BATCH, GYM_IDS, random_play, vector
from benchmarks.timing import Comparison, one_core, race


def sb3(game):
    envs = ballyhoo.sb3_env(game, BATCH, seed=0)
    agent, observations = ballyhoo.agent("random", envs, seed=0), envs.reset()

    def work():
        nonlocal observations
        observations = envs.step(agent.act_batch(observations, envs.action_masks()))[0]
        return BATCH

    return work


def against_peers():
    raw, kuhn = f"batch of {BATCH:,}", "Pgx `kuhn_poker`"
    zoo, blackjack = "PettingZoo `tictactoe`", "Gymnasium `Blackjack-v1`"
    with one_core(), threadpool_limits(1):
        peer_work = {zoo: peers.tictactoe(), blackjack: peers.gym_loop(gymnasium.make("Blackjack-v1"))}
        peer_work |= {scan: peers.pgx_game("kuhn_poker", BATCH, scan) for scan in (1, 32)}
        for game in GAMES:
            rows = [
                ("AEC loop", peers.aec_loop(ballyhoo.env(game)), zoo),
                ("`gymnasium.make`", peers.gym_loop(gymnasium.make(GYM_IDS[game])), blackjack),
                (f"`sb3_env` of {BATCH:,}", sb3(game), raw),
                (f"`make_vec` of {BATCH:,}", vector(game), raw),
                (raw, random_play(game, BATCH), kuhn),
            ]
            rates = race(peer_work | {what: work for what, work, _ in rows})
            rates[kuhn] = max(rates[1], rates[32], key=np.median)
            yield from (Comparison(f"{game}, {what}", peer, rates[what], rates[peer]) for what, _, peer in rows)
