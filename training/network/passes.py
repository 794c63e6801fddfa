"""Forward and backward passes through the network, from NumPy arrays to NumPy arrays.

Most of training is these small matrix products. On a CPU, NumPy's BLAS into reused buffers does them in under half
the time of autograd, so the chain rule is written out. Other devices and networks use autograd.

The products are too small for a library's own threads, which make them slower. So with more threads, each takes a share
of the rows through the whole network.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from ballyhoo.agents.learned.modules import torch_threads
from ballyhoo.agents.learned.policy import add_bias
from ballyhoo.core.threads import in_threads, usable_threads
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.training.network.stock import MaskedPolicy, Network

Result = TypeVar("Result")
# Handing fewer rows than this to a thread costs more than it saves.
_LEAST_ROWS = 512


class AutogradPasses:
    """Passes by torch's autograd, for any device and network."""

    def __init__(self, network: MaskedPolicy, threads: int = 1) -> None:
        self._network, self._threads = network, threads

    def attach(self) -> None:
        """Do nothing, since autograd always finds the network's current tensors."""

    def forward(self, observations: np.ndarray) -> np.ndarray:
        """(N, actions + 1) logits and value, good until the next call."""
        # A copy, since a user's module may change its input in place.
        with self._threaded():
            self._outputs = self._network(torch.tensor(observations, device=self._network.device))
        return self._outputs.numpy(force=True)

    def backward(self, gradient: np.ndarray) -> None:
        """Set each parameter's `grad`, given the gradient with respect to the last outputs."""
        self._network.zero_grad()
        with self._threaded():
            self._outputs.backward(torch.from_numpy(gradient).to(self._network.device))

    def _threaded(self) -> AbstractContextManager[None]:
        return torch_threads(self._threads) if self._threads > 1 else nullcontext()


class CpuPasses:
    """Passes by NumPy, for up to `rows` observations, in the memory of the stock network's own tensors."""

    def __init__(self, network: Network, rows: int) -> None:
        self._linears = network.linears
        self.attach()
        self._outputs = [np.empty((rows, len(bias)), np.float32) for _, bias in self._layers]
        self._errors = [np.empty_like(outputs) for outputs in self._outputs[:-1]]
        self._inputs: list[np.ndarray] = []

    def attach(self) -> None:
        """Find the network's weights and gradients again. A callback may have replaced, cleared or frozen them."""
        self._layers = [(it.weight.detach().numpy(), it.bias.detach().numpy()) for it in self._linears]
        self._weight_gradients = [_new_gradient(it.weight) for it in self._linears]
        self._bias_gradients = [_new_gradient(it.bias) for it in self._linears]
        self.gradients = self._weight_gradients + self._bias_gradients

    def forward(self, observations: np.ndarray) -> np.ndarray:
        self._inputs, values = [], observations
        for (weight, bias), outputs in zip(self._layers, self._outputs, strict=True):
            self._inputs.append(values)
            values = np.matmul(values, weight.T, out=outputs[: len(values)])
            # A floor of 0 is the ReLU, which the last layer lacks.
            floor = -np.inf if outputs is self._outputs[-1] else 0
            add_bias(values, bias, np.float32(floor))
        return values

    def backward(self, gradient: np.ndarray) -> None:
        np.matmul(np.ones(len(gradient), np.float32), gradient, out=self._bias_gradients[-1])
        for depth in reversed(range(len(self._layers))):
            np.matmul(gradient.T, self._inputs[depth], out=self._weight_gradients[depth])
            if depth:
                weight, _ = self._layers[depth]
                gradient = np.matmul(gradient, weight, out=self._errors[depth - 1][: len(gradient)])
                _through_relu(gradient, self._inputs[depth], self._bias_gradients[depth - 1])


class ThreadedPasses:
    """`CpuPasses` on parts of the rows. The cuts depend on `threads`, and never on the machine's cores."""

    def __init__(self, network: Network, rows: int, threads: int) -> None:
        self._parts = [CpuPasses(network, rows) for _ in range(_count_parts(rows, threads))]
        self._cuts: list[slice] = []
        self.attach()

    def attach(self) -> None:
        # The first part goes last, so its gradients are the network's own.
        for part in reversed(self._parts):
            part.attach()

    def forward(self, observations: np.ndarray) -> np.ndarray:
        rows = len(observations)
        count = _count_parts(rows, len(self._parts))
        self._cuts = [slice(*edges) for edges in pairwise(rows * place // count for place in range(count + 1))]
        return np.concatenate(self._each(CpuPasses.forward, observations))

    def backward(self, gradient: np.ndarray) -> None:
        self._each(CpuPasses.backward, gradient)
        first, *others = self._parts[: len(self._cuts)]
        for part in others:
            for total, share in zip(first.gradients, part.gradients, strict=True):
                total += share

    def _each(self, work: Callable[[CpuPasses, np.ndarray], Result], rows: np.ndarray) -> list[Result]:
        shares = [(part, rows[cut]) for part, cut in zip(self._parts, self._cuts, strict=False)]
        return in_threads(lambda share: work(*share), shares, min(len(shares), usable_threads()))


def _count_parts(rows: int, most: int) -> int:
    return max(min(most, rows // _LEAST_ROWS), 1)


def _new_gradient(parameter: torch.Tensor) -> np.ndarray:
    """An array that is the parameter's `grad`, unless the parameter is frozen."""
    gradient = torch.zeros_like(parameter)
    parameter.grad = gradient if parameter.requires_grad else None
    return gradient.numpy()


def passes_for(network: MaskedPolicy, rows: int, threads: int = 1) -> CpuPasses | ThreadedPasses | AutogradPasses:
    """The quickest passes that fit the network and its device."""
    if type(network) is Network and network.device.type == "cpu" and network.activation_fn is torch.nn.ReLU:
        return ThreadedPasses(network, rows, threads) if threads > 1 else CpuPasses(network, rows)
    return AutogradPasses(network, threads)


@contextmanager
def libraries_on_one_thread() -> Iterator[None]:
    """Hold torch and BLAS to one thread, for a trainer whose passes share out their own work."""
    with torch_threads(1), threadpool_limits(1, "blas"):
        yield


@jit_cached()
def _through_relu(gradient: np.ndarray, activations: np.ndarray, bias_gradient: np.ndarray) -> None:
    for unit in range(len(bias_gradient)):
        bias_gradient[unit] = 0
    for row in range(len(gradient)):
        for unit in range(len(bias_gradient)):
            value = gradient[row, unit] * np.float32(activations[row, unit] > 0)
            gradient[row, unit] = value
            bias_gradient[unit] += value
