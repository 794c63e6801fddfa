"""This tree beside a release, in one run: python -m benchmarks.release [VERSION]

Each side is a process of its own, which does a turn's work when it is asked, so that the two take turns. Both run
this file, so it may use only names that the release has too.
"""

import argparse
import hashlib
import io
import itertools
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import gymnasium
import numpy as np

import ballyhoo
from benchmarks.timing import REPEATS, SLOW_REPEATS, Comparison, one_core, rate_of

ROOT = Path(__file__).resolve().parent.parent
# Releases have no tags.
COMMITS = {"0.1.0": "d84d66d", "0.2.0": "bacfa4d"}
RELEASE = "0.2.0"
GYM_IDS = {"circus-divas": "ballyhoo/CircusDivas-v0", "step-right-up": "ballyhoo/StepRightUp-v0"}
GAMES = tuple(GYM_IDS)
BATCH = 4096
# The presets may be tuned between releases, so both sides are given these.
SAME_RECIPE = {"layers": [64, 64], "gae_lambda": 0.6, "value_weight": 1.0, "eval_games": 0}
SAME_RECIPE |= {"learning_rate": 5e-3, "entropy_bonus": 0.15, "final_entropy_bonus": 0.05}
SAME_RECIPE |= {"num_games": 1024, "minibatch": 4096, "epochs": 1}


def random_play(game, games):
    """Random legal moves through the checked, public `step`, with observations and masks."""
    batch = ballyhoo.batch(game, games, seed=0, specialise=True)
    agent = ballyhoo.agent("random", batch, seed=0)

    def work():
        batch.step(agent.act_batch(batch.observations, batch.masks))
        return games

    return work


def vector(game):
    envs = gymnasium.make_vec(GYM_IDS[game], BATCH, opponent="heuristic")
    agent, (observations, infos) = ballyhoo.agent("random", envs, seed=0), envs.reset(seed=0)

    def work():
        nonlocal observations, infos
        observations, *_, infos = envs.step(agent.act_batch(observations, infos["action_mask"]))
        return BATCH

    return work


def training(game, threads=1):
    """A rollout of the default recipe, and its update."""
    from ballyhoo.training.ppo import TurnPPO
    from ballyhoo.training.recipe import Recipe

    config = subprocess.check_output([sys.executable, "-m", "ballyhoo", "config", game], encoding="utf-8")
    recipe = Recipe.parse(tomllib.loads(config)["train"] | {"threads": threads})
    model = TurnPPO(ballyhoo.multi_seat_env(game, recipe.num_games, seed=0), recipe)
    return lambda: model.learn(recipe.rollout_size, reset_num_timesteps=False) and recipe.rollout_size


def regret(game):
    """Each call plays new games, since the expert keeps the turns that it has solved."""
    seeds, games = itertools.count(), 6000
    asked = {"regret": True, "objective": "win", "games": games}
    return lambda: ballyhoo.evaluate(game, "pretrained", seed=next(seeds), **asked) and games


# Each with its games, and its repeats.
WORK = {
    f"batch of {BATCH:,}": (lambda game: random_play(game, BATCH), GAMES, REPEATS),
    f"`make_vec` of {BATCH:,}": (vector, GAMES, REPEATS),
    "training": (training, GAMES, REPEATS),
    "regret in wins": (regret, ["step-right-up"], SLOW_REPEATS),
}


def results(game):
    """Digests of seeded games, scores and trained weights."""
    games, seen = ballyhoo.batch(game, 4096, seed=7), hashlib.sha256()
    for agent in [ballyhoo.agent(name, games, seed=1) for name in ("random", "heuristic", "greedy", "cautious")] * 75:
        seen.update(b"".join(it.tobytes() for it in games.step(agent.act_batch(games.observations, games.masks))))
    small = {"target": 30} if game == "circus-divas" else {"deals": 10}
    scores = ballyhoo.evaluate(game, "heuristic", ["random", "greedy"], regret=True, games=3000, **small).to_json()
    regret = json.dumps([scores["regret"]["per_game"], scores["regret"]["by_kind"]])
    # A solver may add up its terms in another order.
    figures = json.dumps([scores["matches"], json.loads(regret, parse_float=lambda it: round(float(it), 10))])
    with tempfile.TemporaryDirectory() as folder:
        layers = ballyhoo.train(game, folder, steps="500k", recipe=SAME_RECIPE).policy.layers
    return {
        "seeded games": seen.hexdigest()[:12],
        "scores and regret": hashlib.sha256(figures.encode()).hexdigest()[:12],
        "trained weights": hashlib.sha256(b"".join(it.tobytes() for layer in layers for it in layer)).hexdigest()[:12],
    }


def serve():
    """Answer each line of stdin with a rate, or with the digests."""

    @cache
    def contender(what, game):
        work = WORK[what][0](game)
        work()
        return work

    for what, game in map(json.loads, sys.stdin):
        answer = results(game) if what == "results" else rate_of(contender(what, game))
        print(json.dumps(answer), flush=True)


def installed(release):
    """The environment of a process that imports that release's Ballyhoo."""
    folder = ROOT / "build" / f"release-{release}"
    if not folder.exists():
        with tempfile.TemporaryDirectory() as source:
            archive = subprocess.check_output(["git", "archive", COMMITS[release]], cwd=ROOT)
            with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                files.extractall(source, filter="data")
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", folder, source]
            subprocess.run(pip, check=True)
    return {"PYTHONPATH": str(folder)}


@contextmanager
def side(variables):
    """A function that puts a question to a process with these variables."""
    command, variables = [sys.executable, "-m", "benchmarks.release", "--serve"], os.environ | variables
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=ROOT, env=variables | {"OMP_NUM_THREADS": "1"}, **pipes) as process:

        def ask(*question):
            print(json.dumps(question), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield ask


def against_release(release=RELEASE, only=""):
    with one_core(), side({}) as ours, side(installed(release)) as theirs:
        for what, (_, games, repeats) in WORK.items():
            for game in games if only in what else ():
                rates = np.array([[ask(what, game) for ask in (ours, theirs)] for _ in range(repeats)])
                yield Comparison(f"{game}, {what}", release, *rates.T)


def changed_results(release):
    with side({}) as ours, side(installed(release)) as theirs:
        for game in GAMES:
            now, then = ours("results", game), theirs("results", game)
            yield from (f"{game}, {what}: {'the same' if now[what] == then[what] else 'CHANGED'}" for what in now)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", nargs="?", choices=COMMITS, default=RELEASE)
    parser.add_argument("--only", default="", help="time only the rows with these words")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    if (asked := parser.parse_args()).serve:
        serve()
    else:
        for comparison in against_release(asked.version, asked.only):
            print(*comparison.row(), sep=" | ")
        print(*changed_results(asked.version) if not asked.only else (), sep="\n")
