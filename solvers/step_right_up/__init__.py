"""Agents for Step Right Up."""
