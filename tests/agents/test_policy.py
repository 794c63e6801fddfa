import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
import torch

import ballyhoo

RULES = ballyhoo.make_rules("circus-divas")


def random_policy(scale=1.0):
    rng = np.random.default_rng(0)
    shapes = [(8, RULES.layout.size), (len(RULES.action_names), 8)]
    layers = [
        ((scale * rng.normal(size=shape)).astype("f4"), rng.normal(size=shape[0]).astype("f4")) for shape in shapes
    ]
    return ballyhoo.Policy(RULES, layers, "a command")


def moves(agent):
    games, made = ballyhoo.batch(RULES, 50, seed=0, on_illegal="raise"), []
    for _ in range(30):
        made.append(agent.act_batch(games.observations, games.masks))
        games.step(made[-1])
    return np.array(made)


def test_a_policy_file_loads_without_pickle_and_repeats_its_moves(tmp_path, monkeypatch):
    expected = moves(ballyhoo.agent(random_policy(), RULES))
    random_policy().save(tmp_path / "p.safetensors")
    with monkeypatch.context() as patch:
        for name in ("load", "loads", "Unpickler"):
            patch.delattr(pickle, name)
        agent = ballyhoo.agent(tmp_path / "p.safetensors", RULES)
    assert (agent.policy.rules, agent.policy.command) == (RULES, "a command")
    assert np.array_equal(moves(agent), expected)
    assert len(np.unique(expected)) > 3


@pytest.mark.parametrize("scale", [1e6, 1e37])
def test_extreme_logits_with_one_legal_action_stay_finite_and_legal(scale):
    agent, masks = ballyhoo.agent(random_policy(scale), RULES), np.eye(9, dtype=np.int8)
    observations = np.ones((9, RULES.layout.size), np.float32)
    assert agent.act_batch(observations, masks).tolist() == list(range(9))
    assert np.array_equal(agent.probabilities(observations, masks), masks)


@pytest.mark.parametrize("activation", ["relu", "tanh", "leaky_relu", "elu"])
def test_the_value_head_is_stored_and_the_torch_module_agrees(tmp_path, activation):
    head = np.linspace(-1, 1, 8, dtype="f4")[None], np.ones(1, "f4")
    replace(random_policy(), value_head=head, activation=activation).save(tmp_path / "p.safetensors")
    agent = ballyhoo.agent(tmp_path / "p.safetensors", RULES)
    seen = np.random.default_rng(0).random((9, RULES.layout.size), "f4")
    logits, values = agent.policy.to_torch()(torch.tensor(seen))
    np.testing.assert_allclose(agent.policy.logits(seen), logits.detach(), atol=1e-4)
    np.testing.assert_allclose(agent.values(seen), values.detach(), atol=1e-4)
    assert values.std() > 0
    with pytest.raises(ballyhoo.InputError, match="observations are shaped"):
        agent.values(seen[0])


def test_under_other_rules_it_says_what_it_was_trained_for():
    assert ballyhoo.agent(random_policy(), RULES).note == ""
    assert "trained for Circus Divas" in ballyhoo.agent(random_policy(), ballyhoo.env(RULES, target=50)).note


@pytest.mark.parametrize(
    ("header", "tensors", "message"),
    [
        ({"format": 99}, {}, "Upgrade Ballyhoo"),
        ({"version": 7}, {}, "version 7 of circus-divas"),
        ({"game": "chess"}, {}, "Unknown game"),
        ({"rules": {"target": 0}}, {}, "target must be"),
        ({}, {"layer1.bias": np.full(9, np.nan, "f4")}, "NaN"),
        ({}, {"layer1.bias": np.zeros(9)}, "should be F32"),
        ({}, {"layer0.weight": np.zeros((8, 3), "f4")}, "layer0.weight is F32 of shape"),
        ({}, {"layer0.weight": np.zeros((10**9, 0), "f4")}, "the limit is 1 to 2,048"),
        ({}, {"extra": np.zeros(1, "f4")}, "a weight and a bias"),
        ({}, {"value.weight": np.zeros((1, 8), "f4")}, "a weight and a bias"),
        ({}, {"value.weight": np.zeros((2, 8), "f4"), "value.bias": np.zeros(1, "f4")}, "value.weight is F32 of shape"),
    ],
)
def test_a_bad_policy_is_refused_by_name(tmp_path, header, tensors, message):
    path = tmp_path / "bad.safetensors"
    random_policy().save(path)
    metadata = {"ballyhoo": json.dumps({"format": 1, **RULES.to_dict(), **header})}
    safetensors.numpy.save_file(safetensors.numpy.load(path.read_bytes()) | tensors, path, metadata)
    with pytest.raises(ballyhoo.InputError, match=rf"bad\.safetensors.*{message}"):
        ballyhoo.Policy.load(path)


@pytest.mark.parametrize("keep", [0, 5, 100, -1])
def test_a_truncated_policy_is_refused(tmp_path, keep):
    path = tmp_path / "cut.safetensors"
    random_policy().save(path)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(ballyhoo.InputError, match="cut short"):
        ballyhoo.Policy.load(path)
