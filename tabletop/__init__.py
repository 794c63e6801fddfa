"""Playing, watching and replaying games in a terminal."""
