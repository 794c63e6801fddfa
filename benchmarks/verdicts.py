"""How often `compare` is wrong, and how often it tells: python -m benchmarks.verdicts

A simulated learner draws each run from a reference learner's ten published runs of that task, scaled to a mean of 1.
So any two are equal by the published measure, however steady or unstable each is.
"""

from functools import partial
from itertools import combinations, combinations_with_replacement
from math import comb

import numpy as np

from ballyhoo.evaluation.stats.verdicts import LogMean, Verdict
from ballyhoo.experiments.benchmark.protocol import LEAST_RELATIVE_REGRET, PROTOCOL
from ballyhoo.experiments.benchmark.results import published
from benchmarks import pages

STUDIES, SEED = 4000, 0
START = len(PROTOCOL.seeds)
# The seeds at each look of someone who goes on until there is an answer.
PERSISTENT = (*range(START, 20), *range(20, 50, 5), *range(50, 101, 10))
STUDENT = partial(Verdict, allows_for_looks=False, unseen_failures=0)


def reference_runs():
    """For each reference learner, (tasks, seeds) regrets over their task's mean."""
    regrets = {
        name: np.array([[final.mean for final in task.finals] for task in results.tasks.values()])
        for name, results in published().items()
    }
    return {name: runs / runs.mean(axis=1, keepdims=True) for name, runs in regrets.items()}


def extremes():
    """The steadiest and the least steady of all the references' tasks, each as a learner of one task."""
    tasks = sorted(np.concatenate(list(reference_runs().values())), key=np.std)
    return tasks[0][None], tasks[-1][None]


def studies_of(runs, looks, rng, studies=STUDIES):
    """A learner's figures in many studies, at each look. Seeds are added to those that it had."""
    drawn = [rng.choice(task, (studies, max(looks))) for task in runs]
    return [LogMean.of([task[:, :seeds] for task in drawn], LEAST_RELATIVE_REGRET) for seeds in looks]


def called_different(learners, test=Verdict):
    """The share of studies in which any pair is called different at any look."""
    pairs = comb(len(learners), 2)
    looks = [look for first, second in combinations(learners, 2) for look in zip(first, second, strict=True)]
    return np.any([test(first, second, pairs).sign for first, second in looks], axis=0).mean()


def cases():
    """Each kind of study, as sets of equal learners."""
    references, (steady, unstable) = list(reference_runs().values()), extremes()
    lumpy = reference_runs()["maskable-ppo"]
    return {
        "Any two references, or one twice": list(combinations_with_replacement(references, 2)),
        "The steadiest against the least steady, on all six tasks": [(steady.repeat(6, 0), unstable.repeat(6, 0))],
        "One task: the steadiest against each of maskable-ppo's (6)": [(steady, task[None]) for task in lumpy],
        "All the references, ranked": [references],
    }


def error_rows(rng):
    for name, sets in cases().items():
        rates = []
        for learners in sets:
            first, *others = studied = [studies_of(runs, PERSISTENT, rng) for runs in learners]
            # A reference's published runs stay ten.
            one_sided = [first[:1] * len(PERSISTENT), *others], [first, *(it[:1] * len(PERSISTENT) for it in others)]
            once = [learner[:1] for learner in studied]
            rates.append(
                [
                    called_different(once),
                    called_different(studied),
                    max(map(called_different, one_sided)),
                    called_different(once, STUDENT),
                    called_different(studied, STUDENT),
                ]
            )
        yield [name, *(f"{rate:.1%}" for rate in np.max(rates, axis=0))]


def after_the_advice(first, second, rng, studies):
    """The share of studies that find the first better, with the seeds that `compare` asks for; and their median."""
    most = max(PERSISTENT)
    looks = range(START, most + 1)
    verdicts = list(map(Verdict, studies_of(first, looks, rng, studies), studies_of(second, looks, rng, studies)))
    seeds = np.where(verdicts[0].sign, START, np.minimum(verdicts[0].seeds_to_tell, most))
    signs = np.array([verdict.sign for verdict in verdicts])[seeds - START, np.arange(studies)]
    return np.mean(signs < 0), np.median(seeds)


def power_rows(rng):
    references, looks = reference_runs(), (10, 20, 40)
    for other in "ppo", "maskable-ppo":
        for less in 0.05, 0.1, 0.2, 0.3:
            better, worse = references["ppo"] * (1 - less), references[other]
            verdicts = map(Verdict, studies_of(better, looks, rng), studies_of(worse, looks, rng))
            told, seeds = after_the_advice(better, worse, rng, STUDIES // 4)
            shares = [f"{np.mean(verdict.sign < 0):.0%}" for verdict in verdicts]
            yield [other, f"{less:.0%}", *shares, f"{told:.0%} ({seeds:.0f})"]


def main():
    rng = np.random.default_rng(SEED)
    ways = ["10 seeds", "both add seeds", "one side adds seeds", "Student: 10 seeds", "Student: both add"]
    pages.publish(
        "verdicts",
        "How far a verdict can be trusted",
        "python -m benchmarks.verdicts",
        "A simulated learner draws each run from a reference learner's ten published runs of that task, scaled so "
        f"that all learners are equal by relative regret. Each figure is an estimate from {STUDIES:,} studies, with "
        f"seed {SEED}, so a rate of 5% is good to 0.7 points at 95%.",
        "## Equal learners that are called different",
        "Whoever adds seeds looks again after each one up to 20, each five up to 50 and each ten up to 100, and stops "
        "at the first answer. A row with several cases gives the worst. Student's columns are the same test without "
        "its two allowances: for added seeds, and for failures that a side's runs did not show.",
        pages.table(["Learners", *ways], error_rows(rng)),
        "## A better learner that is found to be so",
        "The better learner varies as `ppo` does, on all six tasks. In the last column a study starts with ten seeds, "
        f"and if need be runs those that `compare` then asks for, up to 100 ({STUDIES // 4:,} studies).",
        pages.table(
            ["The other varies as", "Less regret by", "10 seeds", "20", "40", "As advised (median seeds)"],
            power_rows(rng),
        ),
    )


if __name__ == "__main__":
    main()
