"""Self-play with stock MaskablePPO: after each rollout, the opponents become the learner's latest copies."""

from collections import deque

from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback

import ballyhoo


class PlayRecentCopies(BaseCallback):
    def __init__(self, copies=4):
        super().__init__()
        self.copies = deque(maxlen=copies)

    def _on_rollout_start(self):
        self.copies.append(ballyhoo.from_sb3(self.model))
        self.training_env.env_method("set_opponent", list(self.copies))

    def _on_step(self):
        return True


def main(game="circus-divas", steps=1_000_000):
    envs = ballyhoo.sb3_env(game, num_envs=512, opponent="random", on_illegal="raise")
    settings = {
        "n_steps": 32,
        "batch_size": 1024,
        "n_epochs": 2,
        "learning_rate": 3e-3,
        "gamma": 1.0,
        "gae_lambda": 0.6,
    }
    model = MaskablePPO("MlpPolicy", envs, seed=0, **settings).learn(steps, PlayRecentCopies())
    evaluation = ballyhoo.evaluate(game, ballyhoo.from_sb3(model), games=6000)
    print(evaluation.table().markdown())
    return evaluation


if __name__ == "__main__":
    main()
