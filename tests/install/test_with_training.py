"""Each way to install, with the `train` extra."""

import multiprocessing
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.install.installs import Installation

pytestmark = pytest.mark.install

TINY = "--steps 2048 --set train.num_games=64 --set train.rollout_steps=16 --set train.eval_games=60"


@pytest.fixture(scope="module")
def environment(tmp_path_factory, cache):
    installation = Installation(tmp_path_factory.mktemp("training"), cache)
    yield installation
    installation.remove()


@pytest.fixture(scope="module")
def install(environment, sources):
    # The torch that runs these tests, since the newest may be a CUDA build of several gigabytes.
    torch = f"torch=={version('torch').partition('+')[0]}"

    def install(source, *pins):
        url = sources[source].as_uri()
        if source == "git":
            url = url.replace("file://", "git+file://localhost")  # Older pips refuse a git URL with no host.
        environment.install(f"ballyhoo[train] @ {url}", torch, *pins)
        return environment

    return install


def assert_trains_and_evaluates(installed, game):
    installed.ballyhoo(f"train {game} --preset quick {TINY}")
    assert Path(f"runs/{game}/learning_curve.png").read_bytes().startswith(b"\x89PNG")
    played = installed.json(f"eval {game} runs/{game} --vs agents:FirstLegal,pretrained --games 100")["matches"]
    assert [(match["opponent"], match["games"]) for match in played] == [
        ("agents:FirstLegal", 100),
        ("pretrained", 100),
    ]


@pytest.mark.parametrize(
    ("source", "game"), [("wheel", "step-right-up"), ("sdist", "circus-divas"), ("git", "circus-divas")]
)
def test_it_trains_and_evaluates_beside_the_users_own_modules(install, source, game):
    assert_trains_and_evaluates(install(source), game)


def test_it_trains_at_the_lowest_gymnasium_and_under_every_start_method(install, lowest_gymnasium):
    installed = install("wheel", f"gymnasium=={lowest_gymnasium}")
    assert installed.version_of("gymnasium") == lowest_gymnasium
    assert_trains_and_evaluates(installed, "circus-divas")
    for method in {"spawn", "fork"} & set(multiprocessing.get_all_start_methods()):
        installed.python("sb3_train.py", method)
        Path("model.zip").rename(f"{method}.zip")
    installed.ballyhoo("eval circus-divas spawn.zip --vs random --games 100 --report report.html --no-solver")
    assert "spawn.zip" in Path("report.html").read_text(encoding="utf-8")


def test_pig_installs_beside_it_and_trains_past_its_baseline(install, sources):
    installed = install("wheel", shutil.copytree(sources["git"] / "examples" / "pig", Path("pig").absolute()))
    assert installed.json("train pig")["matches"][-1]["ci95"][0] > 0.5
    assert "wins" in installed.ballyhoo("watch pig runs/pig heuristic").stdout
