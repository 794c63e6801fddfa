"""The spaces over which the reference learners were tuned. Each has two rounds, and the second adds to the first."""

FIRST_TRIALS, TRIALS = 8, 12

_UPDATES = {"learning_rate": (2e-3, 2e-2), "minibatch": [512, 1024, 2048], "epochs": [1, 2, 3]}
_CRITIC = {"gae_lambda": (0.3, 0.9), "value_weight": (0.5, 8.0)}
FIRST = {
    "ppo": _UPDATES | _CRITIC | {"entropy_bonus": (0.05, 0.4), "num_games": [32, 64, 128, 256]},
    "plain-ppo": _UPDATES | _CRITIC | {"entropy_bonus": (0.05, 0.4), "num_games": [64, 128, 256, 512]},
    "maskable-ppo": _UPDATES | _CRITIC | {"entropy_bonus": (0.05, 0.4), "num_games": [512, 1024, 2048]},
    "mmd": _UPDATES | _CRITIC | {"magnet": (0.05, 0.4), "stay_near": (0.02, 0.5), "num_games": [64, 128, 256, 512]},
    "pqn": _UPDATES
    | {"q_lambda": (0.1, 0.8), "last_epsilon": (0.02, 0.3), "exploring_share": (0.1, 0.8), "num_games": [64, 128, 256, 512]},
    "gumbel": _UPDATES
    | {"scale": (1.0, 16.0), "td_lambda": (0.3, 0.9), "value_weight": (0.5, 8.0), "num_games": [256, 512, 1024, 2048]},
}
