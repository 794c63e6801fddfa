"""The example's language model, beside `random`: python -m benchmarks.language_model [FILE_OF_REPLIES]"""

import re
import sys
from importlib.metadata import version

import numpy as np
from scipy.special import ndtri

import ballyhoo
from ballyhoo.envs.text.prompts import PROMPT_VERSION, Prompter
from benchmarks.pages import publish, table
from examples.language_model import MODEL, SmallModel

GAME, GAMES, SEED = "circus-divas", 40, 0
# The agents that cost nothing also play this many.
MANY_GAMES = 4000


class FirstListed(ballyhoo.Agent):
    """Makes the move that a prompt lists first, as a model that cannot read the position may."""

    def act_batch(self, observations, masks):
        prompts = map(Prompter(self.rules).situation, observations, masks)
        return np.array([self.rules.action_names.index(re.search(r"\[(.+?)\]", it)[1]) for it in prompts])


def played_by(agent, games, **more):
    return ballyhoo.evaluate(GAME, agent, regret=True, games=games, seed=SEED, **more)


def margin(estimate):
    return (estimate.high - estimate.low) / 2


def row(name, played):
    regret, counted = played.win_regret, played.results[0].score
    score, wanted = regret.score.mean, margin(regret.per_game)
    paired = played.games * (margin(counted) / wanted) ** 2
    independent = score * (1 - score) * (ndtri(0.975) / wanted) ** 2
    figures = [regret.per_game.text(), regret.score.text(), counted.text()]
    return [name, f"{played.games:,}", *figures, f"{paired:,.0f}", f"{independent:,.0f}"]


def went_alike(one, other):
    """Whether two agents had the same result, money and regret on every deal."""
    ours, theirs = one.results[0].outcome, other.results[0].outcome
    return all(np.allclose(ours[name].sums, theirs[name].sums) for name in ("score", "money", "regret"))


if __name__ == "__main__":
    model = played_by(SmallModel, GAMES, replies=sys.argv[1] if sys.argv[1:] else None)
    rows, counts = [row(MODEL.partition("/")[2], model)], model.replies[model.agent]
    for name, agent in ("`random`", "random"), ("The first move listed", FirstListed):
        rows += [row(name, played_by(agent, games)) for games in (GAMES, MANY_GAMES)]
    reading = "The last agent always makes the move that the prompt lists first, in an order drawn from the position."
    if went_alike(model, played_by(FirstListed, GAMES)):
        reading += " **The model had that agent's result, money and regret on every deal.**"
    headings = ["Agent", "Games", "Regret", "Score, by regret", "Score, counted", "Paired games", "Independent games"]
    publish(
        "language-model",
        "A small language model",
        "python -m benchmarks.language_model",
        f"[The example's agent](../examples/language_model.py) plays Circus Divas against `optimal`, with version "
        f"{PROMPT_VERSION} of the prompts and transformers {version('transformers')}. Its reply is started with `[` "
        f"and decoded greedily. It made {counts.moves} moves, with {counts.retries} retries and {counts.forfeits} "
        f"forfeits. The seed is {SEED}, and intervals are 95%. Each move's value is exact, so a regret is an estimate "
        "only because the games are a sample.",
        table(headings, rows),
        reading,
        "The score by regret is a half less the regret. The last two columns are how many counted games would give as "
        "narrow an interval. Paired games play each stream of dice from both seats, as Ballyhoo's matches do: that "
        "figure is the games played, times the squared ratio of the two intervals' widths. For independent games it is "
        "*p*(1 - *p*)(1.96 / *m*)², where *p* is the score by regret and *m* is half its interval's width. From "
        f"{GAMES} games both are rough, since a good player's regret comes from a few costly moves.",
    )
