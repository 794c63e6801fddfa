"""Playing, watching and replaying in a terminal."""
