"""Games played without a terminal, and the committed samples. To refresh the playthroughs:

python -m tests.tabletop.games
"""

import io
from pathlib import Path

import ballyhoo
from tests.envs.tables import GAMES

SAMPLES = Path(__file__).parents[1] / "samples"


def sample(game):
    return SAMPLES / f"{game}-record.json"


def playthrough(game):
    return SAMPLES / f"{game}-playthrough.txt"


def told(function, *arguments, **options):
    """The record that `play`, `watch` or `replay` returns, and what it wrote."""
    out = io.StringIO()
    return function(*arguments, out=out, **options), out.getvalue()


def played(game=None, vs="heuristic", lines=(), then="1", **options):
    """Type `lines`, and then `then` at every prompt."""
    waiting = iter(lines)
    options = {"review": False} | options
    return told(ballyhoo.play, game, vs, ask=lambda prompt: next(waiting, then), **options)


def flat(text):
    """The text as if it had never been wrapped."""
    return " ".join(text.split())


if __name__ == "__main__":
    for name in GAMES:
        playthrough(name).write_text(told(ballyhoo.replay, sample(name))[1], encoding="utf-8")
