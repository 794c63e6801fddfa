"""Identities of agents: text that is the same only if their play is. Sweeps and resumed runs compare them."""

import hashlib

from ballyhoo.agents.learned.agent import LearnedAgent
from ballyhoo.agents.learned.own_network import network_identity
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import YardstickAgent
from ballyhoo.envs.rules import Rules


def policy_identity(policy: Policy) -> str | None:
    """A hash of what decides a policy's moves. The code of a user's own network is known only by its `identity`."""
    if policy.own:
        code = network_identity(policy.own.network)
        weights = [tensor for _, tensor in sorted((policy.own.state | policy.own.loose).items())]
    else:
        code = policy.activation
        weights = [tensor for layer in policy.layers for tensor in layer]
    if not code:
        return None
    return hashlib.sha256(code.encode() + b"".join(tensor.tobytes() for tensor in weights)).hexdigest()[:16]


def identity_of(factory: AgentFactory, rules: Rules) -> str | None:
    """The agent's identity, or None if its play depends on code that states no `identity`."""
    agent = factory.make(rules, 0)
    if stated := getattr(agent, "identity", None):
        return str(stated)
    if type(agent) is LearnedAgent:
        weights = policy_identity(agent.policy)
        return f"{weights} sampled" if weights and agent.sample else weights
    if type(agent) is YardstickAgent:
        return f"solver {agent.yardstick.identity}"
    # The moves of our own baselines never change, but an instance of one may have been given other settings.
    ours = isinstance(factory.make, type) and factory.make.__module__.startswith("ballyhoo.")
    return type(agent).__name__ if ours else None
