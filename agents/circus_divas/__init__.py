"""Agents for Circus Divas."""
