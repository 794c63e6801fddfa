"""An expert that is wrong everywhere."""

import numpy as np

from ballyhoo.solvers.expert import Expert, ValueNetworks, Weights


def nonsense(rules):
    """An expert whose values swing widely, and have nothing to do with the game."""
    (phases, inputs), rng = Expert.of(rules).shape(rules), np.random.default_rng(0)
    shapes = (phases, inputs + 1, 64), (phases, 65, 64), (phases, 65)
    return ValueNetworks(rules, Weights(*(rng.normal(0, 0.25, shape).astype(np.float32) for shape in shapes)))
