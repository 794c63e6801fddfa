"""For stock Stable-Baselines3 algorithms: a `VecEnv` to train on."""
