"""Each built-in game's parts, put together. pyproject.toml registers them as any plug-in's would."""
