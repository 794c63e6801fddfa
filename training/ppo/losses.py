"""The gradient of masked PPO's loss, compiled. Only legal actions are visited, and most decisions have two or three."""

from math import exp

import numpy as np

from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.training.network.rollout import legal_softmax

# The sums that `loss_gradient` adds to.
LOSSES = np.dtype([(name, "f8") for name in ("policy_loss", "value_loss", "entropy", "approx_kl", "clip_fraction")])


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
    """The gradient, with respect to the network's (N, actions + 1) `outputs`, of the mean of PPO's loss:

    -min(ratio x advantage, clipped ratio x advantage) - entropy_bonus x entropy + value_weight x (value - return)^2

    The loss is 0 where the advantage is not `known`.
    """
    gradient, sums, share = np.zeros_like(outputs), losses[0], 1 / len(outputs)
    legal, probs = np.zeros(masks.shape[1], np.int64), np.zeros(masks.shape[1])
    for row in range(len(outputs)):
        if not known[row]:
            continue
        logits, advantage = outputs[row], advantages[row]
        count, normaliser = legal_softmax(logits, masks[row], legal, probs)
        entropy = 0.0
        for place in range(count):
            entropy -= probs[place] * (logits[legal[place]] - normaliser)

        log_ratio = logits[actions[row]] - normaliser - old_log_probs[row]
        ratio = exp(min(log_ratio, 20.0))
        clipped = min(max(ratio, 1 - clip_range), 1 + clip_range)
        # Where the clipped term is the smaller, it is the loss, and has no gradient.
        policy_grad = ratio * advantage * (ratio * advantage <= clipped * advantage)
        for place in range(count):
            action, prob = legal[place], probs[place]
            entropy_grad = entropy_bonus * prob * (logits[action] - normaliser + entropy)
            gradient[row, action] = share * (policy_grad * (prob - (action == actions[row])) + entropy_grad)
        error = logits[-1] - returns[row]
        gradient[row, -1] = share * 2 * value_weight * error

        sums.policy_loss -= min(ratio * advantage, clipped * advantage)
        sums.value_loss += error * error
        sums.entropy += entropy
        sums.approx_kl += ratio - 1 - log_ratio
        sums.clip_fraction += ratio != clipped
    return gradient
