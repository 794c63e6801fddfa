"""The expert of Step Right Up, which plays to win."""
