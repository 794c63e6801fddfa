"""Where the time goes, in measuring regret, in training and in `make_vec`."""

import cProfile
import pstats

from benchmarks.pages import GAMES
from benchmarks.release import regret, training, vector

# Each part is the whole time of the functions whose `file:name` ends so.
OF_REGRET = {
    "solving turns, mostly the networks' values of their results": ("._solve_turns>",),
    "looking up moves, and valuing hirings": ("._action_values>", "._list_turns>"),
}
OF_TRAINING = {
    "the passes, which threads share": ("passes.py:forward", "passes.py:backward"),
    "the optimiser": ("optimizer.py:wrapper",),
    "the games": ("arena.py:step_wait",),
}
OF_MAKE_VEC = {
    "the opponent's choices and moves": ("compiled_rival.py:play",),
    "the user's moves": ("raw_games.py:step",),
    "new arrays of observations": ("seat.py:observe",),
    "dealing again": ("raw_games.py:deal_next",),
}


def shares(work, parts, calls):
    work()
    with cProfile.Profile() as profile:
        for _ in range(calls):
            work()
    found = pstats.Stats(profile)
    seconds = {f"{file}:{name}": whole for (file, _, name), (_, _, _, whole, _) in found.stats.items()}
    spent = {part: sum(seconds[it] for it in seconds if it.endswith(ends)) for part, ends in parts.items()}
    spent["the rest"] = found.total_tt - sum(spent.values())
    return "; ".join(f"{part}: {its / found.total_tt:.0%}" for part, its in spent.items())


def rows():
    yield ["step-right-up, regret in wins", shares(regret("step-right-up"), OF_REGRET, 2)]
    yield from ([f"{game}, training", shares(training(game), OF_TRAINING, 10)] for game in GAMES)
    yield from ([f"{game}, `make_vec`", shares(vector(game), OF_MAKE_VEC, 500)] for game in GAMES)
