"""Fit the experts that are in the package: python -m benchmarks.fitting

Fits are kept in runs/, so a stopped run goes on.
"""

import shutil

from ballyhoo.envs.catalog import load_game
from ballyhoo.solvers.expert import Experts
from benchmarks.expert import BIG_TOP_FIT, GAME, TABLES
from benchmarks.training_runs import Experiment, train_all

FITS = [
    Experiment(GAME, preset, 1, more=("--expert", "--set", f"players={players}", *size))
    for preset, players in TABLES
    for size in [("--set", "train.width=128", "--steps", "3600k") if players == 2 else ("--steps", "720k")]
]


def shipped(rules):
    experts = load_game(rules).part(Experts)
    return experts.folder / f"{experts.kind.fitted_name(rules)}.safetensors"


def ship():
    train_all(fits := [BIG_TOP_FIT, *FITS])
    for (run,) in (experiment.runs for experiment in fits):
        shutil.copy(run.policy_path, shipped(run.rules))


if __name__ == "__main__":
    ship()
