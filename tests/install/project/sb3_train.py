"""Train MaskablePPO on processes of the start method that is named, and save `model.zip`."""

import sys

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import SubprocVecEnv

import envs

if __name__ == "__main__":
    vector = SubprocVecEnv([envs.make], start_method=sys.argv[1])
    MaskablePPO("MlpPolicy", vector, n_steps=64, n_epochs=1, seed=0).learn(64).save("model.zip")
    vector.close()
