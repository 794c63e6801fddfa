"""The games in OpenSpiel. Only this package imports it."""
