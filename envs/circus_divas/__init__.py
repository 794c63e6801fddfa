"""Circus Divas, by Meltdown Games: two circuses race to save $100."""
