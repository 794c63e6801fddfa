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


def against_peers():
    with one_core():
        contenders = {game: random_play(game, BATCH) for game in GAMES}
        contenders |= {f"{game} x10": random_play(game, 10 * BATCH) for game in GAMES}
        contenders |= {f"{game} general": random_play(game, BATCH, specialise=False) for game in GAMES}
        contenders |= {f"{game} aec": peers.aec_loop(ballyhoo.env(game)) for game in GAMES}
        contenders |= {"tictactoe": peers.tictactoe(), "pig": peers.open_spiel_pig()}
        pgx_games = ("kuhn_poker", "tic_tac_toe")
        contenders |= {(name, scan): peers.pgx_game(name, BATCH, scan) for name in pgx_games for scan in (1, 32)}
        rates = race(contenders)
    pgx = {name: max(rates[name, 1], rates[name, 32], key=np.median) for name in pgx_games}
    for game in GAMES:
        batch = f"{game}, batch of {BATCH:,}"
        for name in pgx_games:
            yield Comparison(batch, f"Pgx `{name}`", rates[game], pgx[name])
        yield Comparison(batch, "PettingZoo `tictactoe`", rates[game], rates["tictactoe"])
        yield Comparison(
            f"{batch}, `specialise=False`", "Pgx `kuhn_poker`", rates[f"{game} general"], pgx["kuhn_poker"]
        )
        yield Comparison(batch, "OpenSpiel `pig`", rates[game], rates["pig"])
        yield Comparison(f"{game}, AEC loop", "PettingZoo `tictactoe`", rates[f"{game} aec"], rates["tictactoe"])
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
