"""The values of Step Right Up."""
