"""The games, the engine that runs them, and their adapters."""
