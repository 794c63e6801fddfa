import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from tests.install.installs import USERS_FILES, run

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def sources(tmp_path_factory):
    """The wheel, the sdist and a git URL, each made from the working tree less what git ignores."""
    clone, built = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("dist")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file() or (ROOT / name).is_symlink():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name, follow_symlinks=False)
    # Without git's own variables, which a hook sets and which would point these commands at the real repository.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for words in ("init", "add .", "commit --no-verify --message Snapshot"):
        run(*git, *words.split(), cwd=clone, env=variables)
    for hook in ("build_wheel", "build_sdist"):
        run(sys.executable, "-c", f"from setuptools import build_meta; build_meta.{hook}({str(built)!r})", cwd=clone)
    return {"wheel": next(built.glob("*.whl")), "sdist": next(built.glob("*.tar.gz")), "git": clone}


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def lowest_gymnasium():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    return next(each.removeprefix("gymnasium>=") for each in declared if each.startswith("gymnasium>="))


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    """Every test runs in a folder that has the user's own `envs.py` and `agents.py`."""
    shutil.copytree(USERS_FILES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
