"""PPO on Stable-Baselines3, self-play and run folders. The only importer of torch."""
