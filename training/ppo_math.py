"""The arithmetic of masked PPO, compiled. Only legal actions are visited, and most decisions have two or three.

`outputs` is always the network's (N, actions + 1) logits and value.
"""

from math import exp, log

import numpy as np

from ballyhoo.envs.engine.compiling import jit_cached, jit_inline

# The sums that `loss_gradient` adds to.
LOSSES = np.dtype([(name, "f8") for name in ("policy_loss", "value_loss", "entropy", "approx_kl", "clip_fraction")])


@jit_inline
def _softmax(logits: np.ndarray, mask: np.ndarray, legal: np.ndarray, chances: np.ndarray) -> tuple[int, float]:
    """List the legal actions and their chances. Returns how many there are, and the log of the normaliser."""
    count = 0
    for action in range(len(mask)):
        legal[count] = action
        count += mask[action] != 0
    top, total = -np.inf, 0.0
    for place in range(count):
        top = max(top, logits[legal[place]])
    for place in range(count):
        chances[place] = exp(logits[legal[place]] - top)
        total += chances[place]
    for place in range(count):
        chances[place] /= total
    return count, top + log(total)


@jit_cached(allocates=True)
def sample(
    outputs: np.ndarray, masks: np.ndarray, draws: np.ndarray, actions: np.ndarray, log_probs: np.ndarray
) -> None:
    """Draw a legal action for each row, given uniform `draws`."""
    legal, chances = np.zeros(masks.shape[1], np.int64), np.zeros(masks.shape[1])
    for row in range(len(masks)):
        count, normaliser = _softmax(outputs[row], masks[row], legal, chances)
        chosen, below = 0, 0.0
        for place in range(count - 1):
            below += chances[place]
            chosen += below <= draws[row]
        actions[row] = legal[chosen]
        log_probs[row] = outputs[row, legal[chosen]] - normaliser


@jit_cached(allocates=True)
def per_player_gae(
    values: np.ndarray, movers: np.ndarray, rewards: np.ndarray, dones: np.ndarray, gamma: float, gae_lambda: float
) -> tuple[np.ndarray, np.ndarray]:
    """Generalised advantages along each player's own decisions, and which of them are known.

    The next state's value belongs to the next mover, so a decision looks ahead to the same player's next one, and
    collects every reward that the player gets on the way, whoever moved. `values` and `movers` are (T + 1, N), with the
    position after the rollout last; `rewards` is (T, N, seats) and `dones` (T, N). A decision whose player neither
    moves again nor finishes within the rollout is not known.
    """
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


@jit_cached(allocates=True)
def loss_gradient(
    outputs: np.ndarray,
    known: np.ndarray,
    masks: np.ndarray,
    actions: np.ndarray,
    old_log_probs: np.ndarray,
    advantages: np.ndarray,
    returns: np.ndarray,
    clip_range: float,
    entropy_bonus: float,
    value_weight: float,
    losses: np.ndarray,
) -> np.ndarray:
    """The gradient, with respect to `outputs`, of the mean of PPO's loss, which is 0 where not `known`:

    -min(ratio x advantage, clipped ratio x advantage) - entropy_bonus x entropy + value_weight x (value - return)^2
    """
    gradient, sums, share = np.zeros_like(outputs), losses[0], 1 / len(outputs)
    legal, chances = np.zeros(masks.shape[1], np.int64), np.zeros(masks.shape[1])
    for row in range(len(outputs)):
        if not known[row]:
            continue
        logits, advantage = outputs[row], advantages[row]
        count, normaliser = _softmax(logits, masks[row], legal, chances)
        entropy = 0.0
        for place in range(count):
            entropy -= chances[place] * (logits[legal[place]] - normaliser)

        log_ratio = logits[actions[row]] - normaliser - old_log_probs[row]
        ratio = exp(min(log_ratio, 20.0))
        clipped = min(max(ratio, 1 - clip_range), 1 + clip_range)
        push = ratio * advantage * (ratio * advantage <= clipped * advantage)
        for place in range(count):
            action, chance = legal[place], chances[place]
            spread = entropy_bonus * chance * (logits[action] - normaliser + entropy)
            gradient[row, action] = share * (push * (chance - (action == actions[row])) + spread)
        error = logits[-1] - returns[row]
        gradient[row, -1] = share * 2 * value_weight * error

        sums.policy_loss -= min(ratio * advantage, clipped * advantage)
        sums.value_loss += error * error
        sums.entropy += entropy
        sums.approx_kl += ratio - 1 - log_ratio
        sums.clip_fraction += ratio != clipped
    return gradient
