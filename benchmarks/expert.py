"""The experts as a yardstick for the other agents: python -m benchmarks.expert [GAME]

Each game has its own part of the page. Figures are kept in runs/, so a stopped run goes on. Delete runs/expert/ to
measure again.
"""

import argparse
import json
import resource
import subprocess
import sys
import time

import numpy as np

import ballyhoo
from ballyhoo.agents.naming.builtin import available
from ballyhoo.evaluation.luck import without_luck
from ballyhoo.evaluation.stats.tally import Estimate, Tally
from benchmarks.pages import BASELINES, RESULTS, ROOT, hardware, table
from benchmarks.timing import one_core
from benchmarks.training_runs import Experiment, in_processes, kept

GAME = "step-right-up"
FIGURES = ROOT / "runs" / "expert"
PRESETS = ("default", "boomtown")
TABLES = [(preset, players) for preset in PRESETS for players in range(2, 7)]
# Fitting draws its games from streams of its own, and the recipe was tuned with other seeds than this.
SEED = 12
REGRET_GAMES, DUEL_GAMES, SHARE_GAMES, CALIBRATION_GAMES, TIMED_GAMES = 1200, 24_000, 2400, 12_000, 6000

CIRCUS = "circus-divas"
ONE_SET_FIT, BIG_TOP_FIT = (Experiment(CIRCUS, preset, 1, ("--expert",)) for preset in ("default", "big-top"))
CIRCUS_GAMES, ONE_SET_GAMES = 24_000, 6000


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


def circus_score(preset, agent, opponent):
    asked = {"games": ONE_SET_GAMES if preset == "default" else CIRCUS_GAMES, "seed": SEED, "luck_adjusted": True}
    (result,) = ballyhoo.evaluate(CIRCUS, agent, [opponent], preset=preset, **asked).results
    return [asked["games"], vars(result.score), vars(result.adjusted)]


def one_set_regrets(agent):
    """Its regret by the exact solver, and by the expert that was fitted for the same rules."""
    fitted = ONE_SET_FIT.folder(0)
    asked = {"agent": fitted if agent == "fitted" else agent, "regret": True, "seed": SEED}
    games = CIRCUS_GAMES if agent in ("fitted", "pretrained") else ONE_SET_GAMES
    found = (ballyhoo.evaluate(CIRCUS, games=games, judge=judge, **asked) for judge in (None, fitted))
    return [games, *(vars(it.win_regret.per_game) for it in found)]


def big_top_calibration(agent):
    """From the same games: the regret, a half less that, the score counted and luck-adjusted, and the difference."""
    asked = {"regret": True, "luck_adjusted": True, "games": CIRCUS_GAMES, "seed": SEED}
    found = ballyhoo.evaluate(CIRCUS, agent, preset="big-top", **asked)
    regret, (result,) = found.win_regret, found.results
    adjusted = without_luck(result.outcome["score"], result.outcome["luck"])
    difference = Tally(adjusted.sums + regret.outcome["regret"].sums, adjusted.counts).estimate().taken_from(0.5)
    return [vars(it) for it in (regret.per_game, regret.score, result.score, result.adjusted, difference)]


def big_top_speed():
    """Games a second of processor time: the expert against itself, and in measuring a regret. The median of five."""

    def rate(agent, seed, **asked):
        start = time.process_time()
        ballyhoo.evaluate(CIRCUS, agent, ["expert"], preset="big-top", games=TIMED_GAMES, seed=seed, **asked)
        return TIMED_GAMES / (time.process_time() - start)

    with one_core():
        rates = [(rate("expert", seed), rate("pretrained", seed, regret=True)) for seed in range(6)]
    return np.median(rates[1:], axis=0).tolist()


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


def publish_part(title, game, *paragraphs):
    """Write one game's part of the page, and leave the other's as it is."""
    page = RESULTS / "expert.md"
    old = page.read_text(encoding="utf-8").split("\n## ")[1:] if page.exists() else []
    parts = {part.partition("\n")[0]: f"## {part.strip()}" for part in old}
    made_by = f"Made by `python -m benchmarks.expert {game}`, on {hardware()}."
    method = f"Matches use seed {SEED}, which neither fitting nor tuning saw, with seats rotated and 95% intervals."
    parts[title] = "\n\n".join([f"## {title}", made_by, method, *paragraphs])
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
    checks = {agent: figure((big_top_calibration, agent)) for agent in agents}
    playing, measuring = figure((big_top_speed,))
    publish_part(
        "Circus Divas",
        CIRCUS,
        "### The method, marked by the exact solver",
        f"`ballyhoo train {CIRCUS} --expert` fits an expert for one set of dice, where the solver gives the truth. The "
        "last row is that expert's own regret. The last column is what it says as the `--judge` of each agent, in "
        "games against itself and not against `optimal`.",
        table(
            ["Agent", "Games", "Exact regret", "Regret by the fitted expert"],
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
        "### Regret and calibration in `big-top`",
        "If the expert's values are right, a half less an agent's regret is its score against the expert. Each row is "
        f"`ballyhoo eval {CIRCUS} AGENT --preset big-top --regret --luck-adjusted --games {CIRCUS_GAMES} --seed {SEED}`"
        ". The last column is the score from regret less the luck-adjusted one.",
        table(
            ["Agent", "Regret", "Score from regret", "Counted", "Counted, luck-adjusted", "Difference"],
            [[f"`{agent}`", *map(text, row)] for agent, row in checks.items()],
        ),
        "### Cost of fitting and of play",
        f"`ballyhoo train {CIRCUS} --expert --preset big-top` makes the shipped expert, and takes "
        f"{BIG_TOP_FIT.cpu_seconds(0) / 60:.1f} minutes of processor time on one core. The fit for one set takes "
        f"{ONE_SET_FIT.cpu_seconds(0) / 60:.1f}. In a second of processor time the `big-top` expert plays "
        f"{round(playing, -2):,.0f} games against itself, or measures `pretrained`'s regret in "
        f"{round(measuring, -2):,.0f} (medians of five matches of {TIMED_GAMES:,}).",
    )


def measure_step_right_up():
    agents = [*BASELINES, "pretrained"]
    distances = [(distance, *at, agent, REGRET_GAMES) for at in TABLES for agent in rivals(*at, agents)]
    scores = [
        (score, *at, "expert", rival, DUEL_GAMES if at[1] == 2 else SHARE_GAMES)
        for at in TABLES
        for rival in rivals(*at, agents[-2:])
    ]
    checks = [(calibration, players, agent) for players in (2, 4) for agent in agents[2:]]
    jobs = [*scores, *checks, *distances]
    found = dict(zip(jobs, in_processes(figure, jobs), strict=True))
    ratios, peaks = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.expert", "--cost"], cwd=ROOT))
    publish_part(
        "Step Right Up",
        GAME,
        "### Distance from the expert",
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
        "### Calibration",
        f"If the expert's values are right, an even share less an agent's regret is its score among experts. Each row "
        f"is {CALIBRATION_GAMES:,} games of `default`. The last column is the first figure less the third.",
        table(
            ["Players", "Agent", "From regret", "Counted", "Counted, luck-adjusted", "Difference"],
            [
                [job[1], f"`{job[2]}`", *map(text, it), f"{it[0]['mean'] - it[2]['mean']:+.4f}"]
                for job, it in ((job, found[job]) for job in checks)
            ],
        ),
        "### Cost of play",
        f"On one core, {TIMED_GAMES:,} games against `heuristic` take {np.median(ratios):.1f} times as long with "
        f"`expert` as with `pretrained` ({min(ratios):.1f} to {max(ratios):.1f} in {len(ratios)} turns). The process "
        f"peaks at {peaks[0]:.0f} MB after the first such match, and {peaks[-1]:.0f} MB after the sixth.",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = {CIRCUS: measure_circus_divas, GAME: measure_step_right_up}
    parser.add_argument("game", nargs="?", choices=parts, help="measure only this game")
    parser.add_argument("--cost", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.cost:
        print(json.dumps(figure((cost,))))
    else:
        for game in [arguments.game] if arguments.game else parts:
            parts[game]()
