"""A clean virtual environment, and a user's folder from which to run what is installed in it."""

import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

USERS_FILES = Path(__file__).parent / "project"


def run(*command, status=0, **options):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1800, **options)
    assert ran.returncode == status, ran.stdout + ran.stderr
    return ran


class Installation:
    """Unless it is editable, Ballyhoo's own folder in it is read-only, so every test is also a test of that."""

    def __init__(self, root, cache):
        venv.create(root)
        paths = sysconfig.get_paths("venv", vars={"base": str(root), "platbase": str(root)})
        self.scripts, self.package = Path(paths["scripts"]), Path(paths["purelib"]) / "ballyhoo"
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        self.variables |= {"BALLYHOO_CACHE_DIR": str(cache), "OMP_NUM_THREADS": "1"}

    def install(self, *requirements):
        """Install, in place of any Ballyhoo that is there. Its dependencies stay, since torch is slow to unpack."""
        self.remove()
        self._pip("install", "--no-compile", *requirements)
        for path in self._paths():
            path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))

    def install_editable(self, clone):
        self.remove()
        self._pip("install", "--no-compile", "--editable", clone)

    def remove(self):
        if self.package.exists():
            for path in self._paths():
                path.chmod(path.stat().st_mode | stat.S_IWUSR)
            self._pip("uninstall", "--yes", "ballyhoo")
        assert not self.package.exists()

    def python(self, *arguments, status=0):
        return self._run("python", arguments, status)

    def ballyhoo(self, words, status=0):
        return self._run("ballyhoo", words.split(), status)

    def json(self, words):
        return json.loads(self.ballyhoo(f"{words} --json").stdout)

    def version_of(self, module):
        return self.python("-c", f"import {module}; print({module}.__version__)").stdout.strip()

    def _run(self, program, arguments, status):
        return run(*_bound_by_permissions(), self.scripts / program, *arguments, status=status, env=self.variables)

    def _pip(self, *arguments):
        run(sys.executable, "-m", "pip", "--python", self.scripts / "python", *arguments, env=self.variables)

    def _paths(self):
        return [self.package, *self.package.rglob("*")]


def _bound_by_permissions():
    """The words that start a command which cannot write to a read-only folder, as root otherwise can."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        return []
    if not shutil.which("setpriv"):
        pytest.skip("as root, these tests need util-linux's setpriv")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
