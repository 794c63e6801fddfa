"""Environments whose observations are prompts, and whose actions are replies."""
