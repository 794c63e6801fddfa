"""The training runs behind what is shipped. Finished runs are kept in runs/presets/, and not trained again."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

from ballyhoo.agents.naming.builtin import Pretrained
from ballyhoo.core.threads import cores
from ballyhoo.envs.catalog import load_game
from ballyhoo.training.run.folder import Run
from benchmarks.pages import ROOT

FOLDER = ROOT / "runs" / "presets"


@dataclass(frozen=True)
class Experiment:
    """A preset's recipe, for several seeds."""

    game: str
    preset: str
    seeds: int
    #: Further arguments of `ballyhoo train`.
    more: tuple[str, ...] = ()
    #: The seeds below this are not trained.
    first: int = 0
    #: Each seed starts from the same seed of this.
    start: "Experiment | None" = None

    def folder(self, seed):
        name = "-".join([self.game, self.preset, *(word for word in self.more if word[0] != "-")])
        name = f"{self.start.folder(seed).parent.name}-then-{name}" if self.start else name
        return FOLDER / name.replace(":", "-") / f"seed-{seed}"

    @property
    def trained(self):
        return range(self.first, self.seeds)

    @property
    def runs(self):
        return [Run.load(self.folder(seed)) for seed in self.trained]

    @property
    def shipped_path(self):
        return load_game(self.game).part(Pretrained).folder / f"{self.preset}.safetensors"

    def cpu_seconds(self, seed):
        return json.loads((self.folder(seed) / "cost.json").read_text())["cpu_seconds"]

    def train(self, seed):
        """Train in a process of its own, and note the processor time of the whole command."""
        folder = self.folder(seed)
        if (folder / "cost.json").exists():
            return
        # A resumed run would be timed only in part.
        shutil.rmtree(folder, ignore_errors=True)
        settings = ["--preset", self.preset, *self.more, "--set", "train.eval_games=0", "--seed", str(seed)]
        settings += ["--init", str(self.start.folder(seed))] if self.start else []
        command = [sys.executable, "-m", "ballyhoo", "train", self.game, "--out", folder, *settings]
        process = subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        (folder / "cost.json").write_text(json.dumps({"cpu_seconds": usage.ru_utime + usage.ru_stime}))


def train_all(experiments):
    """Train whatever is missing, a run to a core."""
    work = [(it, seed) for it in experiments for seed in it.trained]
    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(lambda pair: pair[0].train(pair[1]), work))


def kept(path, work):
    """The result of `work`, which is done only if `path` does not hold it yet."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def in_processes(work, *columns):
    """`map`, with a process to a core."""
    with ProcessPoolExecutor(cores(), get_context("spawn")) as workers:
        return list(workers.map(work, *columns))
