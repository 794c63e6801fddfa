"""Fit and ship the experts, and check the fits: python -m benchmarks.fitting [ship | measure]

Fits and figures are kept in runs/, so a stopped run goes on.
"""

import argparse
import shutil

from ballyhoo.envs.catalog import load_game
from ballyhoo.solvers.expert import Experts
from benchmarks.expert import BIG_TOP_FIT, GAME, TABLES, figure, rules_of
from benchmarks.pages import publish, table
from benchmarks.training_runs import Experiment, in_processes, train_all
from tests.solvers import winning

FITS = [
    Experiment(GAME, preset, 1, more=("--expert", "--set", f"players={players}", *size))
    for preset, players in TABLES
    for size in [("--set", "train.width=128", "--steps", "3600k") if players == 2 else ("--steps", "720k")]
]
TWO_ROUNDS = Experiment(
    GAME, "default", 1, ("--expert", "--set", "rounds=2", "--set", "open_hands=true", "--steps", "720k")
)


def shipped(rules):
    experts = load_game(rules).part(Experts)
    return experts.folder / f"{experts.kind.fitted_name(rules)}.safetensors"


def ship():
    train_all(fits := [BIG_TOP_FIT, *FITS])
    for (run,) in (experiment.runs for experiment in fits):
        shutil.copy(run.policy_path, shipped(run.rules))


def fitting_seconds(index):
    FITS[index].train(0)
    return FITS[index].cpu_seconds(0)


def measure():
    timed = [(fitting_seconds, 0), (fitting_seconds, -1)]
    train_all([TWO_ROUNDS])
    found = dict(zip(timed, in_processes(figure, timed), strict=True))
    last_turn = max(winning.last_turn_error(case) for case in winning.LAST_TURN)
    two_rounds = [winning.opening_value(case, TWO_ROUNDS.folder(0)) for case in winning.TWO_ROUNDS]
    publish(
        "fitting",
        "How well the experts are fitted",
        "python -m benchmarks.fitting measure",
        "## Known values",
        "`tests/solvers/winning_values.json` holds exact shares of the win, from a separate calculation. In its "
        f"{len(winning.LAST_TURN)} last turns the expert's largest error is {last_turn:.1e}. For its openings of two "
        "rounds with open hands, an expert was fitted to those rules:",
        table(
            ["Exact", "The expert"],
            [
                [f"{case['win']:.4f}", f"{value:.4f}"]
                for case, value in zip(winning.TWO_ROUNDS, two_rounds, strict=True)
            ],
        ),
        "## Cost",
        f"These commands make the shipped experts of Step Right Up. The first takes {found[timed[0]]:.0f} processor "
        f"seconds, and the last {found[timed[1]]:.0f}.",
        table(
            ["Made by", "Size"],
            [
                [f"`ballyhoo train {GAME} --preset {it.preset} {' '.join(it.more)}`", f"{size / 1000:.0f} kB"]
                for it, at in zip(FITS, TABLES, strict=True)
                for size in [shipped(rules_of(*at)).stat().st_size]
            ],
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="?", choices=["ship", "measure"])
    for step in {"ship": [ship], "measure": [measure], None: [ship, measure]}[parser.parse_args().steps]:
        step()
