"""Where training meets Stable-Baselines3: a `VecEnv` for its stock algorithms, and its private names."""
