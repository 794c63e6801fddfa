"""The fitted expert of Circus Divas, for rules that are too large to solve."""
