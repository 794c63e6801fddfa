"""The experts as a yardstick for the other agents: python -m benchmarks.expert [PART]

Each game has its own part of the page, and so has `regret`. Figures are kept in runs/, so a stopped run goes on.
Delete runs/expert/ to measure again.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from math import hypot

import numpy as np

import ballyhoo
from ballyhoo.agents.naming.builtin import available
from ballyhoo.evaluation.regret import USUAL_GAMES
from ballyhoo.evaluation.stats.tally import Estimate, across
from benchmarks.pages import BASELINES, RESULTS, ROOT, hardware, table
from benchmarks.timing import one_core
from benchmarks.training_runs import Experiment, in_processes, kept

GAME = "step-right-up"
FIGURES = ROOT / "runs" / "expert"
PRESETS = ("default", "boomtown")
TABLES = [(preset, players) for preset in PRESETS for players in range(2, 7)]
# Fitting draws its games from streams of its own, and the recipe was tuned with other seeds than this.
SEED = 12
METHOD = f"Matches use seed {SEED}, which neither fitting nor tuning saw, with seats rotated and 95% intervals."
DUEL_GAMES, SHARE_GAMES, TIMED_GAMES = 24_000, 2400, 6000

CIRCUS = "circus-divas"
ONE_SET_FIT, BIG_TOP_FIT = (Experiment(CIRCUS, preset, 1, ("--expert",)) for preset in ("default", "big-top"))
CIRCUS_GAMES, ONE_SET_GAMES = 24_000, 6000

# A preset for each shipped expert.
FITTED = {
    CIRCUS: ["big-top"],
    GAME: [
        *("default", "three-players", "four-players", "five-players", "six-players"),
        *("boomtown", "boomtown-three", "boomtown-four", "boomtown-five", "boomtown-six"),
    ],
}
TEACHING = ("--imitate", "expert", "--steps", "200k")
# Their pupils cost the most to teach and to measure.
NO_PUPIL = ("boomtown-three", "boomtown-five", "boomtown-six")
# Each row adds its number to these, so that no two matches share a game.
REGRET_SEED, CHECK_SEED, CHECK_GAMES = 100, 200, 2400


def rules_of(preset, players):
    return ballyhoo.make_rules(GAME, preset=preset, players=players)


def score(preset, players, agent, opponent, games):
    """The counted score, and the same with the luck taken out."""
    rules = rules_of(preset, players)
    (result,) = ballyhoo.evaluate(rules, agent, [opponent], games=games, seed=SEED, luck_adjusted=True).results
    return [vars(result.score), vars(result.adjusted)]


def regret_and_check(game, preset, agent, row):
    """The sum of gaps and the regret; and from other games, an even share less the score, counted and luck-adjusted."""
    rules = ballyhoo.make_rules(game, preset=preset)
    if agent == "pupil":
        pupil = Experiment(game, preset, 1, TEACHING)
        pupil.train(0)
        agent = pupil.folder(0)
    asked = {"regret": True, "objective": "win", "games": USUAL_GAMES, "seed": REGRET_SEED + row}
    regret = ballyhoo.evaluate(rules, agent, **asked).win_regret
    asked = {"luck_adjusted": True, "games": CHECK_GAMES, "seed": CHECK_SEED + row}
    (match,) = ballyhoo.evaluate(rules, agent, ["expert"], **asked).results
    lost = [it.taken_from(1 / rules.players) for it in (match.score, match.adjusted)]
    return [vars(it) for it in (regret.sum_of_gaps, regret.per_game, *lost)]


def difference(one, other):
    """Of two independent estimates."""
    mean, margin = one["mean"] - other["mean"], hypot(one["high"] - one["low"], other["high"] - other["low"]) / 2
    return Estimate(mean, mean - margin, mean + margin)


def circus_score(preset, agent, opponent):
    asked = {"games": ONE_SET_GAMES if preset == "default" else CIRCUS_GAMES, "seed": SEED, "luck_adjusted": True}
    (result,) = ballyhoo.evaluate(CIRCUS, agent, [opponent], preset=preset, **asked).results
    return [asked["games"], vars(result.score), vars(result.adjusted)]


def one_set_regrets(agent):
    """Its sum of gaps by the exact solver, and by the expert that was fitted for the same rules."""
    fitted = ONE_SET_FIT.folder(0)
    asked = {"agent": fitted if agent == "fitted" else agent, "regret": True, "seed": SEED}
    games = CIRCUS_GAMES if agent in ("fitted", "pretrained") else ONE_SET_GAMES
    found = (ballyhoo.evaluate(CIRCUS, games=games, judge=judge, **asked) for judge in (None, fitted))
    return [games, *(vars(it.win_regret.sum_of_gaps) for it in found)]


def big_top_rate():
    """The expert's games against itself in a second of processor time: the median of five matches."""

    def rate(seed):
        start = time.process_time()
        ballyhoo.evaluate(CIRCUS, "expert", ["expert"], preset="big-top", games=TIMED_GAMES, seed=seed)
        return TIMED_GAMES / (time.process_time() - start)

    with one_core():
        return float(np.median([rate(seed) for seed in range(6)][1:]))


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


def text(fields, digits=4):
    return Estimate(**fields).text(digits)


def saving(plain, adjusted):
    return f"{((plain['high'] - plain['low']) / (adjusted['high'] - adjusted['low'])) ** 2:,.0f}"


def rivals(preset, players, names):
    return [name for name in names if available(name, rules_of(preset, players))]


def publish_part(title, name, *paragraphs):
    """Write one part of the page, and leave the others as they are."""
    page = RESULTS / "expert.md"
    old = page.read_text(encoding="utf-8").split("\n## ")[1:] if page.exists() else []
    parts = {part.partition("\n")[0]: f"## {part.strip()}" for part in old}
    made_by = f"Made by `python -m benchmarks.expert {name}`, on {hardware()}."
    parts[title] = "\n\n".join([f"## {title}", made_by, *paragraphs])
    page.write_text("\n\n".join(["# The experts", *map(parts.get, sorted(parts))]) + "\n", encoding="utf-8")
    print(parts[title])


def measure_circus_divas():
    for fit in ONE_SET_FIT, BIG_TOP_FIT:
        fit.train(0)
    agents = [*BASELINES, "pretrained"]
    matches = [
        ("big-top", "expert", "pretrained"),
        ("default", "heuristic", "greedy"),
        ("default", "pretrained", "heuristic"),
    ]
    regrets = {agent: figure((one_set_regrets, agent)) for agent in [*agents, "fitted"]}
    scores = {match: figure((circus_score, *match)) for match in matches}
    playing = figure((big_top_rate,))
    publish_part(
        "Circus Divas",
        CIRCUS,
        METHOD,
        "### The method, marked by the exact solver",
        f"`ballyhoo train {CIRCUS} --expert` fits an expert for one set of dice, where the solver gives the truth. The "
        "last row is that expert's own regret. The last column is the sum of gaps that it finds as the `--judge` of "
        "each agent, in games against itself and not against `optimal`.",
        table(
            ["Agent", "Games", "Exact regret", "Sum of gaps by the fitted expert"],
            [
                ["The fitted expert" if agent == "fitted" else f"`{agent}`", f"{games:,}", *(text(it, 5) for it in row)]
                for agent, (games, *row) in regrets.items()
            ],
        ),
        "### Scores",
        "The last column is how many plain games one luck-adjusted game is worth: the square of the ratio of the "
        "intervals' widths.",
        table(
            ["Preset", "Agent", "Against", "Games", "Counted", "Luck-adjusted", "Worth"],
            [
                [*(f"`{name}`" for name in match), f"{games:,}", *map(text, row), saving(*row)]
                for match, (games, *row) in scores.items()
            ],
        ),
        "### Cost of fitting and of play",
        f"`ballyhoo train {CIRCUS} --expert --preset big-top` makes the shipped expert, and takes "
        f"{BIG_TOP_FIT.cpu_seconds(0) / 60:.1f} minutes of processor time on one core. The fit for one set takes "
        f"{ONE_SET_FIT.cpu_seconds(0) / 60:.1f}. In a second of processor time the `big-top` expert plays "
        f"{round(playing, -2):,.0f} games against itself (the median of five matches of {TIMED_GAMES:,}).",
    )


def measure_step_right_up():
    scores = [
        (score, *at, "expert", rival, DUEL_GAMES if at[1] == 2 else SHARE_GAMES)
        for at in TABLES
        for rival in rivals(*at, ["heuristic", "pretrained"])
    ]
    found = dict(zip(scores, in_processes(figure, scores), strict=True))
    ratios, peaks = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.expert", "--cost"], cwd=ROOT))
    publish_part(
        "Step Right Up",
        GAME,
        METHOD,
        "### Strength",
        "One expert, with the opponent in every other seat. The last column is how many plain games one luck-adjusted "
        "game is worth: the square of the ratio of the intervals' widths.",
        table(
            ["Preset", "Players", "Against", "Games", "Even share", "Counted", "Luck-adjusted", "Worth"],
            [
                [f"`{preset}`", players, f"`{rival}`", f"{games:,}", f"{1 / players:.3f}", *map(text, it), saving(*it)]
                for (_, preset, players, _, rival, games), it in ((job, found[job]) for job in scores)
            ],
        ),
        "### Cost of play",
        f"On one core, {TIMED_GAMES:,} games against `heuristic` take {np.median(ratios):.1f} times as long with "
        f"`expert` as with `pretrained` ({min(ratios):.1f} to {max(ratios):.1f} in {len(ratios)} turns). The process "
        f"peaks at {peaks[0]:.0f} MB after the first such match, and {peaks[-1]:.0f} MB after the sixth.",
    )


def measure_regret():
    presets = [(game, preset) for game, names in FITTED.items() for preset in names]
    cases = [
        (game, preset, agent)
        for game, preset in presets
        for agent in ("heuristic", "pretrained", "pupil")
        if agent != "pupil" or preset not in NO_PUPIL
    ]
    found = [figure((regret_and_check, *case, row)) for row, case in enumerate(cases)]
    errors = [difference(regret, adjusted) for _, regret, _, adjusted in found]

    def agreement(column, check):
        differences = [difference(row[column], row[check]) for row in found]
        agreeing = sum(it.side_of(0) == 0 for it in differences)
        return [f"{agreeing} of {len(found)}", across([it.mean for it in differences]).text(4)]

    publish_part(
        "Regret, against independent matches",
        "regret",
        f"Each row is `ballyhoo eval GAME AGENT --preset PRESET --regret --objective win --games {USUAL_GAMES}`, which "
        f"is the sample that a run takes. It is checked by `--vs expert --luck-adjusted --games {CHECK_GAMES}`, as an "
        f"even share less the score. The first row's seeds are {REGRET_SEED} and {CHECK_SEED}, and each later row's "
        f"are one more. A pupil is a short `ballyhoo train GAME --preset PRESET {' '.join(TEACHING)}`, with seed 0. "
        "All figures are estimates, with 95% intervals. The last column is the regret less the luck-adjusted check.",
        table(
            ["Preset", "Agent", "Sum of gaps", "Regret", "Check, counted", "Check, luck-adjusted", "Difference"],
            [
                [f"`{preset}`", "A pupil" if agent == "pupil" else f"`{agent}`", *map(text, row), error.text(4)]
                for (_, preset, agent), row, error in zip(cases, found, errors, strict=True)
            ],
        ),
        "A figure agrees if the interval of its difference from the check includes 0. An unbiased one with an honest "
        "interval does so in 19 rows of 20.",
        table(
            ["Figure", "Check", "Rows that agree", "Mean difference"],
            [
                ["Regret", "Luck-adjusted", *agreement(1, 3)],
                ["Regret", "Counted", *agreement(1, 2)],
                ["Sum of gaps", "Luck-adjusted", *agreement(0, 3)],
            ],
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {CIRCUS: measure_circus_divas, GAME: measure_step_right_up, "regret": measure_regret}
    parser.add_argument("part", nargs="?", choices=parts, help="measure only this part")
    parser.add_argument("--cost", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.cost:
        print(json.dumps(figure((cost,))))
    else:
        for part in [arguments.part] if arguments.part else parts:
            parts[part]()
