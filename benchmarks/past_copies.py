"""Does playing past copies of itself help the learner? python -m benchmarks.past_copies"""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context

import numpy as np
import torch
from stable_baselines3.common.callbacks import BaseCallback
from threadpoolctl import threadpool_limits

import ballyhoo
from ballyhoo.configs.settings import layers_of, resolve
from ballyhoo.core.threads import cores
from ballyhoo.envs.adapters.spaces import best_legal
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.evaluation.stats.tally import across
from ballyhoo.training.arena import SelfPlay
from ballyhoo.training.ppo import TurnPPO
from benchmarks.pages import publish, table

RECIPES = (("circus-divas", "quick"), ("circus-divas", "big-top"), ("step-right-up", "quick"))
SEEDS = range(5)
GAMES = 200_000
# The share of the games in which a copy plays. Each pool is how many of the latest rollouts a copy may come from.
SHARE = 0.5
POOLS = {"any earlier rollout": 10**9, "the last 10 rollouts": 10}


class WithPastCopies(SelfPlay):
    """In SHARE of the games the learner is only player 0, and a copy, drawn afresh for each rollout, is the others."""

    def __init__(self, rules, num_games, seed, pool):
        super().__init__(rules, num_games, seed)
        self._pool, self._copies = pool, []
        self._rows = np.arange(round(SHARE * num_games))
        self._dice = np.random.default_rng(derive_seed(seed, "copies"))

    def meet_a_copy(self, latest):
        self._copies = [*self._copies, latest][-self._pool :]
        self._copy = self._copies[self._dice.integers(len(self._copies))]
        self._let_the_copy_move(self.batch.rewards.copy(), self.batch.done)

    def step_wait(self):
        observations, rewards, done, infos = super().step_wait()
        return observations, *self._let_the_copy_move(rewards.copy(), done), infos

    def _let_the_copy_move(self, rewards, done):
        batch, rows = self.batch, self._rows
        while len(rows := rows[batch.players[rows] != 0]):
            logits = self._copy.logits(batch.observations[rows])
            # Gumbel noise makes the best legal action a draw from the copy's policy.
            batch.step(best_legal(logits + self._dice.gumbel(size=logits.shape), batch.masks[rows]), rows)
            rewards[rows] += batch.rewards[rows]
            done[rows] |= batch.done[rows]
        return rewards, done


class Copier(BaseCallback):
    def _on_rollout_start(self):
        arena = self.training_env
        arena.meet_a_copy(ballyhoo.Policy(arena.rules, self.model.policy.export()))

    def _on_step(self):
        return True


def train(game, preset, pool, seed):
    rules, recipe = resolve(game, layers_of(game, preset))
    arena = SelfPlay(rules, recipe.num_games, seed)
    if pool:
        arena = WithPastCopies(rules, recipe.num_games, seed, POOLS[pool])
    torch.set_num_threads(1)
    with threadpool_limits(1):
        model = TurnPPO(arena, recipe, seed).learn(recipe.total_steps, Copier() if pool else None, log_interval=None)
    return ballyhoo.Policy(rules, model.policy.export())


def score(agent, opponent, seed):
    return ballyhoo.evaluate(agent.rules, agent, [opponent], games=GAMES, seed=seed).results[0].score.mean


def row(policies, game, preset, pool):
    pairs = [(policies[game, preset, pool, seed], policies[game, preset, None, seed], seed) for seed in SEEDS]
    direct = across([score(pooled, plain, seed) for pooled, plain, seed in pairs])
    gain = across([score(pooled, "heuristic", seed) - score(plain, "heuristic", seed) for pooled, plain, seed in pairs])
    verdict = ("they do harm", "within noise", "they help")[direct.side_of(0.5) + 1]
    return [f"`{game} {preset}`", pool, direct.text(4), gain.text(4), verdict]


if __name__ == "__main__":
    runs = [(*recipe, pool, seed) for recipe, pool, seed in product(RECIPES, (None, *POOLS), SEEDS)]
    with ProcessPoolExecutor(cores(), get_context("spawn")) as workers:
        policies = dict(zip(runs, workers.map(train, *zip(*runs, strict=True)), strict=True))
    publish(
        "past-copies",
        "Past copies as opponents",
        "python -m benchmarks.past_copies",
        f"Each recipe is trained by plain self-play, and again with a past copy of the learner as the opponent in "
        f"{SHARE:.0%} of the games. Both learn from the same number of decisions, so the copies' moves are extra work. "
        f"The two policies of each seed, 0 to {SEEDS[-1]}, then play {GAMES:,} games against each other, and as many "
        "against `heuristic`. Intervals are 95% t intervals across the seeds, and the verdict is that of the first.",
        table(
            ["Recipe", "Copies from", "Score against plain self-play", "Gain against `heuristic`", "Verdict"],
            [row(policies, *recipe, pool) for recipe, pool in product(RECIPES, POOLS)],
        ),
    )
