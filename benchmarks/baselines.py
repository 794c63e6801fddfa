"""The scripted baselines against each other: python -m benchmarks.baselines"""

import ballyhoo
from ballyhoo.agents.baselines.circus_divas import SeventyRule
from benchmarks.pages import publish, table

GAMES = 200_000


def rows(game, opponents, **options):
    evaluation = ballyhoo.evaluate(game, "heuristic", opponents, games=GAMES, **options)
    for result in evaluation.results:
        score = result.score.text(4) if result.score else ""
        yield [evaluation.rules.summary(), result.opponent, score, result.money.text(), result.opponent_money.text()]


if __name__ == "__main__":
    others = ["random", "greedy", "cautious"]
    publish(
        "heuristics",
        "The heuristics against the other baselines",
        "python -m benchmarks.baselines",
        f"{GAMES:,} games a row, seed 0, with 95% intervals. `SeventyRule` hires the cheapest while under $70, "
        "and always consoles.",
        table(
            ["Game", "Against", "Score of `heuristic`", "Its money", "Their money"],
            [
                *rows("circus-divas", [*others, SeventyRule]),
                *rows("step-right-up", others),
                *rows("step-right-up", ["cautious"], players=1),
            ],
        ),
    )
