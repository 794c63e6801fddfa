"""Agents from what training made: a policy or a fitted expert, in memory or in a file."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ballyhoo.agents.learned.agent import LearnedAgent
from ballyhoo.agents.learned.policy import POLICY_FILE, Policy
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.optimal import PlaysBy
from ballyhoo.solvers.expert import EXPERT_FILE, Expert, ValueNetworks


def stored_agent(name: str, stored: Policy | ValueNetworks) -> AgentFactory:
    """The agent that plays by these weights."""
    if isinstance(stored, ValueNetworks):
        return AgentFactory(name, PlaysBy(Expert.of(stored.rules), (stored,)), stored, memoryless=True)
    taught = f"taught by {stored.teacher}" if stored.teacher else ""
    # A user's own network is the user's code, and may keep what it sees.
    return AgentFactory(name, partial(LearnedAgent, stored), stored, taught, memoryless=stored.own is None)


def load_stored(path: Path) -> Policy | ValueNetworks:
    """The policy or the expert in a file, or in a run folder."""
    return (ValueNetworks if EXPERT_FILE.is_at(path) else Policy).load(path)


def agent_in_file(name: str, path: Path) -> AgentFactory:
    """The agent in a file or a run folder, with a note if its run had not finished."""
    if EXPERT_FILE.is_at(path):
        networks = ValueNetworks.load(path, name)
        agent, stopped = stored_agent(name, networks), networks.stopped
    else:
        agent, stopped = stored_agent(name, Policy.load(path)), POLICY_FILE.stopped(path)
    if stopped:
        return replace(agent, note=f"is from step {stopped.step:,} of a run that has not finished")
    return agent
