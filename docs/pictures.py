"""Draw the pictures of play in docs/images: python -m docs.pictures"""

import io
from pathlib import Path

import numpy as np

import ballyhoo
from ballyhoo.envs.rendering.canvas import picture
from ballyhoo.envs.step_right_up.cards import faces_of
from ballyhoo.envs.step_right_up.view import sixes
from ballyhoo.evaluation.reports.pictures import pictures
from ballyhoo.solvers.yardsticks import Yardsticks
from ballyhoo.tabletop.analysis import Analysis
from ballyhoo.tabletop.game_report import chances_chart
from ballyhoo.tabletop.playthrough import Playthrough
from ballyhoo.tabletop.terminal.screen import Screen
from ballyhoo.tabletop.terminal.show import Show

IMAGES = Path(__file__).parent / "images"
SEEDS = range(20)
RIVALS = ["heuristic", "cautious"]


def story(game, agents, seed, **options):
    """Every narrated line of a game between scripted agents, with the hands face up."""
    record = ballyhoo.watch(game, agents, seed=seed, out=io.StringIO(), **options)
    show = Show(Playthrough(record.rules, seed), record.players, seed, Screen(io.StringIO()), plain=False, reveal=True)
    for action in record.actions:
        show.move(action)
    return show.story


def still(name, agents, score, **options):
    """Save the moment that scores highest in a few games."""
    line = max((line for seed in SEEDS for line in story(name, agents, seed, **options)), key=score)
    picture(line.scene, line.text).save(IMAGES / f"{name}.png", optimize=True)


def busy_tantrum(line):
    return "throws a tantrum" in line.text, sum(star.face > 0 for star in line.scene.props)


def busy_sale(line):
    game = line.scene.game
    midway = line.text.startswith("The Sale") and game["round"] == 1 and sixes(line.scene)[0] < 3
    matches = sum(game["dice"][face - 1] for face in faces_of(game["product"][1]))
    return bool(midway), matches, game["dice"].sum()


def short_drama(lines):
    """Two tantrums, in as few frames as may be."""
    return min(sum("throws a tantrum" in line.text for line in lines), 2), -len(lines)


def chances():
    """The chart of the game, among a few, in which the chances swing most."""
    agents = ["expert", "heuristic"]
    records = (ballyhoo.watch("step-right-up", agents, seed=seed, out=io.StringIO()) for seed in SEEDS)
    analyses = (Analysis(record, Yardsticks(record.rules).find("win")) for record in records)
    chart = chances_chart(max(analyses, key=lambda it: np.abs(np.diff(it.chances[:-1, 0])).sum()))
    (IMAGES / "chances.png").write_bytes(*pictures([chart], ["png"]))


def main():
    IMAGES.mkdir(exist_ok=True)
    chances()
    still("circus-divas", RIVALS, busy_tantrum)
    still("step-right-up", [*RIVALS, "greedy"], busy_sale, preset="boomtown")
    seed = max(SEEDS, key=lambda seed: short_drama(story("circus-divas", RIVALS, seed, target=30)))
    ballyhoo.watch("circus-divas", RIVALS, seed=seed, target=30, gif=IMAGES / "watch.gif", out=io.StringIO())


if __name__ == "__main__":
    main()
