"""Learners, and the runs in which they train."""
