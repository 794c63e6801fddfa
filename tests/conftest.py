"""Settings for the whole test suite."""

import json
import shutil
import signal
from dataclasses import dataclass

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from ballyhoo.cli.main import main
from ballyhoo.core.files import cache_folder
from ballyhoo.envs import catalog

# Every run draws the same examples, and none is timed, since a first call may have to compile a kernel.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")

pytest.register_assert_rewrite("tests.envs")

# From an empty cache the solvers take minutes to compile, and two workers that needed them at once would both do it.
# The largest groups go first, so one worker compiles them while the other runs folders that have little use for them.
GROUPS = {
    **dict.fromkeys(["api", "compatibility", "docs", "evaluation", "solvers"], "solving"),
    **dict.fromkeys(["agents", "configs", "core", "envs", "plugins"], "playing"),
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep each file's tests in one worker, where they share its fixtures."""
    for item in items:
        folder = item.module.__name__.split(".")[1]
        item.add_marker(pytest.mark.xdist_group(GROUPS.get(folder, item.module.__name__)))


@pytest.fixture(scope="session", autouse=True)
def own_solutions(tmp_path_factory):
    """A run reports its regret once its game is solved, so no worker may see another's solutions appear mid-file.

    Compiled kernels change no result, and are shared.
    """
    kernels, folder = cache_folder().absolute() / "kernels", tmp_path_factory.mktemp("cache")
    kernels.mkdir(parents=True, exist_ok=True)
    (folder / "kernels").symlink_to(kernels, target_is_directory=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALLYHOO_CACHE_DIR", str(folder))
        yield


@pytest.fixture(scope="module")
def browser():
    """Chromium, with its own traffic turned off."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def own_catalog(monkeypatch):
    """Games that a test registers are forgotten afterwards. Nothing public forgets one."""
    monkeypatch.setattr(catalog, "_loaded", dict(catalog._loaded))


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_is_heard():
    """A shell starts a background job with Ctrl-C ignored, and a test that presses it would then wait for ever."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder. Words are split at spaces; later arguments are not."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        with pytest.raises(SystemExit) as ended:
            main([*words.split(), *map(str, more)])
        return Ran(ended.value.code, *capsys.readouterr())

    return run
