"""A trained policy, and its file: safetensors weights with a JSON header. Nothing in it is ever run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError, choose
from ballyhoo.core.files import File
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.weights_file import WeightsFile, read_tensor

POLICY_FILE = WeightsFile("policy", "policy.safetensors", "ballyhoo", 1)
MAX_HIDDEN_LAYERS = 8
MAX_WIDTH = 2048

# Each may overwrite its argument. The slopes are PyTorch's defaults.
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda values: np.maximum(values, 0, out=values),
    "tanh": lambda values: np.tanh(values, out=values),
    "leaky_relu": lambda values: np.maximum(values, 0.01 * values, out=values),
    "elu": lambda values: np.expm1(values, out=values, where=values < 0),
}


@dataclass(frozen=True, eq=False)
class Policy:
    """A fully connected network from an observation to a logit for each action.

    Attributes:
        rules: The rules that it was trained under.
        layers: Float32 `(weight, bias)` pairs, each weight shaped (outputs, inputs).
        command: The command that made it.
        activation: What comes between the layers: `relu`, `tanh`, `leaky_relu` or `elu`.
    """

    rules: Rules
    layers: Sequence[tuple[np.ndarray, np.ndarray]]
    command: str = ""
    activation: str = "relu"

    def logits(self, observations: np.ndarray) -> np.ndarray:
        """(N, actions) logits for (N, size) observations, before masking."""
        values = np.asarray(observations, np.float32)
        for depth, (weight, bias) in enumerate(self.layers):
            if depth:
                values = ACTIVATIONS[self.activation](values)
            values = values @ weight.T
            values += bias
        return values

    def fits(self, rules: Rules) -> bool:
        """Whether these rules have the observations and actions that it was trained on."""
        own = self.rules
        return (rules.observation_names, rules.action_names) == (own.observation_names, own.action_names)

    def check_fits(self, rules: Rules, name: str = "The policy") -> None:
        """Refuse rules that it does not fit, calling it `name`."""
        if rules.game != self.rules.game:
            raise InputError(f"{name} is for {self.rules.game}, not {rules.game}.")
        if not self.fits(rules):
            raise InputError(
                f"{name} was trained for {self.rules.summary()}, and cannot play {rules.summary()}: the observations "
                f"differ ({self.rules.layout.size} entries against {rules.layout.size}). Use its own rules."
            )

    def save(self, path: File, steps: int | None = None) -> None:
        """Write the policy file, atomically, with the `steps` of training if they are given."""
        tensors = {
            f"layer{depth}.{part}": np.ascontiguousarray(tensor, np.float32)
            for depth, layer in enumerate(self.layers)
            for part, tensor in zip(("weight", "bias"), layer, strict=True)
        }
        POLICY_FILE.save(path, tensors, self.rules, command=self.command, activation=self.activation, steps=steps)

    @classmethod
    def load(cls, path: File) -> "Policy":
        """Read a policy file, or the one in a run folder."""

        def read(file: Any, rules: Rules, header: dict[str, Any]) -> Policy:
            activation = choose("activation", header.get("activation", "relu"), ACTIVATIONS)
            return cls(rules, _layers(file, rules), str(header.get("command", "")), activation)

        return POLICY_FILE.load(path, read)


def _layers(file: Any, rules: Rules) -> list[tuple[np.ndarray, np.ndarray]]:
    depth = len(file.keys()) // 2
    expected = {f"layer{layer}.{part}" for layer in range(depth) for part in ("weight", "bias")}
    if set(file.keys()) != expected or not 1 <= depth <= MAX_HIDDEN_LAYERS + 1:
        raise InputError(f"It should hold a weight and a bias for each of 1 to {MAX_HIDDEN_LAYERS + 1} layers.")
    layers, inputs = [], rules.layout.size
    for layer in range(depth):
        declared = file.get_slice(f"layer{layer}.weight").get_shape()
        outputs = len(rules.action_names) if layer == depth - 1 or not declared else declared[0]
        if not 1 <= outputs <= MAX_WIDTH:
            raise InputError(f"Layer {layer} has {outputs:,} units; the limit is 1 to {MAX_WIDTH:,}.")
        weight = read_tensor(file, f"layer{layer}.weight", [outputs, inputs])
        layers.append((weight, read_tensor(file, f"layer{layer}.bias", [outputs])))
        inputs = outputs
    return layers
