"""Tune the constants of both `heuristic` agents on a grid: python -m benchmarks.tune_heuristics

It uses its own seed, which no published result does.
"""

from itertools import product

import ballyhoo
from ballyhoo.agents.baselines import circus_divas as circus
from ballyhoo.agents.baselines import step_right_up as sellers

SEED = 9001
GAMES = 60_000


def tune(heuristic, rules, opponent, **grid):
    """Print the best settings: by score against `opponent`, or in solitaire by coins."""
    ranked = []
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        variant = type("Variant", (heuristic,), settings)
        result = ballyhoo.evaluate(rules, variant, [opponent], games=GAMES, seed=SEED).results[0]
        ranked.append((result.score or result.money, settings))
    print(rules.summary())
    for estimate, settings in sorted(ranked, key=lambda entry: -entry[0].mean)[:5]:
        print(f"  {estimate.text(4)}  {settings}")


if __name__ == "__main__":
    tune(
        circus.Heuristic,
        ballyhoo.make_rules("circus-divas"),
        circus.SeventyRule,
        margin=(0.3, 0.7, 1.0, 1.3),
        thrift=(12, 16, 20, 26, 1000),
    )
    tune(
        sellers.Heuristic,
        ballyhoo.make_rules("step-right-up", preset="boomtown", players=1),
        "cautious",
        bargain=(0.1, 0.2),
        mix=((0, 0, 1), (1, 0, 1), (2, 0, 3), (1, 0, 2), (1, 0, 3), (2, 1, 3)),
    )
