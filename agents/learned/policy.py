"""A trained policy, and its file: safetensors weights with a JSON header. Nothing in it is ever run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ballyhoo.agents.learned.own_network import NetworkClass, OwnNetwork
from ballyhoo.core.errors import InputError, choose, require_extra
from ballyhoo.core.files import File
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.engine.meter import Help, note_help
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.weights_file import WeightsFile, read_tensor

POLICY_FILE = WeightsFile("policy", "policy.safetensors", "ballyhoo", 3)
Layer = tuple[np.ndarray, np.ndarray]
MAX_HIDDEN_LAYERS = 8
MAX_WIDTH = 2048
_HEAD, _PROBE = ("value.weight", "value.bias"), ("probe.observations", "probe.outputs")

# Each may overwrite its argument. The slopes are PyTorch's defaults.
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda values: np.maximum(values, 0, out=values),
    "tanh": lambda values: np.tanh(values, out=values),
    "leaky_relu": lambda values: np.maximum(values, 0.01 * values, out=values),
    "elu": lambda values: np.expm1(values, out=values, where=values < 0),
}


@dataclass(frozen=True, eq=False)
class Policy:
    """A network from an observation to a logit for each action: fully connected `layers`, or the user's `own`.

    Attributes:
        rules: The rules that it was trained under.
        layers: Float32 `(weight, bias)` pairs, each weight shaped (outputs, inputs).
        command: The command that made it.
        activation: What comes between the layers: `relu`, `tanh`, `leaky_relu` or `elu`.
        value_head: A layer of one output beside the last of `layers`, in units of `rules.reward_unit`.
        own: The weights of a user's own network, in place of `layers`.
        teacher: The agent that it, or the policy that it started from, learned to imitate. Empty if there was none.
    """

    rules: Rules
    layers: Sequence[Layer] = field(repr=False)
    command: str = ""
    activation: str = "relu"
    value_head: Layer | None = field(default=None, repr=False)
    own: OwnNetwork | None = field(default=None, repr=False)
    teacher: str = ""

    def logits(self, observations: np.ndarray) -> np.ndarray:
        """The network's preferences.

        Args:
            observations: (N, size) observations.

        Returns:
            (N, actions) logits, before masking.
        """
        self._note_use()
        return self.own.outputs(observations)[:, :-1] if self.own else self._through(self.layers, observations)

    def values(self, observations: np.ndarray) -> np.ndarray:
        """The estimate that it learned in training.

        Args:
            observations: (N, size) observations.

        Returns:
            (N,) the reward that each mover can still expect.

        Raises:
            InputError: If it has no value head.
        """
        self._note_use()
        if self.own:
            return self.own.outputs(observations)[:, -1] * np.float32(self.rules.reward_unit)
        if self.value_head is None:
            raise InputError(
                "This policy has no value head: files of format 1 and SB3 models hold none. "
                "A short run that starts from it (`ballyhoo train --init`) learns one."
            )
        layers = [*self.layers[:-1], self.value_head]
        return self._through(layers, observations)[..., 0] * np.float32(self.rules.reward_unit)

    def _note_use(self) -> None:
        """Only a run gives a policy its command, so a learner's own has none."""
        if self.command:
            note_help(Help.PRETRAINED)

    def _through(self, layers: Sequence[Layer], observations: np.ndarray) -> np.ndarray:
        values = np.asarray(observations, np.float32)
        for depth, (weight, bias) in enumerate(layers):
            values, hidden = values @ np.asarray(weight, np.float32).T, depth < len(layers) - 1
            if hidden and self.activation == "relu" and values.shape[1:] == np.shape(bias):
                add_bias(values, np.asarray(bias, np.float32), np.float32(0))
            else:
                values += bias
                values = ACTIVATIONS[self.activation](values) if hidden else values
        return values

    def _joined(self) -> list[Layer]:
        """The layers with the value as one more output of the last. With no value head, that output is 0."""
        weight, bias = self.layers[-1]
        head = self.value_head or (np.zeros_like(weight[:1]), np.zeros_like(bias[:1]))
        return [*self.layers[:-1], (np.concatenate([weight, head[0]]), np.concatenate([bias, head[1]]))]

    def to_torch(self) -> Any:
        """A copy to train on or export.

        Returns:
            A `torch.nn.Module` that returns (N, actions) logits and (N,) values, in units of `reward_unit`.

        Raises:
            InputError: Without the `train` extra, or if the class of a user's own network has not been named.
        """
        self._note_use()
        if self.own:
            return self.own.module()
        require_extra("train", "A torch module", "torch")
        from ballyhoo.agents.learned.modules import Mlp

        return Mlp(self._joined(), self.activation)

    def with_network(self, network: NetworkClass, name: str = "The policy") -> "Policy":
        """This policy of a user's own network, with the class that it needs to play."""
        if self.own is None:
            raise InputError(f"{name} has the stock network, so it takes no class of yours.")
        return replace(self, own=self.own.named(network))

    @property
    def is_within_limits(self) -> bool:
        """Whether a policy file can hold so many layers, of such widths."""
        widths = [len(bias) for _, bias in self.layers]
        return len(widths) <= MAX_HIDDEN_LAYERS + 1 and max(widths, default=0) <= MAX_WIDTH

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
        inputs = rules.layout.size
        for depth, (weight, _) in enumerate(self.layers):
            if np.shape(weight)[1:] != (inputs,):
                raise InputError(
                    f"{name} has a weight of shape {np.shape(weight)} in layer {depth}. A weight is shaped "
                    f"(outputs, inputs), and that layer has {inputs} inputs."
                )
            inputs = len(weight)

    def save(self, path: File, steps: int | None = None, finished: bool = True) -> None:
        """Write the policy file, atomically.

        Args:
            path: Where to write it.
            steps: The steps of training, to note in the file.
            finished: Whether those were all the steps of its run.

        Raises:
            OSError: If the file cannot be written. Any old one is then untouched.
        """
        layers = {f"layer{depth}": it for depth, it in enumerate(self.layers)} | {"value": self.value_head}
        tensors = {
            f"{name}.{part}": np.ascontiguousarray(tensor, np.float32)
            for name, layer in layers.items()
            for part, tensor in zip(("weight", "bias"), layer or (), strict=False)
        }
        if self.own:
            tensors = {f"own/{name}": tensor for name, tensor in self.own.state.items()}
            tensors |= {f"loose/{name}": tensor for name, tensor in self.own.loose.items()}
            tensors |= dict(zip(_PROBE, self.own.probe or (), strict=False))
        header = {"command": self.command, "activation": self.activation, "network": self.own and self.own.name}
        POLICY_FILE.save(
            path, tensors, self.rules, **header, teacher=self.teacher or None, steps=steps, finished=finished
        )

    @classmethod
    def load(cls, path: File) -> "Policy":
        """Read a policy. Nothing in the file is run.

        Args:
            path: A policy file, or a run folder.

        Returns:
            The policy, with the rules that it was trained under.

        Raises:
            InputError: If the file is missing, damaged, over 256 MiB or from a newer Ballyhoo.
        """

        def read(file: Any, rules: Rules, header: dict[str, Any]) -> Policy:
            command, teacher = str(header.get("command", "")), str(header.get("teacher", ""))
            if "network" in header:
                return cls(rules, (), command, own=_own_network(file, rules, str(header["network"])), teacher=teacher)
            activation = choose("activation", header.get("activation", "relu"), ACTIVATIONS)
            layers, head = _layers(file, rules), None
            if _HEAD[0] in file.keys():  # noqa: SIM118
                head = read_tensor(file, _HEAD[0], [1, layers[-1][0].shape[1]]), read_tensor(file, _HEAD[1], [1])
            return cls(rules, layers, command, activation, head, teacher=teacher)

        policy = POLICY_FILE.load(path, read)
        policy._note_use()
        return policy


@jit_cached()
def add_bias(values: np.ndarray, bias: np.ndarray, floor: np.float32) -> None:
    """`values = maximum(values + bias, floor)`, in one pass."""
    for row in range(len(values)):
        for unit in range(len(bias)):
            value = values[row, unit] + bias[unit]
            values[row, unit] = floor if value < floor else value


def _own_network(file: Any, rules: Rules, name: str) -> OwnNetwork:
    keys, probe = file.keys(), None
    try:
        state = {key.removeprefix("own/"): file.get_tensor(key) for key in keys if key.startswith("own/")}
        loose = {key.removeprefix("loose/"): file.get_tensor(key) for key in keys if key.startswith("loose/")}
    except (TypeError, AttributeError) as error:
        raise InputError(f"It holds a type of tensor that NumPy lacks: {error}") from None
    if _PROBE[0] in keys:
        rows, outputs = file.get_slice(_PROBE[0]).get_shape()[:1], len(rules.action_names) + 1
        probe = read_tensor(file, _PROBE[0], [*rows, rules.layout.size]), read_tensor(file, _PROBE[1], [*rows, outputs])
    return OwnNetwork(rules, name, state, loose, probe)


def _layers(file: Any, rules: Rules) -> list[Layer]:
    keys = set(file.keys())
    keys -= set(_HEAD) if keys >= set(_HEAD) else set()
    depth = len(keys) // 2
    expected = {f"layer{layer}.{part}" for layer in range(depth) for part in ("weight", "bias")}
    if keys != expected or not 1 <= depth <= MAX_HIDDEN_LAYERS + 1:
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
