"""On its way out."""

from ballyhoo.solvers.yardstick import Yardstick as Solver

__all__ = ["Solver"]
