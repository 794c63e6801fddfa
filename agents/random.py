"""The agent that plays any legal move."""

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.envs.jit import compiled


class RandomAgent(Agent):
    """Chooses uniformly among the legal actions."""

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        actions = np.empty(len(masks), np.int64)
        _pick(np.ascontiguousarray(masks, np.int8), self.rng.random(len(masks)), actions)
        return actions


@compiled(allocates=True)
def _pick(masks: np.ndarray, draws: np.ndarray, actions: np.ndarray) -> None:
    # No branch depends on a mask, since the processor could not predict it.
    legal = np.zeros(masks.shape[1] + 1, np.uint8)
    for row in range(len(masks)):
        count = np.uintp(0)
        for action in range(masks.shape[1]):
            legal[count] = action
            count += np.uintp(np.uint8(masks[row, action]) & 1)
        actions[row] = legal[np.uint32(draws[row] * np.int32(count))]
