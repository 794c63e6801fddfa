"""Train every recipe, ship seed 0 of each as `pretrained`, and measure them all: python -m benchmarks.strength"""

import shutil

import numpy as np
from matplotlib.figure import Figure

import ballyhoo
from ballyhoo.agents.builtin import Pretrained, shipped
from ballyhoo.envs.catalog import load_game
from ballyhoo.evaluation.stats.tally import Estimate, across
from ballyhoo.training.run_folder import Run
from benchmarks.pages import BASELINES, RESULTS, publish, table
from benchmarks.training_runs import EXPERIMENTS, kept, train_all

REGRET_GAMES = 12_000
GAMES = 60_000
SEVENTY_RULE = "ballyhoo.agents.baselines.circus_divas:SeventyRule"


def score_against_perfect(run):
    return ballyhoo.evaluate(run.rules, run.folder, regret=True, games=REGRET_GAMES).regret.score.mean


def share_of_profit(run):
    return ballyhoo.evaluate(run.rules, run.folder, regret=True, games=REGRET_GAMES).regret.share_of_profit.mean


def score_against_optimal(run):
    return ballyhoo.evaluate(run.rules, run.folder, ["optimal"], games=GAMES // 2).results[0].score.mean


def score_against_heuristic(run):
    return ballyhoo.evaluate(run.rules, run.folder, ["heuristic"], games=GAMES).results[0].score.mean


# Each experiment's measure, and its name.
PERFECT, PROFIT = (
    (score_against_perfect, "score against `optimal`, from regret"),
    (share_of_profit, "share of optimal profit"),
)
HEURISTIC = score_against_heuristic, "score against `heuristic`"
MEASURES = {
    "circus-divas default": PERFECT,
    "circus-divas quick": PERFECT,
    "circus-divas big-top": HEURISTIC,
    "step-right-up default": (score_against_optimal, "score against the coin-maximising `optimal`"),
    "step-right-up solitaire": PROFIT,
    "step-right-up boomtown-solitaire": PROFIT,
    "step-right-up boomtown": HEURISTIC,
    "step-right-up four-players": HEURISTIC,
}


def recipe_row(experiment):
    measure, name = MEASURES[experiment.name]
    runs = experiment.runs
    values = [kept(run.folder / "measure.json", lambda run=run: measure(run)) for run in runs]
    seconds = np.mean([experiment.cpu_seconds(run.seed) for run in runs])
    cost = f"{runs[0].recipe.total_steps / 1e6:.0f}M steps, {seconds:.0f} s"
    each = ", ".join(f"{value:.4f}" for value in values)
    return [f"`{experiment.name}`", cost, name, across(values).text(4), each]


def shipped_row(experiment):
    run, policy = Run.load(experiment.folder(0)), shipped(experiment.game)[experiment.preset]

    def play():
        results = ballyhoo.evaluate(run.rules, "pretrained", games=GAMES).results
        return [[(result.score or result.margin).text(), result.verdict] for result in results]

    results = kept(run.folder / "baselines.json", play)
    beaten = "yes" if all(verdict == "stronger" for _, verdict in results) else "**no**"
    size = f"{run.policy_path.stat().st_size / 1000:.0f} kB"
    return [f"`{policy.command}`", size, *(text for text, _ in results), beaten]


def exploit_row(agent, label):
    def search():
        return vars(ballyhoo.exploit("circus-divas", agent).score)

    score = Estimate(**kept(EXPERIMENTS[0].folder(0) / f"exploit-{agent.rpartition(':')[2]}.json", search))
    return [label, score.text(4)]


def ship(experiments):
    for experiment in experiments:
        shutil.copy(
            Run.load(experiment.folder(0)).policy_path,
            load_game(experiment.game).part(Pretrained).folder / f"{experiment.preset}.safetensors",
        )


def draw_curves():
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    for axes, experiment in zip(figure.subplots(2, 4).flat, EXPERIMENTS, strict=True):
        runs = experiment.runs
        column, label = (
            ("score", "score against heuristic") if runs[0].rules.players > 1 else ("mean_money", "mean coins")
        )
        # The untrained network is left out, since it would flatten the rest.
        curves = np.array([[(row["steps"] / 1e6, row[column]) for row in run.read_metrics()[1:]] for run in runs])
        axes.plot(curves[0, :, 0], curves[:, :, 1].T, color="tab:blue", alpha=0.25, linewidth=1)
        axes.plot(*curves.mean(axis=0).T, color="tab:blue", linewidth=2)
        axes.set(xlabel="million steps", ylabel=label)
        axes.set_title(experiment.name, fontsize=10)
    figure.savefig(RESULTS / "learning-curves.png", dpi=90)


if __name__ == "__main__":
    chosen = [experiment for experiment in EXPERIMENTS if experiment.shipped]
    train_all()
    ship(chosen)
    draw_curves()
    publish(
        "strength",
        "How strong the trained agents are",
        "python -m benchmarks.strength",
        "## The recipes",
        "Each row trains seeds 0, 1, ... with `ballyhoo train GAME --preset PRESET`, on one core. The time is the mean "
        "processor time of that whole command. The mean and its 95% t interval are across training seeds. Every seed "
        f"plays the same evaluation games (seed 0), which neither training nor tuning saw: {REGRET_GAMES:,} for "
        f"regret, {GAMES // 2:,} against Step Right Up's `optimal`, and {GAMES:,} against `heuristic`. Wherever that "
        "`optimal` plays, hands come from a pool of 300 deals.",
        table(["Preset", "Cost", "Measure", "Mean [95%]", "By seed"], map(recipe_row, EXPERIMENTS)),
        "![Learning curves](learning-curves.png)",
        "Thin lines are seeds and thick ones their mean. Each point is 3,000 games, the same ones throughout a run.",
        "## The pretrained agents",
        f"Seed 0 of each recipe is shipped, whatever its rank. Its scores are in {GAMES:,} games, with seed 0 and "
        "95% intervals; in solitaire they are its lead in coins.",
        table(["Made by", "Size", *(f"`{name}`" for name in BASELINES), "Stronger than all"], map(shipped_row, chosen)),
        "## Best responses in Circus Divas",
        "`ballyhoo exploit circus-divas AGENT`, with its defaults: 12M steps, then 200,000 games, with seed 0. "
        "Each score is a lower bound on that of the best possible reply.",
        table(
            ["Against", "Score of the response"],
            [
                exploit_row("pretrained", "`pretrained`"),
                exploit_row(SEVENTY_RULE, "the $70 rule"),
            ],
        ),
    )
