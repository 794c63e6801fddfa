"""For stock Stable-Baselines3 algorithms: a `VecEnv` to train on, and their models as agents."""
