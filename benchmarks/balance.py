"""How fair each game is, and which choices matter: python -m benchmarks.balance [--small DIR]"""

import argparse
from functools import partial
from pathlib import Path

import ballyhoo
from ballyhoo.api.reports import command_of
from ballyhoo.evaluation.stats.tables import Table, markdown_text
from ballyhoo.experiments.execution.workers import Workers
from benchmarks import pages

COMMAND = "python -m benchmarks.balance"


def section(result):
    blocks = [block.markdown() if isinstance(block, Table) else markdown_text(block) for block in result.blocks()]
    finding = f"**{markdown_text(result.finding)}**"
    return [f"## {result.rules.summary()}", finding, f"```sh\n{command_of(result)}\n```", *blocks]


def publish_balance(games, deals):
    # Longest first, so that two processes finish together.
    studies = [
        partial(ballyhoo.balance, "step-right-up", preset="boomtown", games=games, deals=deals),
        partial(ballyhoo.balance, "step-right-up", games=games, deals=deals),
        partial(ballyhoo.balance, "circus-divas", games=games),
    ]
    with Workers(None) as workers:
        found = list(workers.in_order(studies))[::-1]
    paragraphs = [text for study in found for text in section(study)]
    pages.publish("balance", "Game balance", COMMAND, *paragraphs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", metavar="DIR", type=Path, help="try it on small samples, writing here")
    if small := parser.parse_args().small:
        small.mkdir(parents=True, exist_ok=True)
        pages.RESULTS = small
    publish_balance(*((300, 2) if small else (20_000, 100)))
