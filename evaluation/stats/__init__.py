"""Intervals, ratings and tables."""
