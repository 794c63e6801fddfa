"""Scripted games whose every position was worked out from the written rules."""

import json
from pathlib import Path

import pytest

import ballyhoo
from tests.envs.playing import legal_names, take

EXAMPLES = json.loads(Path(__file__).with_name("worked_examples.json").read_text(encoding="utf-8"))


def money(env):
    return [env.infos[agent]["money"] for agent in env.possible_agents]


def decision(env):
    return {"player": env.possible_agents.index(env.agent_selection), "money": money(env), "legal": legal_names(env)}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["name"])
def test_worked_example(example):
    env = ballyhoo.env(example["game"], on_illegal="raise", **example["rules"])
    env.reset(seed=0, options=example["options"])
    for step in example["steps"]:
        assert decision(env) | {"action": step["action"]} == step
        take(env, step["action"])
    assert not any(env.truncations.values())
    assert set(env.terminations.values()) == {"end" in example}
    if "next" in example:
        assert decision(env) == example["next"]
        return
    assert money(env) == example["end"]["money"]
    if (players := env.rules.players) > 1:
        winners = example["end"]["winners"]
        shares = [(player in winners) / len(winners) for player in range(players)]
        assert list(env.rewards.values()) == pytest.approx([(players * share - 1) / (players - 1) for share in shares])
