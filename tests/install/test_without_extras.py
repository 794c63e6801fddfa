"""The wheel with no extra, at the lowest gymnasium that it declares."""

import json
import multiprocessing
import socket
from pathlib import Path

import pytest

from tests.install.installs import Installation

pytestmark = pytest.mark.install


@pytest.fixture(scope="module")
def bare(tmp_path_factory, sources, cache, lowest_gymnasium):
    installation = Installation(tmp_path_factory.mktemp("bare"), cache)
    installation.install(sources["wheel"], f"gymnasium=={lowest_gymnasium}")
    yield installation
    installation.remove()


def test_it_is_the_install_that_it_is_meant_to_be(bare, lowest_gymnasium):
    assert "No module named 'torch'" in bare.python("-c", "import torch", status=1).stderr
    assert bare.version_of("gymnasium") == lowest_gymnasium
    write = "import ballyhoo, pathlib; pathlib.Path(ballyhoo.__file__).with_name('new').touch()"
    refused = bare.python("-c", write, status=1).stderr
    assert "PermissionError" in refused
    assert str(bare.package) in refused


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_the_pretrained_agent_plays_every_baseline(bare, game):
    matches = {match["opponent"]: match for match in bare.json(f"eval {game} pretrained --games 400")["matches"]}
    assert list(matches) == ["random", "greedy", "cautious", "heuristic"]
    assert matches["random"]["ci95"][0] > 0.5


@pytest.mark.parametrize(
    ("example", "printed"),
    [("pettingzoo_loop", "ends with"), ("gymnasium_single", "of 20 games"), ("gymnasium_vector", "Heuristic won")],
)
def test_the_environments_run(bare, sources, example, printed):
    assert printed in bare.python(sources["git"] / "examples" / f"{example}.py").stdout


def test_every_start_method_gives_the_same_games(bare):
    expected = json.loads(bare.python("vector_play.py", "here").stdout)
    assert {-1, 1} <= set(expected)
    for method in {"spawn", "fork"} & set(multiprocessing.get_all_start_methods()):
        assert json.loads(bare.python("vector_play.py", method).stdout) == expected, method


def test_spawned_workers_play_the_users_own_agent(bare):
    command = "tournament circus-divas agents:FirstLegal random greedy --games 200 --format csv"
    table = bare.ballyhoo(f"{command} --jobs 2").stdout
    assert "agents:FirstLegal" in table
    assert table == bare.ballyhoo(f"{command} --jobs 1").stdout


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("train circus-divas", "train"),
        ("exploit step-right-up heuristic", "train"),
        ("eval circus-divas model.zip", "train"),
        ("eval circus-divas random --report report.html", "plots"),
        ("tournament circus-divas random greedy --scheduler tcp://127.0.0.1:{port}", "cluster"),
    ],
)
def test_a_command_that_needs_an_extra_names_it(bare, command, extra):
    before = set(Path().iterdir())
    with socket.create_server(("127.0.0.1", 0)) as scheduler:
        error = bare.ballyhoo(command.format(port=scheduler.getsockname()[1]), status=2).stderr
    assert f'pip install ".[{extra}]"' in error
    assert "Traceback" not in error
    assert set(Path().iterdir()) == before
