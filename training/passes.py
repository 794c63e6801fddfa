"""Forward and backward passes through the network, from NumPy arrays to NumPy arrays.

Most of training is these small matrix products. On a CPU, NumPy's BLAS into reused buffers does them in under half
the time of autograd, so the chain rule is written out. Other devices and networks use autograd.
"""

import numpy as np
import torch

from ballyhoo.agents.policy import add_bias
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.training.network import MaskedPolicy, Network


class AutogradPasses:
    """For any device and network."""

    def __init__(self, network: MaskedPolicy) -> None:
        self._network = network

    def attach(self) -> None:
        """It holds nothing of the network's that could go stale."""

    def forward(self, observations: np.ndarray) -> np.ndarray:
        """(N, actions + 1) logits and value, good until the next call."""
        # A copy, since a user's module may change its input in place.
        self._outputs = self._network(torch.tensor(observations, device=self._network.device))
        return self._outputs.numpy(force=True)

    def backward(self, gradient: np.ndarray) -> None:
        """Set each parameter's `grad`, given the gradient with respect to the last outputs."""
        self._network.zero_grad()
        self._outputs.backward(torch.from_numpy(gradient).to(self._network.device))


class CpuPasses:
    """As `AutogradPasses`, for up to `rows` observations. It works in the memory of the network's own tensors."""

    def __init__(self, network: Network, rows: int) -> None:
        self._linears = network.linears
        self.attach()
        self._outputs = [np.empty((rows, len(bias)), np.float32) for _, bias in self._layers]
        self._errors = [np.empty_like(outputs) for outputs in self._outputs[:-1]]
        self._inputs: list[np.ndarray] = []

    def attach(self) -> None:
        """Find the network's weights and gradients again. A callback may have replaced, cleared or frozen them."""
        self._layers = [(it.weight.detach().numpy(), it.bias.detach().numpy()) for it in self._linears]
        self._grads = [(_new_gradient(it.weight), _new_gradient(it.bias)) for it in self._linears]

    def forward(self, observations: np.ndarray) -> np.ndarray:
        self._inputs, values = [], observations
        for (weight, bias), outputs in zip(self._layers, self._outputs, strict=True):
            self._inputs.append(values)
            values = np.matmul(values, weight.T, out=outputs[: len(values)])
            add_bias(values, bias, np.float32(-np.inf if outputs is self._outputs[-1] else 0))
        return values

    def backward(self, gradient: np.ndarray) -> None:
        np.matmul(np.ones(len(gradient), np.float32), gradient, out=self._grads[-1][1])
        for depth in range(len(self._layers) - 1, -1, -1):
            np.matmul(gradient.T, self._inputs[depth], out=self._grads[depth][0])
            if depth:
                gradient = np.matmul(gradient, self._layers[depth][0], out=self._errors[depth - 1][: len(gradient)])
                _through_relu(gradient, self._inputs[depth], self._grads[depth - 1][1])


def _new_gradient(parameter: torch.Tensor) -> np.ndarray:
    """An array that is the parameter's `grad`, unless the parameter is frozen."""
    gradient = torch.zeros_like(parameter)
    parameter.grad = gradient if parameter.requires_grad else None
    return gradient.numpy()


def passes_for(network: MaskedPolicy, rows: int) -> CpuPasses | AutogradPasses:
    """The quickest passes that fit the network and its device."""
    if type(network) is Network and network.device.type == "cpu" and network.activation_fn is torch.nn.ReLU:
        return CpuPasses(network, rows)
    return AutogradPasses(network)


@jit_cached()
def _through_relu(gradient: np.ndarray, activations: np.ndarray, bias_gradient: np.ndarray) -> None:
    for unit in range(len(bias_gradient)):
        bias_gradient[unit] = 0
    for row in range(len(gradient)):
        for unit in range(len(bias_gradient)):
            value = gradient[row, unit] * np.float32(activations[row, unit] > 0)
            gradient[row, unit] = value
            bias_gradient[unit] += value
