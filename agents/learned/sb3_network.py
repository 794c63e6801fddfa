"""Turn the network of a stock Stable-Baselines3 model into a policy, which plays without torch."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeGuard

import numpy as np
import torch

from ballyhoo.agents.learned.policy import MAX_HIDDEN_LAYERS, MAX_WIDTH, Policy
from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.rules import Rules

MAX_QUANTILES = 1024


@dataclass(frozen=True)
class _Family:
    """Where a kind of policy keeps the layers that choose its action, and its default activation."""

    stack: str
    activation: str
    head: str | None = None
    quantiles: bool = False
    #: Outputs that come after those for the actions.
    spare: int = 0


_ACTOR_CRITIC = _Family("mlp_extractor.policy_net", "Tanh", head="action_net")
_OURS = _Family("stack", "ReLU", spare=1)
# By the module of the policy's class, which is all that a zip says of it outside a pickle.
_FAMILIES = {
    "stable_baselines3.common.policies": _ACTOR_CRITIC,
    "sb3_contrib.common.maskable.policies": _ACTOR_CRITIC,
    "stable_baselines3.dqn.policies": _Family("q_net.q_net", "ReLU"),
    "sb3_contrib.qrdqn.policies": _Family("quantile_net.quantile_net", "ReLU", quantiles=True),
    "ballyhoo.training.network.stock": _OURS,
    # As the zips of 0.1.0 and 0.2.0 name it.
    "ballyhoo.training.network": _OURS,
}
_ACTIVATIONS = {"ReLU": "relu", "Tanh": "tanh", "LeakyReLU": "leaky_relu", "ELU": "elu"}
# `torch.compile` wraps a module, and keeps it under this name.
_COMPILED = "_orig_mod"
# The weights that have no say in the choice of an action: a critic's, and a target network's.
_NOT_FOR_ACTING = re.compile(r"(mlp_extractor\.)?value_net\.|vf_features_extractor\.|\w+_target\.")
_OTHER_WAY = "Any model can play as a subclass of ballyhoo.Agent that calls its predict()."


@dataclass(frozen=True)
class StockNetwork:
    """What a live model and its zip both tell of a network. Nothing in it has been checked.

    Attributes:
        source: How an error's sentence starts, as in "The SB3 model x.zip".
        module: The module of the policy's class.
        options: The model's `policy_kwargs`, in which a class may be given by its `repr`.
        weights: The policy's `state_dict`.
        normalised: Whether it saw its observations through `VecNormalize`.
    """

    source: str
    module: str
    options: Mapping[str, Any]
    weights: Mapping[Any, Any]
    normalised: bool

    def policy(self, rules: Rules) -> Policy:
        """A copy of the network that makes the model's deterministic choice among the legal actions."""
        family = _FAMILIES.get(self.module)
        extractor = _class_name(self.options.get("features_extractor_class"), "stable_baselines3", "FlattenExtractor")
        if family is None or extractor != "FlattenExtractor":
            raise self._refusal(
                f"is not the MlpPolicy of PPO, MaskablePPO, A2C, TRPO, DQN or QRDQN, nor TurnPPO's. {_OTHER_WAY}"
            )
        if self.normalised:
            raise self._refusal(f"was trained under VecNormalize, which is no part of its network. {_OTHER_WAY}")
        activation = _class_name(self.options.get("activation_fn"), "torch", family.activation)
        if activation not in _ACTIVATIONS:
            raise self._refusal(f"has the activation {brief(activation)}, not {', '.join(_ACTIVATIONS)}. {_OTHER_WAY}")
        return Policy(rules, self._layers(family, rules), activation=_ACTIVATIONS[activation])

    @cached_property
    def _acting_weights(self) -> dict[str, Any]:
        """The weights that choose an action, by the names that they have with nothing compiled."""
        renamed = {str(key).replace(f"{_COMPILED}.", ""): tensor for key, tensor in self.weights.items()}
        return {key: tensor for key, tensor in renamed.items() if not _NOT_FOR_ACTING.match(key)}

    def _layers(self, family: _Family, rules: Rules) -> list[tuple[np.ndarray, np.ndarray]]:
        names: list[str] = []
        # Activations take the odd places in the stack.
        while f"{(name := f'{family.stack}.{2 * len(names)}')}.weight" in self._acting_weights:
            names.append(name)
        names += [family.head] if family.head else []
        plain = {f"{name}.{part}" for name in names for part in ("weight", "bias")}
        if others := sorted(self._acting_weights.keys() - plain):
            raise self._refusal(f"has {brief(others[0])}, which is no part of a plain MlpPolicy. {_OTHER_WAY}")
        if not 1 <= len(names) <= MAX_HIDDEN_LAYERS + 1:
            raise self._refusal(f"has {len(names):,} layers; the limit is 1 to {MAX_HIDDEN_LAYERS + 1}.")
        actions = len(rules.action_names)
        widest = [MAX_WIDTH] * (len(names) - 1) + [actions * MAX_QUANTILES if family.quantiles else MAX_WIDTH]
        layers = [self._layer(name, most) for name, most in zip(names, widest, strict=True)]
        if family.spare:
            layers[-1] = layers[-1][0][: -family.spare], layers[-1][1][: -family.spare]
        inputs, outputs = layers[0][0].shape[1], len(layers[-1][1])
        quantiles = max(1, outputs // actions) if family.quantiles else 1
        if (inputs, outputs) != (rules.layout.size, actions * quantiles):
            raise self._refusal(
                f"has {inputs:,} inputs and {outputs:,} outputs, but {rules.summary()} has {rules.layout.size} "
                f"observations and {actions} actions. Name the game and the rules that it was trained under."
            )
        if any(len(bias) != weight.shape[1] for (_, bias), (weight, _) in pairwise(layers)):
            raise self._refusal("is damaged: its layers do not join up.")
        # An action's value is the mean of its quantiles, so the last layer can be averaged instead.
        weight, bias = layers[-1]
        layers[-1] = weight.reshape(quantiles, actions, -1).mean(axis=0), bias.reshape(quantiles, -1).mean(axis=0)
        return layers

    def _layer(self, name: str, widest: int) -> tuple[np.ndarray, np.ndarray]:
        weight, bias = self._acting_weights.get(f"{name}.weight"), self._acting_weights.get(f"{name}.bias")
        if not (_is_dense(weight) and _is_dense(bias) and weight.ndim == 2 and bias.shape == weight.shape[:1]):
            raise self._refusal(f"is damaged: {name} is not a linear layer.")
        # Before copying, since a tensor can declare a shape far larger than its file.
        if not (1 <= weight.shape[0] <= widest and 1 <= weight.shape[1] <= MAX_WIDTH):
            raise self._refusal(f"has a layer of shape {tuple(weight.shape)}; the limit is 1 to {MAX_WIDTH:,} units.")
        weight, bias = (tensor.to(torch.float32).numpy(force=True).copy() for tensor in (weight, bias))
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise self._refusal(f"holds NaN or infinite weights in {name}.")
        return weight, bias

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self.source} {reason}")


def live_network(model: Any) -> StockNetwork:
    """The network of a model in memory."""
    if not (hasattr(model, "policy_class") and isinstance(getattr(model, "policy", None), torch.nn.Module)):
        raise InputError(f"Expected a Stable-Baselines3 model or the path of its zip, not {brief(model)}.")
    return StockNetwork(
        f"The {type(model).__name__} model",
        type(getattr(model.policy, _COMPILED, model.policy)).__module__,
        model.policy_kwargs,
        model.policy.state_dict(),
        getattr(model.get_vec_normalize_env(), "norm_obs", False),
    )


def _class_name(option: object, package: str, default: str) -> str:
    """The bare name of a class of `package`. Anything else keeps its full text, and so matches nothing."""
    if option is None:
        return default
    found = re.fullmatch(rf"<class '{package}\.[\w.]+\.(\w+)'>", str(option))
    return found[1] if found else str(option)


def _is_dense(tensor: object) -> TypeGuard[torch.Tensor]:
    if not isinstance(tensor, torch.Tensor):
        return False
    return tensor.layout == torch.strided and tensor.is_floating_point() and not (tensor.is_meta or tensor.is_nested)
