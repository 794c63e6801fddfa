"""Generalised advantage estimation for games in which players take turns."""

import numpy as np
from numpy.typing import ArrayLike

from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.compiling import jit_cached


def per_player_gae(
    values: ArrayLike, movers: ArrayLike, rewards: ArrayLike, dones: ArrayLike, gamma: float, gae_lambda: float
) -> tuple[np.ndarray, np.ndarray]:
    """Advantages along each player's own decisions.

    The next state's value belongs to the next mover, so a decision looks ahead to the same player's next one, and
    collects every reward that the player gets on the way, whoever moved. A decision whose player neither moves again
    nor finishes within the rollout is not known: leave it out of the loss. The returns are `advantages + values[:-1]`.
    Those are most often the decisions that end a turn, which biases the rest unless rollouts span several rounds.

    Args:
        values: (T + 1, N) the mover's estimate before each step, and last in the position after the rollout.
        movers: (T + 1, N) who is to move in each of those positions.
        rewards: (T, N, players) what each step paid every player.
        dones: (T, N) whether the step ended its game.
        gamma: The discount for each of a player's own decisions.
        gae_lambda: From 0, which trusts the next value, to 1, which trusts only the rewards.

    Returns:
        (T, N) float32 advantages, and (T, N) bools for those that are known.

    Raises:
        InputError: If a shape or a number is not as above.
    """
    values, rewards = (np.ascontiguousarray(it, np.float32) for it in (values, rewards))
    movers, dones = np.asarray(movers), np.ascontiguousarray(dones, bool)
    if not _shapes_agree(values, movers, rewards, dones):
        raise InputError(
            "Values and movers are shaped (T + 1, N), rewards (T, N, players) and dones (T, N), "
            f"not {values.shape}, {movers.shape}, {rewards.shape} and {dones.shape}."
        )
    seats = rewards.shape[2]
    if movers.dtype.kind not in "iu" or not ((movers >= 0) & (movers < seats)).all():
        raise InputError(f"With rewards for {seats} players, a mover is a whole number from 0 to {seats - 1}.")
    if not (0 <= gamma <= 1 and 0 <= gae_lambda <= 1):
        raise InputError(f"gamma and gae_lambda must be from 0 to 1, not {gamma} and {gae_lambda}.")
    return _advantages(values, movers.astype(np.int32), rewards, dones, float(gamma), float(gae_lambda))


def _shapes_agree(values: np.ndarray, movers: np.ndarray, rewards: np.ndarray, dones: np.ndarray) -> bool:
    if rewards.ndim != 3:
        return False
    steps, games, _ = rewards.shape
    return values.shape == movers.shape == (steps + 1, games) and dones.shape == (steps, games)


@jit_cached(allocates=True)
def _advantages(
    values: np.ndarray, movers: np.ndarray, rewards: np.ndarray, dones: np.ndarray, gamma: float, gae_lambda: float
) -> tuple[np.ndarray, np.ndarray]:
    steps, games, seats = rewards.shape
    advantages, known = np.zeros((steps, games), np.float32), np.zeros((steps, games), np.bool_)
    next_value, next_advantage, collected = np.zeros((3, games, seats))
    has_next = np.zeros((games, seats), np.bool_)
    for game in range(games):
        next_value[game, movers[steps, game]] = values[steps, game]
        has_next[game, movers[steps, game]] = True
    for step in range(steps - 1, -1, -1):
        for game in range(games):
            for seat in range(seats):
                if dones[step, game]:
                    next_value[game, seat] = next_advantage[game, seat] = collected[game, seat] = 0
                    has_next[game, seat] = True
                collected[game, seat] += rewards[step, game, seat]
            seat = movers[step, game]
            if has_next[game, seat]:
                ahead = next_value[game, seat] + gae_lambda * next_advantage[game, seat]
                advantages[step, game] = collected[game, seat] + gamma * ahead - values[step, game]
                known[step, game] = True
            next_value[game, seat], next_advantage[game, seat] = values[step, game], advantages[step, game]
            collected[game, seat] = 0
            has_next[game, seat] = True
    return advantages, known
