"""PettingZoo's checkers, imported with no warning."""

import warnings

with warnings.catch_warnings():
    # PettingZoo's test package imports one of its own games by a route that it has deprecated.
    warnings.filterwarnings("ignore", "The old environment creation API", DeprecationWarning)
    from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test, state_test

__all__ = ["api_test", "parallel_api_test", "parallel_seed_test", "render_test", "seed_test", "state_test"]
