"""The PettingZoo environments, in which the caller plays every seat."""
