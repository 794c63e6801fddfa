"""Play a thousand games at once through Gymnasium's vector API, which runs on the batch engine.

python examples/gymnasium_vector.py
"""

import gymnasium
import numpy as np

import ballyhoo


def main(num_envs=1024, steps=500, seed=0):
    envs = gymnasium.make_vec("ballyhoo/CircusDivas-v0", num_envs=num_envs, opponent="random", on_illegal="raise")
    agent = ballyhoo.agent("heuristic", envs, seed)
    results = []

    observations, info = envs.reset(seed=seed)
    for _ in range(steps):
        # A game that has just ended ignores its action and is dealt again.
        actions = agent.act_batch(observations, info["action_mask"])
        observations, rewards, terminated, truncated, info = envs.step(actions)
        results.extend(rewards[terminated | truncated])
    print(f"Heuristic won {np.mean(np.array(results) > 0):.1%} of {len(results):,} games against random.")
    return results


if __name__ == "__main__":
    main()
