"""The speed of the environments and of matches."""

import threading
import time
from collections import defaultdict

import numpy as np

import ballyhoo
from ballyhoo.core.threads import in_slices, in_threads
from benchmarks import peers
from benchmarks.pages import GAMES
from benchmarks.release import random_play
from benchmarks.timing import SECONDS, Comparison, one_core, race

BATCH = 4096
THREADED_BATCHES = (65_536, 262_144)


def threaded_play(game, games, threads):
    """The same, with the choosing of moves shared among the threads too."""
    batch = ballyhoo.batch(game, games, seed=0, threads=threads)
    # An agent for each thread, since threads would queue for a shared generator.
    agents = defaultdict(lambda: ballyhoo.agent("random", batch, seed=len(agents)))
    actions = np.zeros(games, np.int64)

    def choose(start, stop):
        agent = agents[threading.get_ident()]
        actions[start:stop] = agent.act_batch(batch.observations[start:stop], batch.masks[start:stop])

    def work():
        in_slices(choose, games, threads, least=BATCH)
        batch.step(actions)
        return games

    return work


def unshared_play(game, games):
    """Two threads with half the games each, which never wait for each other: all that this machine can give."""
    halves = [random_play(game, games // 2) for _ in range(2)]

    def work():
        deadline = time.perf_counter() + SECONDS

        def until_deadline(half):
            steps = 0
            while time.perf_counter() < deadline:
                steps += half()
            return steps

        return sum(in_threads(until_deadline, halves, 2))

    return work


def match(game, games):
    def work():
        ballyhoo.evaluate(game, "heuristic", ["random"], games=games)
        return games

    return work


def only_writing(game):
    """The machine's limit: filling a batch's observations with zeros."""
    observations = np.empty((BATCH, 4 * ballyhoo.make_rules(game).layout.size), np.uint8)
    return lambda: observations.fill(0) or BATCH


def against_peers(pufferlib):
    with one_core():
        contenders = {game: random_play(game, BATCH) for game in GAMES}
        contenders |= {f"{game} x10": random_play(game, 10 * BATCH) for game in GAMES}
        contenders |= {f"{game} general": random_play(game, BATCH, specialise=False) for game in GAMES}
        contenders |= {f"{game} limit": only_writing(game) for game in GAMES}
        others = {"OpenSpiel `pig`": peers.open_spiel_pig()}
        others |= {"PufferLib `tripletriad`": peers.tripletriad(pufferlib, BATCH)} if pufferlib else {}
        pgx_games = ("kuhn_poker", "tic_tac_toe")
        contenders |= {(name, scan): peers.pgx_game(name, BATCH, scan) for name in pgx_games for scan in (1, 32)}
        rates = race(contenders | others)
    rates |= {f"Pgx `{name}`": max(rates[name, 1], rates[name, 32], key=np.median) for name in pgx_games}
    for game in GAMES:
        batch, kuhn = f"{game}, batch of {BATCH:,}", "Pgx `kuhn_poker`"
        for peer in kuhn, "Pgx `tic_tac_toe`", *others:
            yield Comparison(batch, peer, rates[game], rates[peer])
        yield Comparison(batch, "only writing its observations", rates[game], rates[f"{game} limit"])
        yield Comparison(f"{batch}, `specialise=False`", kuhn, rates[f"{game} general"], rates[kuhn])
        yield Comparison(f"{game}, batch of {10 * BATCH:,}", f"batch of {BATCH:,}", rates[f"{game} x10"], rates[game])


def scaling():
    for game in GAMES:
        for games in THREADED_BATCHES:
            contenders = {threads: threaded_play(game, games, threads) for threads in (1, 2)}
            rates = race(contenders | {"unshared": unshared_play(game, games)})
            what = f"{game}, two threads, batch of {games:,}"
            yield Comparison(what, "one thread", rates[2], rates[1])
            yield Comparison(f"{what}, as two separate halves", "one thread", rates["unshared"], rates[1])
        rates = race({games: match(game, games) for games in (24_000, 240_000)})
        yield Comparison(f"{game}, `eval` of 240,000 games", "of 24,000", rates[240_000], rates[24_000])
