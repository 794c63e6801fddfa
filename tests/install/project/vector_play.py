"""Print the rewards of two environments, stepped in this process or by the start method that is named."""

import json
import sys

from gymnasium.vector import AsyncVectorEnv, SyncVectorEnv

import envs

if __name__ == "__main__":
    method, makers = sys.argv[1], [envs.make] * 2
    vector = SyncVectorEnv(makers) if method == "here" else AsyncVectorEnv(makers, context=method)
    _, info = vector.reset(seed=0)
    rewards = []
    for _ in range(200):
        _, reward, _, _, info = vector.step(info["action_mask"].argmax(axis=1))
        rewards += reward.tolist()
    vector.close()
    print(json.dumps(rewards))
