"""Where the time goes, by sampling the stack. As a program, it profiles the first run of the code that it is given."""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress

INTERVAL, SECONDS = 0.0005, 3
# A sample goes to the innermost frame whose `module:function` has one of these words.
IN_PLAY = {
    "the compiled step": ("RawGames.step", "LoneGame.move"),
    "checks of input": ("Batch._check",),
    "the opponent's choices": ("Rivals.moves",),
    "finding who is to move": ("Seat._let_opponent_move",),
    "dealing again": ("Batch.deal_next",),
    "copying observations": ("Seat.observe", "GameEnv.observe"),
    "rewards and infos": ("step_wait", "SeatVectorEnv._observe", "GameEnv._publish", "AECEnv.last"),
    "other bookkeeping": ("Batch.step", "Seat.step", "Env.step", "Env.reset"),
    "choosing random moves": ("work",),
}
AT_FIRST = {"imports": ("importlib",), "LLVM": ("llvmlite.binding",), "numba's front end": ("numba.core",)}


def shares(work, kinds, rest="the rest"):
    """Each kind's share of the time that `work` takes, in words."""
    spent, rng, due = Counter(), random.Random(0), 0.0

    def schedule():
        nonlocal due
        # Even intervals would fall into step with a loop.
        due = time.perf_counter() + (delay := rng.expovariate(1 / INTERVAL))
        signal.setitimer(signal.ITIMER_REAL, max(delay, 1e-6))

    def sample(_, frame):
        # A signal waits for a compiled call to return, and the wait belongs to that call too.
        elapsed, found = INTERVAL + time.perf_counter() - due, []
        while frame and not found:
            name = f"{frame.f_globals.get('__name__')}:{frame.f_code.co_qualname}"
            found, frame = [kind for kind, words in kinds.items() if any(it in name for it in words)], frame.f_back
        spent[found[0] if found else rest] += elapsed
        schedule()

    signal.signal(signal.SIGALRM, sample)
    schedule()
    with suppress(SystemExit):
        work()
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    total = spent.total()
    return ", ".join(f"{kind} {part / total:.0%}" for kind, part in spent.most_common() if part >= total / 100)


def in_play(work):
    def repeat():
        deadline = time.perf_counter() + SECONDS
        while time.perf_counter() < deadline:
            work()

    work()
    return shares(repeat, IN_PLAY)


def at_first(code):
    """In a new process, with an empty cache. Only its main thread is sampled, so it should have one core."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "benchmarks.profiles", code]
        ran = subprocess.run(command, env=os.environ | {"BALLYHOO_CACHE_DIR": folder}, capture_output=True, check=True)
    return ran.stdout.decode().splitlines()[-1]


def rows():
    # Imported here, since a first run's imports are part of its profile.
    import ballyhoo
    from benchmarks import paths, peers, processes
    from benchmarks.release import GAMES, random_play
    from benchmarks.timing import one_core

    with one_core():
        for game in GAMES:
            yield [f"{game}, batch", in_play(random_play(game, paths.BATCH))]
            yield [f"{game}, `make_vec`", in_play(paths.vector(game))]
            yield [f"{game}, `sb3_env`", in_play(paths.sb3(game))]
            yield [f"{game}, AEC loop", in_play(peers.aec_loop(ballyhoo.env(game)))]
        yield from ([what, at_first(code)] for what, code in processes.FIRST_RUNS.items())


if __name__ == "__main__":
    print("", shares(lambda: exec(sys.argv[1], {}), AT_FIRST, "the work itself"), sep="\n")
