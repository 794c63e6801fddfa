"""Measure the shipped policies: python -m benchmarks.pretrained [PRESET...]. Any named are first trained again."""

import argparse
import shutil

import ballyhoo
from ballyhoo.configs.config_file import preset_names
from benchmarks import pages
from benchmarks.pages import BASELINES, publish, table
from benchmarks.training_runs import Experiment, in_processes, train_all

GAMES = 60_000
SHIPPED = [Experiment(game, name, 1) for game in pages.GAMES for name in preset_names(game) if name != "quick"]


def ship(experiments):
    train_all(experiments)
    for experiment in experiments:
        shutil.copy(experiment.runs[0].policy_path, experiment.shipped_path)


def row(experiment):
    policy = ballyhoo.Policy.load(experiment.shipped_path)
    rules, results = policy.rules, ballyhoo.evaluate(policy.rules, "pretrained", games=GAMES).results
    even = f"{1 / rules.players:.3f}" if rules.players > 1 else "0"
    beaten = "yes" if all(result.verdict == "stronger" for result in results) else "**no**"
    size = f"{experiment.shipped_path.stat().st_size / 1000:.0f} kB"
    return [f"`{policy.command}`", size, even, *((it.score or it.margin).text() for it in results), beaten]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", metavar="PRESET")
    presets = parser.parse_args().presets
    if unknown := set(presets) - {it.preset for it in SHIPPED}:
        parser.error(f"no policy is shipped for {', '.join(sorted(unknown))}")
    ship([it for it in SHIPPED if it.preset in presets])
    publish(
        "pretrained",
        "The pretrained agents",
        "python -m benchmarks.pretrained",
        f"Seed 0 of each recipe is shipped, whatever its rank. Its scores are estimates from {GAMES:,} games, with "
        "seed 0 and 95% intervals. The baseline takes every other seat. In solitaire a score is its lead in coins.",
        table(
            ["Made by", "Size", "Even", *(f"`{name}`" for name in BASELINES), "Stronger than all"],
            in_processes(row, SHIPPED),
        ),
    )
