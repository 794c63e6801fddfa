"""Weights shared among a game's interchangeable slots, so that what is learned of one holds for them all.

The network stays an ordinary one. Some units of each layer belong to a slot, and two weights are tied if swapping slots
takes one to the other. Swapping the slots of an observation then swaps its logits, and leaves its value as it is.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from torch import nn

from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.slots import Slots


class Ties:
    """The tied weights of the stock network's layers, with `share` of each hidden layer's units given to slots."""

    def __init__(self, linears: Sequence[nn.Linear], rules: Rules, share: float) -> None:
        slots = load_game(rules).part(Slots)
        seen, actions = zip(*slots.swaps(rules), strict=True)
        hidden = (slots.hidden_swaps(rules, share, linear.out_features) for linear in linears[:-1])
        # The last output is the value, which no swap moves.
        outputs = [np.append(swap, len(swap)) for swap in actions]
        layers = [seen, *hidden, outputs]
        self._tied = []
        for linear, (before, after) in zip(linears, pairwise(layers), strict=True):
            # Where each swap takes each entry of the flattened weight.
            pairs = [(out[:, None] * len(into) + into).ravel() for into, out in zip(before, after, strict=True)]
            for parameter, permutations in (linear.weight, pairs), (linear.bias, after):
                groups = torch.from_numpy(_orbits(permutations)).to(parameter.device)
                self._tied.append((parameter, groups, groups.bincount()))
                # A sum over a square root keeps the spread of the first weights.
                _tie(parameter.detach(), groups, groups.bincount().float().sqrt())

    def hold_through(self, optimizer: torch.optim.Optimizer) -> None:
        """Average tied gradients before each of the optimiser's steps, and tied weights after."""
        optimizer.register_step_pre_hook(lambda *_: self._average(gradients=True))
        optimizer.register_step_post_hook(lambda *_: self._average(gradients=False))

    def _average(self, gradients: bool) -> None:
        for parameter, groups, sizes in self._tied:
            # A frozen parameter has no gradient.
            if parameter.grad is not None:
                _tie(parameter.grad if gradients else parameter.detach(), groups, sizes)


def _tie(values: torch.Tensor, groups: torch.Tensor, divisors: torch.Tensor) -> None:
    """Replace each value by the sum of its group over that group's divisor."""
    flat = values.view(-1)
    sums = flat.new_zeros(len(divisors)).index_add_(0, groups, flat)
    torch.index_select(sums.div_(divisors), 0, groups, out=flat)


def _orbits(permutations: Sequence[np.ndarray]) -> np.ndarray:
    """For each item, the number of the group within which `permutations` move the item."""
    count = len(permutations[0])
    sources, targets = np.tile(np.arange(count), len(permutations)), np.concatenate(permutations)
    graph = coo_array((np.ones(len(sources)), (sources, targets)), shape=(count, count))
    _, groups = connected_components(graph, directed=False)
    return groups.astype(np.int64)
