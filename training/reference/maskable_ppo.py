"""Stock MaskablePPO from sb3-contrib, in one seat, against its own latest copies.

It learns only from its own seat, though its opponents' decisions count towards the budget too.

    ballyhoo benchmark maskable-ppo
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

import ballyhoo

GAMES, ROLLOUT, MINIBATCH, EPOCHS, COPIES = 2048, 8, 1024, 1, 2


def maskable_ppo(task: Any, learning_rate: float = 1e-2, entropy_bonus: float = 0.05) -> Iterator[ballyhoo.Policy]:
    envs = ballyhoo.sb3_env(task.rules, GAMES, opponent="random", seed=task.seed, on_illegal="raise")
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        learning_rate=lambda _: learning_rate * (1 - task.progress),
        n_steps=ROLLOUT,
        batch_size=MINIBATCH,
        n_epochs=EPOCHS,
        gamma=1.0,
        gae_lambda=0.6,
        ent_coef=entropy_bonus,
        seed=task.seed,
        device="cpu",
    )
    # With no logger of its own, each call of `learn` would make a folder.
    model.set_logger(Logger(None, []))
    copies: deque[ballyhoo.Agent] = deque(maxlen=COPIES)
    while True:
        model.learn(ROLLOUT * GAMES, reset_num_timesteps=False, log_interval=None)  # type: ignore[arg-type]
        policy = ballyhoo.from_sb3(model)
        copies.append(ballyhoo.agent(policy, task.rules, sample=True))
        envs.set_opponent(list(copies))
        yield policy
