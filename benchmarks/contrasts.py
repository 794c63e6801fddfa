"""What learned and perfect play know, with the pictures for the manual: python -m benchmarks.contrasts"""

import ballyhoo
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.evaluation.reports.strategy_card import StrategyCard
from benchmarks.pages import ROOT, publish

# Each with the pictures to draw: a file's name, and words that are in its situation.
CONTRASTS = [
    ("step-right-up", "pretrained", "heuristic", {"learned-rolling": "In round 1, with"}),
    ("circus-divas", "pretrained", "heuristic", {}),
    ("step-right-up", "expert", "pretrained", {"best-hiring": "shill"}),
    (
        "step-right-up",
        "expert",
        "heuristic",
        {"best-rolling": "rolls on and expert stops", "best-chasing": "heuristic stops"},
    ),
    ("circus-divas", "optimal", "heuristic", {"perfect-consoling": "consoles", "perfect-hiring": "optimal passes"}),
]

if __name__ == "__main__":
    blocks = ["Each is `ballyhoo contrast GAME FIRST SECOND`, with seed 0. Worths are estimates, with 95% intervals."]
    for game, first, second, drawn in CONTRASTS:
        found = ballyhoo.contrast(game, first, second)
        heading = f"## {found.rules.title}: `{first}` and `{second}`"
        blocks += [heading, f"Each played {found.games:,} games. {found.finding}", found.table().markdown()]
        for name, words in drawn.items():
            card = StrategyCard.of(next(it for it in found.situations if words in it.text))
            (ROOT / "docs" / "images" / f"{name}.png").write_bytes(*pictures([card], ["png"]))
    publish("contrasts", "What learned and perfect play know", "python -m benchmarks.contrasts", *blocks)
