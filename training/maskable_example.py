"""Stock MaskablePPO on Ballyhoo's VecEnv. Copy this file and change it.

python -m ballyhoo.training.maskable_example [GAME] [STEPS]
"""

import sys

from sb3_contrib import MaskablePPO

import ballyhoo


def main(game: str = "circus-divas", steps: str = "1000000") -> None:
    envs = ballyhoo.sb3_env(game, num_envs=1024, opponent="heuristic", on_illegal="raise")
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=32,
        batch_size=1024,
        n_epochs=2,
        learning_rate=3e-3,
        gamma=1.0,
        gae_lambda=0.6,
        seed=0,
    )
    model.learn(int(steps))

    for result in ballyhoo.evaluate(game, ballyhoo.from_sb3(model, game), games=10_000).results:
        print(f"against {result.opponent}: {(result.score or result.margin).text()}, {result.verdict}")


if __name__ == "__main__":
    main(*sys.argv[1:3])
