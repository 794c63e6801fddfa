"""Pupils of the expert, PPO from those pupils, and plain PPO: python -m benchmarks.teaching"""

import ballyhoo
from ballyhoo.evaluation.stats.tally import across
from benchmarks.pages import publish, table
from benchmarks.training_runs import Experiment, in_processes, kept, train_all

GAME, PRESETS, SEEDS, GAMES, SEED = "step-right-up", ("default", "boomtown", "four-players"), 3, 9600, 2026
KINDS = ("product", "pitch", "shills", "hiring", "expert's error")
PUPILS = [Experiment(GAME, preset, SEEDS, ("--imitate", "expert")) for preset in PRESETS]
HEIRS = [Experiment(GAME, pupil.preset, SEEDS, ("--steps", "8M"), start=pupil) for pupil in PUPILS]
# Seeds differ most in boomtown, so it gets more.
PLAIN = [Experiment(GAME, preset, 5 if preset == "boomtown" else SEEDS, first=1) for preset in PRESETS]
LEARNERS = {"`--imitate expert`": PUPILS, "`--init PUPIL --steps 8M`": HEIRS, "plain PPO": PLAIN}
METHOD = f"""\
Each row is `ballyhoo train {GAME} --preset PRESET`, with the flags shown and seeds from 0 up. PPO starts from the
pupil of its own seed, and plain PPO's seed 0 is `pretrained`. The cost is the mean processor time of the whole command.
Regret is an even share less the luck-adjusted score among experts, in {GAMES:,} games with seed {SEED}, which neither
training nor tuning saw. Its 95% t interval is across the seeds. The last columns split it by the kind of decision."""


def regret(experiment, seed):
    """In all, and by kind of decision."""

    def measure():
        stored = experiment.folder(seed) if seed in experiment.trained else experiment.shipped_path
        found = ballyhoo.evaluate(GAME, stored, regret=True, objective="win", games=GAMES, seed=SEED).win_regret
        return {"all": found.per_game.mean} | {kind: loss.mean for kind, loss in found.by_kind.items()}

    return kept(experiment.folder(seed) / "lost.json", measure)


def row(learner, experiment):
    seeds = [regret(experiment, seed) for seed in range(experiment.seeds)]
    seconds = sum(map(experiment.cpu_seconds, experiment.trained)) / len(experiment.trained)
    return [
        f"`{experiment.preset}`",
        learner,
        f"{experiment.runs[0].recipe.total_steps / 1e6:.0f}M steps, {seconds:.0f} s",
        across([it["all"] for it in seeds]).text(4),
        ", ".join(f"{it['all']:.4f}" for it in seeds),
        *(f"{sum(it[kind] for it in seeds) / len(seeds):.4f}" for kind in KINDS),
    ]


if __name__ == "__main__":
    for experiments in LEARNERS.values():
        train_all(experiments)
        in_processes(regret, *zip(*((it, seed) for it in experiments for seed in range(it.seeds)), strict=True))
    publish(
        "teaching",
        "Learning from the expert",
        "python -m benchmarks.teaching",
        METHOD,
        table(
            ["Preset", "Learner", "Cost", "Regret [95%]", "By seed", *map(str.capitalize, KINDS)],
            [row(name, each[place]) for place in range(len(PRESETS)) for name, each in LEARNERS.items()],
        ),
    )
