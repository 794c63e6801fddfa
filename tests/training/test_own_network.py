import signal

import numpy as np
import pytest
import torch
from torch import nn

import ballyhoo
from tests.training.networks import Lookalike, Loose, Noisy, Plain, changed, with_trunk
from tests.training.runs import GAME, OWN, RECIPE, RULES, At, stop_with

PLAIN, NOISY = "tests.training.networks:Plain", "tests.training.networks:Noisy"


def same_state(one, other):
    return all(np.array_equal(weights, other.own.state[name]) for name, weights in one.own.state.items())


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return ballyhoo.train(GAME, tmp_path_factory.mktemp("plain"), network=Plain, recipe=OWN, **RULES)


@pytest.mark.parametrize(("optimizer", "opponent"), [("soap", None), ("adam", "self,past,random")])
def test_a_resumed_run_is_exact(tmp_path, optimizer, opponent):
    arguments = {"network": Noisy, "opponent": opponent, "recipe": OWN | {"optimizer": optimizer}, **RULES}
    stop_with(tmp_path / "run", signal.SIGINT, **arguments)
    with pytest.raises(ballyhoo.InputError, match=f"--network {NOISY}"):
        ballyhoo.train(GAME, tmp_path / "run", resume=True)
    resumed = ballyhoo.train(GAME, tmp_path / "run", resume=True, network=Noisy)
    assert same_state(resumed.policy, ballyhoo.train(GAME, tmp_path / "whole", **arguments).policy)
    assert resumed.policy.own.state["scale"] != 1


def test_the_run_plays_only_with_its_class_named_again(plain):
    games, folder = ballyhoo.batch(GAME, 20, seed=0), plain.run.folder
    with pytest.raises(ballyhoo.InputError, match=r"never imports code.*@module:Class"):
        ballyhoo.agent(folder, games)
    with pytest.raises(ballyhoo.InputError, match="other outputs"):
        ballyhoo.agent(folder, games, network=Lookalike)
    with pytest.raises(ballyhoo.InputError, match="does not fit the stored weights"):
        ballyhoo.agent(folder, games, network=Noisy)
    logits, values = plain.policy.to_torch()(torch.tensor(games.observations))
    for agent in ballyhoo.agent(folder, games, network=Plain), ballyhoo.agent(f"{folder}@{PLAIN}", games):
        assert agent.values(games.observations) == pytest.approx(values.tolist(), abs=1e-6)
        assert agent.act_batch(games.observations, games.masks).tolist() == logits[:, :3].argmax(dim=1).tolist()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow
def test_runs_of_two_networks_meet_in_one_tournament(plain, tmp_path, jobs):
    ballyhoo.train_seeds(GAME, "0-1", tmp_path, network=NOISY, recipe=OWN, **RULES)
    names = [f"{plain.run.folder}@{PLAIN}", f"{tmp_path}/seed-1@{NOISY}", "pretrained"]
    played = ballyhoo.tournament(GAME, names, games=200, jobs=jobs)
    assert all(played.result("pretrained", name).low > 0.5 for name in names[:2])
    ballyhoo.report([tmp_path], tmp_path / "curves.html")
    assert "seed" in (tmp_path / "curves.html").read_text()


@pytest.mark.parametrize(("network", "reused"), [(Plain, True), (Noisy, False)])
@pytest.mark.slow
def test_a_sweep_reuses_a_network_only_if_it_has_an_identity(tmp_path, network, reused):
    def stamps():
        grid, recipe = {"train.optimizer": ["soap", "adam"]}, OWN | {"steps": 1024, "eval_games": 20}
        assert not ballyhoo.sweep(GAME, "train", grid, tmp_path, network=network, recipe=recipe, **RULES).failures
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/*/policy.safetensors")}

    assert len(first := stamps()) == 2
    assert (stamps() == first) == reused


@pytest.mark.parametrize(
    ("network", "fault"),
    [
        (changed(lambda logits, values: (logits[:, 1:], values)), r"Faulty must return logits of shape \(1, 20\)"),
        (changed(lambda logits, values: (logits, values[:, None])), r"but returns \(1, 20\), \(1, 1\)"),
        (changed(lambda logits, values: logits), "Faulty must return"),
        (changed(lambda logits, values: (logits * torch.nan, values)), "Faulty gives NaN"),
        (changed(lambda logits, values: (logits, (0 * values).sqrt())), "NaN or infinite gradients"),
        (changed(lambda logits, values: (logits.detach(), values.detach())), "cannot learn"),
        (changed(lambda logits, values: 1 / 0), "Faulty fails on observations.*ZeroDivisionError"),
        (torch.nn.Linear, r"as Net\(rules\)"),
        (torch.nn.ReLU(), "given as its class"),
        ("json:JSONDecoder", "torch.nn.Module"),
    ],
)
def test_a_faulty_network_is_named_before_any_work(tmp_path, network, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        ballyhoo.train(GAME, tmp_path / "run", network=network, recipe=OWN)
    assert not (tmp_path / "run").exists()


def test_a_nan_in_the_middle_of_a_run_loses_no_checkpoint(tmp_path, plain):
    scale = torch.tensor(1.0)
    network = changed(lambda logits, values: (logits * scale, values))
    with pytest.raises(ballyhoo.InputError, match="Faulty gives NaN"):
        ballyhoo.train(
            GAME, tmp_path, network=network, recipe=OWN, **RULES, callbacks=At(lambda: scale.fill_(torch.nan))
        )
    assert ballyhoo.Policy.load(tmp_path).own
    scale.fill_(1)
    assert same_state(ballyhoo.train(GAME, tmp_path, network=network, resume=True).policy, plain.policy)


def test_a_file_cannot_name_a_network_and_layers_cannot_change_one(tmp_path):
    (tmp_path / "mine.toml").write_text(f'[train]\nnetwork = "{PLAIN}"\n')
    with pytest.raises(ballyhoo.InputError, match="a file may never"):
        ballyhoo.train(GAME, tmp_path / "run", config=tmp_path / "mine.toml")
    with pytest.raises(ballyhoo.InputError, match="layers cannot change your own network"):
        ballyhoo.train(GAME, tmp_path / "run", network=Plain, recipe=RECIPE)


def test_all_that_a_network_holds_is_stored_and_resumed(tmp_path):
    arguments, seen = {"network": Loose, "recipe": OWN, **RULES}, ballyhoo.batch(GAME, 20, seed=0).observations
    watcher = At(lambda: None)
    ballyhoo.train(GAME, tmp_path / "whole", callbacks=watcher, **arguments)
    trained = watcher.model.policy(torch.tensor(seen)).detach().numpy()[:, :-1]
    stop_with(tmp_path / "cut", signal.SIGINT, **arguments)
    ballyhoo.train(GAME, tmp_path / "cut", resume=True, network=Loose)
    for run in "whole", "cut":
        assert np.array_equal(ballyhoo.agent(tmp_path / run, GAME, network=Loose).policy.logits(seen), trained)


def test_a_network_that_could_not_be_stored_is_refused_before_it_trains(tmp_path):
    class Hidden(Plain):
        def __init__(self, rules):
            super().__init__(rules)
            shift = torch.randn(rules.layout.size)
            self.shifted = lambda observations: observations + shift

        def forward(self, observations):
            return super().forward(self.shifted(observations))

    with pytest.raises(ballyhoo.InputError, match="would not be what was trained"):
        ballyhoo.train(GAME, tmp_path / "run", network=Hidden, recipe=OWN)
    assert not (tmp_path / "run").exists()


class Transposed(nn.Module):
    def __init__(self, size):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(16, size).T * 0.1)

    def forward(self, observations):
        return observations @ self.weight


@pytest.mark.parametrize(
    ("network", "recipe"),
    [
        (with_trunk(lambda size: nn.LazyLinear(16)), {}),
        (with_trunk(lambda size: nn.Linear(size, 16), torch.float64), {}),
        (with_trunk(lambda size: nn.Linear(size, 16), torch.bfloat16), {}),
        (with_trunk(Transposed), {"optimizer": "adam"}),
        (with_trunk(lambda size: nn.Sequential(nn.Linear(size, 16), nn.BatchNorm1d(16))), {"minibatch": 341}),
    ],
    ids=["lazy", "float64", "bfloat16", "transposed", "batch norm with one row left over"],
)
def test_what_torch_allows_trains_and_resumes_exactly(tmp_path, network, recipe):
    arguments = {"network": network, "recipe": OWN | {"steps": 4096} | recipe, **RULES}
    stop_with(tmp_path / "run", signal.SIGINT, **arguments)
    resumed = ballyhoo.train(GAME, tmp_path / "run", resume=True, network=network)
    assert same_state(resumed.policy, ballyhoo.train(GAME, tmp_path / "whole", **arguments).policy)


def test_the_stock_network_is_float32_whatever_the_default(tmp_path):
    usual = ballyhoo.train(GAME, tmp_path / "usual", recipe=RECIPE, **RULES).policy
    torch.set_default_dtype(torch.float64)
    try:
        wide = ballyhoo.train(GAME, tmp_path / "wide", recipe=RECIPE, **RULES).policy
    finally:
        torch.set_default_dtype(torch.float32)
    assert np.array_equal(wide.layers[0][0], usual.layers[0][0])


def test_a_run_starts_from_a_named_network(plain, tmp_path):
    recipe = OWN | {"learning_rate": 0}
    warm = ballyhoo.train(GAME, tmp_path, init=f"{plain.run.folder}@{PLAIN}", recipe=recipe, **RULES)
    assert same_state(warm.policy, plain.policy)
