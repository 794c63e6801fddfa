import base64
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch.nn.utils.parametrizations import weight_norm

import ballyhoo
from ballyhoo.agents.learned import sb3_zip as sb3_zip

RULES = ballyhoo.make_rules("circus-divas")


def untrained(algorithm=MaskablePPO, rules=RULES, **policy_kwargs):
    """A model whose weights are large enough for its activation to change its moves."""
    small = {"buffer_size": 8} if algorithm in (DQN, QRDQN) else {}
    envs = ballyhoo.sb3_env(rules, 2, opponent="random")
    model = algorithm("MlpPolicy", envs, policy_kwargs=policy_kwargs, seed=0, device="cpu", **small)
    for parameter in model.policy.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return model


@pytest.fixture(scope="module")
def positions():
    games, agent = ballyhoo.batch(RULES, 300, seed=0), ballyhoo.agent("random", RULES, seed=0)
    for _ in range(25):
        games.step(agent.act_batch(games.observations, games.masks))
    return games.observations.copy(), games.masks.copy()


@pytest.fixture
def saved(tmp_path):
    untrained().save(tmp_path / "model.zip")
    return tmp_path / "model.zip"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in members.items():
            archive.writestr(member, data)


def with_weights(changes):
    def change(data):
        torch.save(torch.load(io.BytesIO(data), weights_only=True) | changes, buffer := io.BytesIO())
        return buffer.getvalue()

    return change


@pytest.mark.parametrize(
    ("algorithm", "options"),
    [
        (MaskablePPO, {}),
        (MaskablePPO, {"net_arch": [], "share_features_extractor": False}),
        (PPO, {"activation_fn": torch.nn.ReLU, "net_arch": {"pi": [16, 8, 12], "vf": [4]}}),
        (A2C, {"activation_fn": torch.nn.ELU}),
        (TRPO, {"activation_fn": torch.nn.LeakyReLU}),
        (DQN, {}),
        (QRDQN, {"activation_fn": torch.nn.Tanh}),
    ],
)
def test_live_zipped_and_exported_it_makes_the_models_own_moves(tmp_path, positions, algorithm, options):
    model, (observations, masks) = untrained(algorithm, **options), positions
    if algorithm is MaskablePPO:
        expected = model.predict(observations, action_masks=masks, deterministic=True)[0]
    else:
        masks, expected = np.ones_like(masks), model.predict(observations, deterministic=True)[0]
    model.save(tmp_path / "model.zip")
    ballyhoo.from_sb3(model).save(tmp_path / "model.safetensors")
    assert len(np.unique(expected)) > 1
    for spec in (model, ballyhoo.from_sb3(model), tmp_path / "model.zip", tmp_path / "model.safetensors"):
        assert np.array_equal(ballyhoo.agent(spec, RULES).act_batch(observations, masks), expected)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("algorithm", "part"),
    [(MaskablePPO, "policy"), (PPO, "policy.mlp_extractor"), (A2C, "policy.action_net"), (DQN, "policy.q_net")],
)
def test_a_compiled_model_makes_the_moves_that_it_made_before(tmp_path, positions, algorithm, part):
    model = untrained(algorithm)
    expected = ballyhoo.agent(model, RULES).act_batch(*positions)
    owner, name = (model, part) if part == "policy" else (model.policy, part.removeprefix("policy."))
    setattr(owner, name, torch.compile(getattr(owner, name)))
    model.save(tmp_path / "model.zip")
    for spec in (model, tmp_path / "model.zip"):
        assert np.array_equal(ballyhoo.agent(spec, RULES).act_batch(*positions), expected)


def test_a_model_that_knows_no_masks_plays_legally(positions):
    model, (observations, masks) = untrained(PPO), positions
    rows = np.arange(len(masks))
    assert not masks[rows, model.predict(observations, deterministic=True)[0]].all()
    assert masks[rows, ballyhoo.agent(model, RULES).act_batch(observations, masks)].all()


def test_the_policy_is_a_copy_with_the_rules_of_the_models_environment():
    model = PPO("MlpPolicy", ballyhoo.gym_env(RULES, opponent="random", target=30), device="cpu")
    policy = ballyhoo.from_sb3(model)
    torch.nn.init.zeros_(model.policy.mlp_extractor.policy_net[0].weight)
    assert policy.rules.target == 30
    assert policy.layers[0][0].any()


def test_a_zip_is_entered_from_the_command_line(cli, saved):
    live = ballyhoo.evaluate(RULES, ballyhoo.from_sb3(untrained()), "random", games=200).to_json()
    zipped = cli("eval circus-divas model.zip --vs random --games 200 --json").json
    assert zipped["matches"][0]["score"] == live["matches"][0]["score"]
    assert "model.zip" in cli("tournament circus-divas model.zip random --games 100 --jobs 1 --format csv").out
    refused = cli("eval step-right-up model.zip")
    assert refused.status == 2
    assert "rules that it was trained under" in refused.err


class Trap:
    """Leaves a file behind if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_trap_in_the_settings_is_never_sprung(saved, tmp_path):
    sprung = tmp_path / "sprung"

    def plant(data):
        trap = {":serialized:": base64.b64encode(pickle.dumps(Trap(sprung))).decode()}
        return json.dumps(json.loads(data) | {"extra": trap})

    rewrite(saved, "data", plant)
    assert ballyhoo.from_sb3(saved, "circus-divas").activation == "tanh"
    assert not sprung.exists()
    MaskablePPO.load(saved, device="cpu")
    assert sprung.exists(), "the trap should be one that SB3's own loader springs"


@pytest.mark.parametrize("bare", [False, True])
def test_a_trap_in_the_weights_is_refused(saved, tmp_path, monkeypatch, bare):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    trap = Trap(tmp_path / "sprung")
    rewrite(saved, "policy.pth", (lambda data: pickle.dumps(trap)) if bare else with_weights({"trap": trap}))
    with pytest.raises(ballyhoo.InputError, match="more than tensors"):
        ballyhoo.agent(saved, RULES)
    assert not trap.path.exists()


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("data", lambda data: b"[", "not valid JSON"),
        ("data", lambda data: b"{}", "does not describe a policy"),
        ("policy.pth", lambda data: data[:-30], "is damaged"),
        ("policy.pth", with_weights({"action_net.bias": torch.full((9,), torch.nan)}), "NaN"),
        ("policy.pth", with_weights({"action_net.bias": "text"}), "not a linear layer"),
        ("policy.pth", with_weights({"action_net.weight": torch.zeros(9, 5)}), "do not join up"),
        ("policy.pth", with_weights({"action_net.weight": torch.zeros(1).expand(9, 10**12)}), "the limit is"),
    ],
)
def test_a_damaged_zip_is_refused_by_name(saved, member, change, message):
    rewrite(saved, member, change)
    with pytest.raises(ballyhoo.InputError, match=rf"model\.zip.*{message}"):
        ballyhoo.agent(saved, RULES)


def test_a_zip_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(sb3_zip, "MAX_BYTES", 2**20)
    rewrite(saved, "data", lambda data: data + b" " * 2**20)
    with pytest.raises(ballyhoo.InputError, match="unpacks to more than the limit of 1 MiB"):
        ballyhoo.agent(saved, RULES)


class Doubled(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


def altered(change):
    change((model := untrained()).policy.mlp_extractor.policy_net)
    return model


def normalised():
    envs = VecNormalize(ballyhoo.sb3_env(RULES, 2, opponent="random"))
    return MaskablePPO("MlpPolicy", envs, n_steps=2, batch_size=4, n_epochs=1, device="cpu").learn(4)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: untrained(features_extractor_class=Doubled), "not the MlpPolicy"),
        (lambda: RecurrentPPO("MlpLstmPolicy", ballyhoo.sb3_env(RULES, 1), device="cpu"), "not the MlpPolicy"),
        (lambda: untrained(activation_fn=torch.nn.Softsign), "'Softsign'"),
        (lambda: untrained(net_arch=[4] * 9), "10 layers"),
        (lambda: altered(lambda stack: stack.insert(2, torch.nn.Dropout())), "policy_net.3.bias"),
        (lambda: altered(lambda stack: stack.append(torch.nn.LayerNorm(64))), "not a linear layer"),
        (lambda: altered(lambda stack: weight_norm(stack[2])), "no part of a plain MlpPolicy"),
        (normalised, "VecNormalize"),
    ],
)
def test_a_network_that_would_play_differently_is_refused(tmp_path, build, message):
    model = build()
    model.save(tmp_path / "model.zip")
    for spec in (model, tmp_path / "model.zip"):
        with pytest.raises(ballyhoo.InputError, match=message):
            ballyhoo.from_sb3(spec, RULES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("model.zip",), "name its game"),
        (("nowhere.zip", "circus-divas"), "Cannot read the SB3 model"),
        ((3, "circus-divas"), "Expected a Stable-Baselines3 model"),
    ],
)
def test_mistaken_arguments_are_explained(arguments, message):
    with pytest.raises(ballyhoo.InputError, match=message):
        ballyhoo.from_sb3(*arguments)


def test_a_policy_file_that_names_no_activation_is_relu_and_an_unknown_one_is_refused(tmp_path):
    path = tmp_path / "p.safetensors"
    ballyhoo.from_sb3(untrained()).save(path)
    data = path.read_bytes()
    path.write_bytes(data.replace(b"activation", b"irrelevant"))
    assert ballyhoo.Policy.load(path).activation == "relu"
    path.write_bytes(data.replace(b"tanh", b"sinh"))
    with pytest.raises(ballyhoo.InputError, match="Unknown activation 'sinh'"):
        ballyhoo.Policy.load(path)
