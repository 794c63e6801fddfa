"""The spaces over which the reference learners were tuned. Each has two rounds, and the second adds to the first."""

FIRST_TRIALS, TRIALS = 8, 10

_UPDATES = {"learning_rate": (2e-3, 2e-2), "minibatch": [512, 1024, 2048], "epochs": [1, 2, 3]}
_CRITIC = {"gae_lambda": (0.3, 0.9), "value_weight": (0.5, 8.0)}
FIRST = {
    "ppo": _UPDATES | _CRITIC | {"entropy_bonus": (0.05, 0.4), "num_games": [32, 64, 128, 256]},
    "plain-ppo": _UPDATES | _CRITIC | {"entropy_bonus": (0.05, 0.4), "num_games": [64, 128, 256, 512]},
    "maskable-ppo": _UPDATES | _CRITIC | {"entropy_bonus": (0.05, 0.4), "num_games": [512, 1024, 2048]},
    "mmd": _UPDATES | _CRITIC | {"magnet": (0.05, 0.4), "stay_near": (0.02, 0.5), "num_games": [64, 128, 256, 512]},
    "pqn": _UPDATES
    | {
        "q_lambda": (0.1, 0.8),
        "last_epsilon": (0.02, 0.3),
        "exploring_share": (0.1, 0.8),
        "num_games": [64, 128, 256, 512],
    },
    "gumbel": _UPDATES
    | {"scale": (1.0, 16.0), "td_lambda": (0.3, 0.9), "value_weight": (0.5, 8.0), "num_games": [256, 512, 1024, 2048]},
}

SECOND = {
    "ppo": {
        "learning_rate": (1.5e-3, 6e-3),
        "entropy_bonus": (0.15, 0.35),
        "num_games": [128, 256],
        "minibatch": [1024, 2048],
        "epochs": [3, 4],
        "gae_lambda": (0.35, 0.65),
        "value_weight": (0.25, 1.0),
    },
    "plain-ppo": {
        "learning_rate": (3e-3, 5e-3),
        "entropy_bonus": (0.14, 0.24),
        "num_games": [256, 128],
        "minibatch": [768, 1024],
        "epochs": [4, 3],
        "gae_lambda": (0.58, 0.72),
        "value_weight": (0.6, 1.6),
    },
    "maskable-ppo": {
        "learning_rate": (3e-3, 5e-3),
        "entropy_bonus": (0.08, 0.18),
        "num_games": [1024, 512],
        "minibatch": [512, 1024],
        "epochs": [4, 3],
        "gae_lambda": (0.65, 0.8),
        "value_weight": (0.5, 1.5),
    },
    "mmd": {
        "learning_rate": (3.5e-3, 6e-3),
        "magnet": (0.1, 0.22),
        "stay_near": (0.01, 0.05),
        "num_games": [128, 256],
        "minibatch": [1024, 512],
        "epochs": [4, 3],
        "gae_lambda": (0.55, 0.7),
        "value_weight": (1.0, 3.0),
    },
    "pqn": {
        "learning_rate": (1.5e-3, 4e-3),
        "q_lambda": (0.05, 0.3),
        "last_epsilon": (0.05, 0.15),
        "exploring_share": (0.15, 0.4),
        "num_games": [128, 256],
        "minibatch": [1024, 512],
        "epochs": [4, 3],
    },
    "gumbel": {
        "learning_rate": (3e-3, 6e-3),
        "scale": (2.0, 4.0),
        "td_lambda": (0.5, 0.65),
        "value_weight": (3.0, 10.0),
        "num_games": [512, 1024],
        "minibatch": [2048, 1024],
        "epochs": [4, 3],
    },
}
