"""A command dies of Ctrl-C, so that a shell's loop ends too, with no traceback and whenever it comes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAMS = {"module": [sys.executable, "-m", "ballyhoo"], "script": [Path(sys.executable).with_name("ballyhoo")]}
PRESS = "import signal\ndef press():\n    signal.raise_signal(signal.SIGINT)\n"
# Each is the module of a user's agent, which is imported in the middle of a command.
MOMENTS = {
    "at work": "press()",
    "turned into another error": """
try:
    press()
except KeyboardInterrupt:
    pass
raise ImportError("half imported")
""",
    "dropped in a finaliser": """
import time
class Finalised:
    def __del__(self):
        press()
Finalised()
for _ in range(1000):
    time.sleep(0.01)
print("went on")
""",
    "at exit": "import atexit; atexit.register(press)",
}


def run(*command, folder, handler=signal.SIG_DFL):
    return subprocess.run(
        command,
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path])},
        preexec_fn=lambda: signal.signal(signal.SIGINT, handler),
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("program", PROGRAMS)
def test_while_the_package_is_imported(program, tmp_path):
    (tmp_path / "gymnasium.py").write_text(f"{PRESS}press()")
    ran = run(*PROGRAMS[program], "--version", folder=tmp_path)
    assert (ran.returncode, ran.stdout, ran.stderr) == (-signal.SIGINT, "", "")


@pytest.mark.parametrize("moment", MOMENTS)
def test_during_a_command(moment, tmp_path):
    (tmp_path / "mine.py").write_text(PRESS + MOMENTS[moment])
    ran = run(*PROGRAMS["module"], "eval", "circus-divas", "mine:Mine", folder=tmp_path)
    assert (ran.returncode, ran.stdout) == (-signal.SIGINT, "")
    assert "Traceback" not in ran.stderr


LEARNER = """
import atexit, signal, ballyhoo
atexit.register(print, "tidied up")
def learn(task):
    games = task.batch(8)
    while True:
        games.step(games.masks.argmax(axis=1))
        signal.raise_signal({})
        yield ballyhoo.agent("pretrained", task.rules).policy
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_run_tidies_up_before_it_dies_of_the_signal(number, tmp_path):
    (tmp_path / "mine.py").write_text(LEARNER.format(int(number)))
    ran = run(*PROGRAMS["module"], "train", "circus-divas", "--learner", "mine:learn", "--out", "run", folder=tmp_path)
    assert ran.returncode == -number, ran.stderr
    assert "Stopped." in ran.stderr
    assert ran.stdout.endswith("tidied up\n")


def test_a_background_job_still_ignores_it(tmp_path):
    (tmp_path / "mine.py").write_text(f"{PRESS}press()")
    ran = run(*PROGRAMS["module"], "eval", "circus-divas", "mine:Mine", folder=tmp_path, handler=signal.SIG_IGN)
    assert ran.returncode == 2
    assert "Unknown class in mine" in ran.stderr


def test_a_program_that_imports_ballyhoo_keeps_its_own_handler(tmp_path):
    code = "import signal, ballyhoo; print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)"
    assert run(sys.executable, "-c", code, "ballyhoo", folder=tmp_path).stdout == "True\n"
