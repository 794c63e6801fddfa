"""The learner's speed, a torch module in its place, its optimisers and its warm starts: python -m benchmarks.learner

The speeds come last, and need an idle machine. Runs and their figures are kept in runs/.
"""

import tempfile
from dataclasses import replace

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from threadpoolctl import threadpool_limits

import ballyhoo
from ballyhoo.agents.naming.builtin import builtin
from ballyhoo.agents.naming.pools import AgentPool
from ballyhoo.configs.settings import resolve
from ballyhoo.evaluation.stats.tally import across
from ballyhoo.training.arena import SelfPlay, Versus
from ballyhoo.training.ppo.algorithm import TurnPPO
from ballyhoo.training.ppo.pool_play import PoolPlay
from benchmarks.networks import Mlp
from benchmarks.pages import GAMES, publish, table
from benchmarks.strength import measure_all, measured, seconds, yardstick
from benchmarks.timing import HEADINGS, SLOW_REPEATS, Comparison, one_core, race
from benchmarks.training_runs import FOLDER, Experiment, in_processes, kept, train_all

POOL = 8
CHANGES = {
    "a plain torch module": ("--network", "benchmarks.networks:Mlp"),
    **{
        f"Adam at {rate}": ("--set", "train.optimizer=adam", "--set", f"train.learning_rate={rate}")
        for rate in (0.001, 0.003, 0.01)
    },
}
STOCK = [Experiment(game, "quick", 3) for game in GAMES]
WARM_STARTS = [("circus-divas", "default"), ("step-right-up", "default")]
WARM_STEPS, WARM_POINTS, WARM_GAMES = "5M", 12, 40_000


def changed(stock):
    return {name: replace(stock, more=(*stock.more, *more)) for name, more in CHANGES.items()}


def strength_rows(stock):
    base, name = [measured(stock, seed) for seed in range(stock.seeds)], yardstick(stock.runs[0].rules)[1]
    yield [f"`{stock.name}`: {name}", "none", f"{seconds(stock):.0f} s", across(base).text(4), ""]
    for change, experiment in changed(stock).items():
        values = [measured(experiment, seed) for seed in range(stock.seeds)]
        gain = across([value - before for value, before in zip(values, base, strict=True)])
        yield ["", change, f"{seconds(experiment):.0f} s", across(values).text(4), gain.text(4)]


class Curve(BaseCallback):
    """A sharper learning curve than a run's own."""

    def __init__(self, rules):
        super().__init__()
        self.rules, self.scores = rules, []

    def score(self):
        policy = self.model.policy.trained(self.rules, "")
        self.scores.append(ballyhoo.evaluate(self.rules, policy, ["heuristic"], games=WARM_GAMES).results[0].score.mean)

    def _on_rollout_start(self):
        if self.model.num_timesteps * WARM_POINTS >= len(self.scores) * self.model.recipe.total_steps:
            self.score()

    def _on_step(self):
        return True

    _on_training_end = score


def warm_row(game, preset):
    def work():
        curve, recipe = Curve(ballyhoo.make_rules(game, preset=preset)), {"eval_games": 0}
        with tempfile.TemporaryDirectory() as out:
            ballyhoo.train(
                game, out, preset=preset, init="pretrained", steps=WARM_STEPS, recipe=recipe, callbacks=curve
            )
        return curve.scores

    start, *rest = kept(FOLDER / f"warm-{game}-{preset}.json", work)
    return [f"`{game} {preset}`", f"{start:.4f}", f"{min(rest) - start:+.4f}", f"{rest[-1] - start:+.4f}"]


def one_rollout(model):
    return lambda: model.learn(steps := model.n_steps * model.n_envs, reset_num_timesteps=False) and steps


def speeds(game):
    rules, recipe = resolve(game, [])
    games, pretrained = recipe.num_games, builtin("pretrained", rules)
    pool = PoolPlay(rules, games, 0, AgentPool((pretrained,) * POOL, (1.0,) * POOL), None)
    module = TurnPPO(
        SelfPlay(rules, games, 0),
        recipe.model_copy(update={"slot_units": 0}),
        policy=type("Mlp", (Mlp,), {"layers": recipe.layers}),
    )
    # MaskablePPO cannot play itself, so it gets the cheapest opponent.
    shape = {"n_steps": recipe.rollout_steps, "batch_size": recipe.minibatch, "n_epochs": recipe.epochs}
    shape |= {"policy_kwargs": {"net_arch": list(recipe.layers)}}
    stock, peer, one = "the default recipe", "MaskablePPO, same batches and layers", "against one policy"
    models = {
        stock: TurnPPO(SelfPlay(rules, games, 0), recipe),
        "a plain torch module": module,
        one: TurnPPO(Versus(rules, games, 0, pretrained.make), recipe),
        f"against a pool of {POOL}": (pooled := TurnPPO(pool, recipe)),
        peer: MaskablePPO("MlpPolicy", ballyhoo.sb3_env(game, games, opponent="random"), seed=0, **shape),
        "MaskablePPO, its defaults": MaskablePPO("MlpPolicy", ballyhoo.gym_env(game, opponent="random"), seed=0),
    }
    pool.learner = lambda: pooled.policy.trained(rules, "")
    with one_core(), threadpool_limits(1):
        rates = race({name: one_rollout(model) for name, model in models.items()}, repeats=SLOW_REPEATS)
    pairs = (stock, "MaskablePPO, its defaults"), (stock, peer), ("a plain torch module", peer)
    for ours, theirs in (*pairs, (f"against a pool of {POOL}", one)):
        yield Comparison(f"{game}, {ours}", theirs, rates[ours], rates[theirs])


if __name__ == "__main__":
    experiments = [it for stock in STOCK for it in (stock, *changed(stock).values())]
    train_all(experiments)
    measure_all(experiments)
    warm = in_processes(warm_row, *zip(*WARM_STARTS, strict=True))
    torch.set_num_threads(1)
    comparisons = [it for game in GAMES for it in speeds(game)]
    publish(
        "learner",
        "The learner",
        "python -m benchmarks.learner",
        "## Speed",
        f"Decisions learned from in a second, on one core, with seed 0. Contenders take turns for {SLOW_REPEATS} "
        "rollouts or more; a row gives the medians, and the ratio's median and range. Each member of the pool is an "
        "agent of its own, with `pretrained`'s weights.",
        table(HEADINGS, [it.row() for it in comparisons]),
        "## A torch module, and Adam in place of SOAP",
        "Seeds 0 to 2 of each `quick` recipe, measured as [the recipes](strength.md) are. "
        "[The module](../benchmarks/networks.py) has the stock network's layers, and torch's own first weights. "
        "Intervals are 95% t intervals across seeds, and the time is the processor time of the whole command.",
        table(
            ["Recipe", "Change", "Time", "Mean [95%]", "Difference"], [row for it in STOCK for row in strength_rows(it)]
        ),
        "## Warm starts",
        f"`--init pretrained --steps {WARM_STEPS}` with seed 0, scored against `heuristic` at the start and at "
        f"{WARM_POINTS} more points. Each point is the same {WARM_GAMES:,} games (seed 0), and its 95% interval is at "
        f"most {0.98 / WARM_GAMES**0.5:.4f} either way.",
        table(["Preset", "At the start", "Lowest point, less the start", "The end, less the start"], warm),
    )
