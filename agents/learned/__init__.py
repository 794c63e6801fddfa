"""Trained policies: their files, the agent that plays one, and policies from torch modules and SB3 models."""
