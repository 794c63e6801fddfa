"""Stock MaskablePPO from sb3-contrib, in one seat, against its own latest copies.

It learns only from its own seat, though its opponents' decisions count towards the budget too.

    ballyhoo benchmark maskable-ppo
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from torch import nn

import ballyhoo

ROLLOUT, COPIES = 8, 2


def maskable_ppo(
    task: Any,
    learning_rate: float = 0.00419,
    entropy_bonus: float = 0.16,
    num_games: int = 1024,
    minibatch: int = 512,
    epochs: int = 3,
    gae_lambda: float = 0.742,
    value_weight: float = 1.02,
) -> Iterator[ballyhoo.Policy]:
    """The learning rate and the entropy bonus both fall to 0 over the run."""
    envs = ballyhoo.sb3_env(task.rules, num_games, opponent="random", seed=task.seed, on_illegal="raise")
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda _: learning_rate * (1 - task.progress),
        n_steps=ROLLOUT,
        batch_size=minibatch,
        n_epochs=epochs,
        gamma=1.0,
        gae_lambda=gae_lambda,
        vf_coef=value_weight,
        policy_kwargs={"activation_fn": nn.ReLU, "optimizer_kwargs": {"eps": 1e-5, "fused": True}},
        seed=task.seed,
        device="cpu",
    )
    # With no logger of its own, each call of `learn` would make a folder.
    model.set_logger(Logger(None, []))
    copies: deque[ballyhoo.Agent] = deque(maxlen=COPIES)
    while True:
        model.ent_coef = entropy_bonus * (1 - task.progress)
        model.learn(ROLLOUT * num_games, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        policy = ballyhoo.from_sb3(model)
        copies.append(ballyhoo.agent(policy, task.rules, sample=True))
        envs.set_opponent(list(copies))
        yield policy
