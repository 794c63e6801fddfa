"""Small PPO runs, and ways to stop them."""

import os
from pathlib import Path

import numpy as np
import pytest
from stable_baselines3.common.callbacks import BaseCallback

import ballyhoo
from ballyhoo.core.interruption import Interrupted

GAME = "step-right-up"
FORMAT_1_RUN = Path(__file__).parents[1] / "samples" / "run-format1"
# Rules with no expert, so that no time goes on measuring regret.
RULES = {"start_coins": 4}
RECIPE = {"num_games": 64, "rollout_steps": 16, "minibatch": 256, "layers": [16], "eval_games": 0}
RECIPE |= {"steps": 6 * 1024, "head_start": 0.5, "checkpoint_seconds": 0}
# For a network of the user's own.
OWN = {key: value for key, value in RECIPE.items() if key != "layers"}


class At(BaseCallback):
    """Does something partway through the third rollout."""

    def __init__(self, deed):
        super().__init__()
        self.deed = deed

    def _on_step(self):
        if self.num_timesteps == 2560:
            self.deed()
        return True


def train(folder, **arguments):
    return ballyhoo.train("step-right-up", folder, **({"recipe": RECIPE, **RULES} | arguments))


def resume(folder):
    return ballyhoo.train("step-right-up", folder, resume=True)


def weights(trained):
    return np.concatenate([part.ravel() for layer in trained.policy.layers for part in layer])


def stop_with(folder, number, **arguments):
    with pytest.raises(Interrupted, match=f"--resume --out {folder}|out='{folder}' and resume=True"):
        train(folder, callbacks=[At(lambda: os.kill(os.getpid(), number))], **arguments)


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}
