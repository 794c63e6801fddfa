"""Train on a worker that shares no disk: a run folder's files travel there and back as bytes."""

import tempfile
import threading
from dataclasses import replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from ballyhoo.envs.errors import InputError, brief
from ballyhoo.envs.files import write_atomically
from ballyhoo.training.run_folder import EVALUATION, Run

if TYPE_CHECKING:
    from ballyhoo.runs import Plan

Files = dict[str, bytes]

# torch's seed and thread count belong to the process, so a worker with several threads trains one run at a time.
_ONE_RUN = threading.Lock()


def files_of(folder: Path) -> Files:
    """A run folder's files by relative path, without its lock and drafts."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def train_elsewhere(plan: "Plan", files: Files) -> Files:
    """On a worker: go on from these files in a scratch folder, and return all that it then holds."""
    with _ONE_RUN, tempfile.TemporaryDirectory(prefix="ballyhoo-") as scratch:
        _unpack(files, Path(scratch))
        replace(plan, run=replace(plan.run, folder=Path(scratch))).carry_out(name=str(plan.run.folder))
        return files_of(Path(scratch))


def bring_home(run: Run, files: Files) -> None:
    """Write what a worker returned, if anything, into the run's own folder."""
    if files:
        with run.claim(resume=True):
            _unpack(files, run.folder)


def _unpack(files: Files, folder: Path) -> None:
    # The evaluation marks a run as finished, so it goes last.
    for name in sorted(files, key=lambda name: name == EVALUATION):
        if PurePath(name).anchor or ".." in PurePath(name).parts:
            raise InputError(f"A worker sent the file {brief(name)}, which is outside the run folder.")
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, files[name])
