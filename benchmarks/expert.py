"""The experts as a yardstick for the other agents: python -m benchmarks.expert

Figures are kept in runs/, so a stopped run goes on. Delete runs/expert/ to measure again.
"""

import argparse
import json
import resource
import subprocess
import sys
import time

import numpy as np

import ballyhoo
from ballyhoo.agents.builtin import available
from ballyhoo.evaluation.stats.tally import Estimate
from benchmarks.pages import BASELINES, ROOT, publish, table
from benchmarks.timing import one_core
from benchmarks.training_runs import in_processes, kept

GAME = "step-right-up"
FIGURES = ROOT / "runs" / "expert"
PRESETS = ("default", "boomtown")
TABLES = [(preset, players) for preset in PRESETS for players in range(2, 7)]
# Fitting draws its games from streams of its own, and the recipe was tuned with other seeds than this.
SEED = 12
REGRET_GAMES, DUEL_GAMES, SHARE_GAMES, CALIBRATION_GAMES, TIMED_GAMES = 1200, 24_000, 2400, 12_000, 6000


def rules_of(preset, players):
    return ballyhoo.make_rules(GAME, preset=preset, players=players)


def distance(preset, players, agent, games):
    regret = ballyhoo.evaluate(rules_of(preset, players), agent, regret=True, objective="win", games=games, seed=SEED)
    return vars(regret.win_regret.per_game)


def score(preset, players, agent, opponent, games):
    """The counted score, and the same with the luck taken out."""
    rules = rules_of(preset, players)
    (result,) = ballyhoo.evaluate(rules, agent, [opponent], games=games, seed=SEED, luck_adjusted=True).results
    return [vars(result.score), vars(result.adjusted)]


def calibration(players, agent):
    """From the same games: an even share less the regret, the counted score, and that with the luck taken out."""
    asked = {"regret": True, "objective": "win", "luck_adjusted": True, "games": CALIBRATION_GAMES, "seed": SEED}
    found = ballyhoo.evaluate(rules_of("default", players), agent, **asked)
    return [vars(it) for it in (found.win_regret.score, found.results[0].score, found.results[0].adjusted)]


def circus(agent, opponent):
    (result,) = ballyhoo.evaluate("circus-divas", agent, [opponent], games=6000, seed=SEED, luck_adjusted=True).results
    return [vars(result.score), vars(result.adjusted)]


def cost():
    """The time of a match with `expert` over that with `pretrained`, in turns; and peak megabytes after each turn."""
    ratios, peaks = [], []
    with one_core():
        for seed in range(6):
            seconds = []
            for agent in "expert", "pretrained":
                start = time.perf_counter()
                ballyhoo.evaluate(GAME, agent, ["heuristic"], games=TIMED_GAMES, seed=seed)
                seconds.append(time.perf_counter() - start)
            ratios.append(seconds[0] / seconds[1])
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    return ratios[1:], peaks


def figure(job):
    work, *arguments = job
    return kept(FIGURES / f"{'-'.join(map(str, [work.__name__, *arguments]))}.json", lambda: work(*arguments))


def text(fields):
    return Estimate(**fields).text(4)


def saving(plain, adjusted):
    return f"{((plain['high'] - plain['low']) / (adjusted['high'] - adjusted['low'])) ** 2:,.0f}"


def rivals(preset, players, names):
    return [name for name in names if available(name, rules_of(preset, players))]


def measure():
    agents = [*BASELINES, "pretrained"]
    distances = [(distance, *at, agent, REGRET_GAMES) for at in TABLES for agent in rivals(*at, agents)]
    scores = [
        (score, *at, "expert", rival, DUEL_GAMES if at[1] == 2 else SHARE_GAMES)
        for at in TABLES
        for rival in rivals(*at, agents[-2:])
    ]
    checks = [(calibration, players, agent) for players in (2, 4) for agent in agents[2:]]
    shows = [(circus, "heuristic", "greedy"), (circus, "pretrained", "heuristic")]
    jobs = [*scores, *shows, *checks, *distances]
    found = dict(zip(jobs, in_processes(figure, jobs), strict=True))
    ratios, peaks = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.expert", "--cost"], cwd=ROOT))
    publish(
        "expert",
        "The expert of Step Right Up",
        "python -m benchmarks.expert",
        f"Matches use seed {SEED}, which neither fitting nor tuning saw, with seats rotated and 95% intervals.",
        "## Distance from the expert",
        "The share of a win that an agent's moves give away in a game among experts: `ballyhoo eval step-right-up "
        f"AGENT --regret --objective win --games {REGRET_GAMES}`. It is the expert's estimate.",
        table(
            ["Preset", "Players", *(f"`{agent}`" for agent in agents)],
            [
                [f"`{at[0]}`", at[1], *(text(it) if it else "" for it in row)]
                for at in TABLES
                for row in [[found.get((distance, *at, agent, REGRET_GAMES)) for agent in agents]]
            ],
        ),
        "## Strength",
        "One expert, with the opponent in every other seat. The last column is how many plain games one luck-adjusted "
        "game is worth: the square of the ratio of the intervals' widths.",
        table(
            ["Preset", "Players", "Against", "Games", "Even share", "Counted", "Luck-adjusted", "Worth"],
            [
                [f"`{preset}`", players, f"`{rival}`", f"{games:,}", f"{1 / players:.3f}", *map(text, it), saving(*it)]
                for (_, preset, players, _, rival, games), it in ((job, found[job]) for job in scores)
            ],
        ),
        "The same adjustment in Circus Divas, over 6,000 games:",
        table(
            ["Agent", "Against", "Counted", "Luck-adjusted", "Worth"],
            [[f"`{job[1]}`", f"`{job[2]}`", *map(text, found[job]), saving(*found[job])] for job in shows],
        ),
        "## Calibration",
        f"If the expert's values are right, an even share less an agent's regret is its score among experts. Each row "
        f"is {CALIBRATION_GAMES:,} games of `default`. The last column is the first figure less the third.",
        table(
            ["Players", "Agent", "From regret", "Counted", "Counted, luck-adjusted", "Difference"],
            [
                [job[1], f"`{job[2]}`", *map(text, it), f"{it[0]['mean'] - it[2]['mean']:+.4f}"]
                for job, it in ((job, found[job]) for job in checks)
            ],
        ),
        "## Cost of play",
        f"On one core, {TIMED_GAMES:,} games against `heuristic` take {np.median(ratios):.1f} times as long with "
        f"`expert` as with `pretrained` ({min(ratios):.1f} to {max(ratios):.1f} in {len(ratios)} turns). The process "
        f"peaks at {peaks[0]:.0f} MB after the first such match, and {peaks[-1]:.0f} MB after the sixth.",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cost", action="store_true", help=argparse.SUPPRESS)
    if parser.parse_args().cost:
        print(json.dumps(figure((cost,))))
    else:
        measure()
