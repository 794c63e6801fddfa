"""How PPO's recipe follows its budget.

A preset is tuned for its own `steps`. Cut short, it would make too few updates to learn much. So a shorter run has
smaller batches, learns from each rollout more than once, and starts with more entropy, to keep out of early traps.
"""

from math import ceil, log2
from typing import Any

from ballyhoo.configs.recipe import Recipe

FEWEST_GAMES, FEWEST_MINIBATCHES, LEAST_MINIBATCH = 16, 8, 256
SHORT_ENTROPY_BONUS = 0.2


def for_budget(full: Recipe, steps: int) -> dict[str, Any]:
    """The settings that change when a recipe that was tuned for `full.steps` gets only `steps`."""
    share = steps / full.steps
    if share >= 1:
        return {}
    entropy_bonus = share * full.entropy_bonus + (1 - share) * SHORT_ENTROPY_BONUS
    games = max(_scaled(full.num_games, share, 0.75), min(FEWEST_GAMES, full.num_games))
    minibatch = min(_scaled(full.minibatch, share, 0.5), games * full.rollout_steps // FEWEST_MINIBATCHES)
    return {
        "num_games": games,
        "minibatch": max(minibatch, min(LEAST_MINIBATCH, full.minibatch)),
        "epochs": max(full.epochs, 3 if share <= 1 / 16 else 2 if share <= 1 / 4 else 1),
        "entropy_bonus": max(full.entropy_bonus, round(entropy_bonus, 3)),
        "final_entropy_bonus": round(share * full.final_entropy_bonus, 3),
    }


def _scaled(size: int, share: float, power: float) -> int:
    """The size times that power of the share, to the nearest halving, so that minibatches still divide a rollout."""
    return ceil(size / 2 ** round(-power * log2(share)))
