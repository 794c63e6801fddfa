"""The few situations in which one agent's moves differ most from another's, or from the best play."""
