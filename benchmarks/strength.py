"""How strong each recipe is: python -m benchmarks.strength

The same seed trains other weights on another kind of processor, so seed 0 is taken from the package.
"""

import numpy as np

import ballyhoo
from ballyhoo.configs.config_file import preset_names
from ballyhoo.core.threads import on_one_thread
from ballyhoo.evaluation.stats.tally import across
from benchmarks import pages
from benchmarks.pages import publish, table
from benchmarks.training_runs import Experiment, in_processes, kept, train_all

REGRET_GAMES, DEALS, DUEL_GAMES, SHARE_GAMES = 12_000, 300, 6000, 2400
ELSEWHERE = ["four-players", "boomtown", *(f"boomtown-{players}" for players in ("three", "four", "five", "six"))]
EXPERIMENTS = [
    Experiment(game, name, 3, first=1)
    for game in pages.GAMES
    for name in preset_names(game)
    if name not in ["quick", *ELSEWHERE]
]
METHOD = f"""\
Every seed plays the same evaluation games (seed 0), which neither training nor tuning saw. A score against `optimal` is
a half less the exact regret in {REGRET_GAMES:,} games, and a share of profit comes from as many, over {DEALS} deals. A
score among experts is counted, with the luck taken out, in {DUEL_GAMES:,} games for two and {SHARE_GAMES:,} for
more."""


def against_perfect(rules, agent):
    return ballyhoo.evaluate(rules, agent, ["random"], regret=True, games=REGRET_GAMES).regret.score.mean


def share_of_profit(rules, agent):
    found = ballyhoo.evaluate(rules, agent, ["random"], regret=True, games=REGRET_GAMES, deals=DEALS)
    return found.regret.share_of_profit.mean


def among_experts(rules, agent):
    games = DUEL_GAMES if rules.players == 2 else SHARE_GAMES
    return ballyhoo.evaluate(rules, agent, ["expert"], games=games, luck_adjusted=True).results[0].adjusted.mean


def yardstick(rules):
    """The sharpest measure that these rules have, and its name."""
    if rules.players == 1:
        return share_of_profit, "share of optimal profit"
    if rules.game == "circus-divas" and rules.dice_sets == 1:
        return against_perfect, "score against `optimal`"
    return among_experts, f"score among experts, of an even {1 / rules.players:.3f}"


def measured(experiment, seed):
    rules, folder = experiment.runs[0].rules, experiment.folder(seed)
    stored = folder if seed in experiment.trained else experiment.shipped_path
    measure, _ = yardstick(rules)
    return kept(folder / "measure.json", lambda: on_one_thread(lambda: measure(rules, stored)))


def measure_all(experiments):
    in_processes(measured, *zip(*((it, seed) for it in experiments for seed in range(it.seeds)), strict=True))


def seconds(experiment):
    return np.mean([experiment.cpu_seconds(seed) for seed in experiment.trained])


def recipe_row(experiment):
    run, values = experiment.runs[0], [measured(experiment, seed) for seed in range(experiment.seeds)]
    cost = f"{run.recipe.total_steps / 1e6:.0f}M steps, {seconds(experiment):.0f} s"
    each = ", ".join(f"{value:.4f}" for value in values)
    return [f"`{experiment.name}`", cost, yardstick(run.rules)[1], across(values).text(4), each]


def measure():
    train_all(EXPERIMENTS)
    measure_all(EXPERIMENTS)
    publish(
        "strength",
        "How strong the trained agents are",
        "python -m benchmarks.strength",
        "Each row is seeds 0, 1 and 2 of `ballyhoo train GAME --preset PRESET`. Seed 0 is the shipped policy. "
        "The others are trained here, on one core, and give the mean processor time of that whole "
        "command. The mean and its 95% t interval are across all three. `boomtown` and `four-players` are "
        "[measured beside their pupils](teaching.md), and `boomtown`'s larger tables only "
        "[by their shipped policies](pretrained.md).",
        METHOD,
        table(["Preset", "Cost", "Measure", "Mean [95%]", "By seed"], map(recipe_row, EXPERIMENTS)),
    )


if __name__ == "__main__":
    measure()
