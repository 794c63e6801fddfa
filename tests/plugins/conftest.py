import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

PIG = Path(__file__).parents[2] / "examples" / "pig"


class Site:
    """A folder of installed plug-ins, and new processes that see it. `make test-install` uses the real pip."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(PIG / "ballyhoo_pig", folder / "ballyhoo_pig", ignore=shutil.ignore_patterns("__pycache__"))
        project = tomllib.loads((PIG / "pyproject.toml").read_text())["project"]
        self.declare("pig", project["entry-points"]["ballyhoo.games"])

    def declare(self, package, games):
        (info := self.folder / f"{package}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
        entries = (f"{name} = {target}" for name, target in games.items())
        (info / "entry_points.txt").write_text("\n".join(["[ballyhoo.games]", *entries]))

    def python(self, *arguments, status=0, typed=""):
        variables = os.environ | {"PYTHONPATH": str(self.folder), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, *arguments]
        ran = subprocess.run(command, input=typed, capture_output=True, text=True, env=variables, cwd=self.folder)
        assert ran.returncode == status, ran.stdout + ran.stderr
        return ran

    def ballyhoo(self, words, **how):
        return self.python("-m", "ballyhoo", *words.split(), **how)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)
