"""Rule presets and training recipes, and the reading of config files."""
