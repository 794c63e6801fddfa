"""A billion decisions with bounds checking on, at the extremes of every option: python -m benchmarks.soak"""

import os
import resource
import sys

os.environ["NUMBA_BOUNDSCHECK"] = "1"

import numba

import ballyhoo
from benchmarks.pages import table
from tests.envs.invariants import assert_invariants

DECISIONS = 10**9
GAMES = 2048
# Checking the invariants takes many times as long as a step. A prime cannot fall in with any game's rhythm.
CHECK_EVERY = 101
GROWTH_ALLOWED_MB = 1


def deck(size, faces):
    return [[f"Card {number}", faces(number)] for number in range(size)]


LARGEST = deck(200, lambda number: [1 + number % 5, 1 + (number + 1 + number // 5 % 4) % 5])
SMALLEST = deck(30, lambda number: [1 + 4 * (number % 2)])
EXTREMES = [
    ("circus-divas", {}),
    ("circus-divas", {"target": 5, "start_money": 4}),
    ("circus-divas", {"dice_sets": 4, "target": 5, "start_money": 4, "max_rounds": 1}),
    ("circus-divas", {"dice_sets": 4, "target": 1000, "start_money": 999, "max_rounds": 10_000}),
    ("circus-divas", {"target": 1000, "start_money": 4, "max_rounds": 10_000}),
    ("circus-divas", {"dice_sets": 3, "target": 1000, "start_money": 100, "max_rounds": 3}),
    ("step-right-up", {}),
    ("step-right-up", {"players": 1, "rounds": 2, "start_coins": 0, "payouts": [0] * 6, "hire_prices": []}),
    ("step-right-up", {"players": 1, "rounds": 5, "start_coins": 100, "payouts": [1000] * 6, "hire_prices": [0] * 5}),
    (
        "step-right-up",
        {"players": 6, "rounds": 5, "noun_deck": LARGEST, "descriptor_deck": SMALLEST, "hire_prices": [0] * 5},
    ),
    (
        "step-right-up",
        {"players": 3, "refunds_from": "anyone", "allow_debt": True, "start_coins": 0, "reward": "coins"},
    ),
    ("step-right-up", {"keep_employees": False, "open_hands": True, "start_coins": 100, "hire_prices": [1, 10**6]}),
]


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def soak(game, options, steps):
    games = ballyhoo.batch(game, GAMES, seed=0, on_illegal="raise", **options)
    # Random play seldom keeps a big staff or troupe for long, so a bold agent takes some of the steps.
    wanderer, spender = (ballyhoo.agent(name, games, seed=0) for name in ("random", "greedy"))
    for step in range(steps):
        agent = spender if step // 50 % 8 == 7 else wanderer
        games.step(agent.act_batch(games.observations, games.masks))
        if step % CHECK_EVERY == 0:
            assert_invariants(games)
        if step == steps // 10:
            warm = peak_mb()
    growth = peak_mb() - warm
    assert growth < GROWTH_ALLOWED_MB, f"memory grew by {growth:.1f} MB"
    return [games.rules.summary(), f"{steps * GAMES:,}", f"{games.records['episode'].sum():,}", f"{growth:.2f} MB"]


if __name__ == "__main__":
    assert numba.config.BOUNDSCHECK
    steps = -(-DECISIONS // (len(EXTREMES) * GAMES))
    rows = [soak(game, options, steps) for game, options in EXTREMES]
    print(table(["Rules", "Decisions", "Games finished", "Growth in peak memory"], rows))
    print(f"{steps * GAMES * len(EXTREMES):,} decisions with seed 0, and no failure.")
