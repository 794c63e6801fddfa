"""Publish both tournaments and the balance findings: python -m benchmarks.comparisons [--small DIR]"""

import argparse
import time
from functools import partial
from pathlib import Path

import ballyhoo
from ballyhoo.api.reports import command_of
from ballyhoo.evaluation.reports.contests import standings_chart
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.evaluation.stats.tables import Table, markdown_text
from ballyhoo.experiments.execution.workers import Workers
from benchmarks import pages
from benchmarks.pages import BASELINES, GAMES

COMMAND = "python -m benchmarks.comparisons"
AGENTS = [*BASELINES, "pretrained"]


def section(result, *more):
    blocks = [block.markdown() if isinstance(block, Table) else markdown_text(block) for block in result.blocks()]
    return [f"## {result.rules.summary()}", *more, f"```sh\n{command_of(result)}\n```", *blocks]


def publish_tournaments(games):
    paragraphs, charts = [], []
    for game in GAMES:
        start = time.perf_counter()
        played = ballyhoo.tournament(game, AGENTS, games=games, jobs=None)
        took = f"It took {time.perf_counter() - start:.0f} s in {Workers(None).jobs} processes, their start included."
        paragraphs += section(played, took)
        charts.append(standings_chart(played, played.rules.title))
    (pages.RESULTS / "tournament.png").write_bytes(*pictures(charts, ["png"], width=9))
    picture = "![Ratings in both games, with 95% intervals](tournament.png)"
    pages.publish("tournament", "Tournaments", COMMAND, picture, *paragraphs)


def publish_balance(games, deals):
    # Longest first, so that two processes finish together.
    studies = [
        partial(ballyhoo.balance, "step-right-up", preset="boomtown", games=games, deals=deals),
        partial(ballyhoo.balance, "step-right-up", games=games, deals=deals),
        partial(ballyhoo.balance, "circus-divas", games=games),
    ]
    with Workers(None) as workers:
        found = list(workers.in_order(studies))[::-1]
    paragraphs = [text for study in found for text in section(study, f"**{markdown_text(study.finding)}**")]
    pages.publish("balance", "Game balance", COMMAND, *paragraphs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", metavar="DIR", type=Path, help="try it on small samples, writing here")
    if small := parser.parse_args().small:
        small.mkdir(parents=True, exist_ok=True)
        pages.RESULTS = small
    publish_tournaments(1000 if small else 100_000)
    publish_balance(*((300, 2) if small else (20_000, 100)))
