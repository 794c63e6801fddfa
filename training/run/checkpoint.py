"""Checkpoints: all of a run between two rollouts, in a safetensors file with a checksum. The other files follow."""

import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ballyhoo.core.files import check_format
from ballyhoo.core.tensors import Tensors, read_tensors, write_tensors
from ballyhoo.training.run.metrics import Metrics

FORMAT = 2
# Newest first.
CHECKPOINTS = ("checkpoint.safetensors", "checkpoint-before.safetensors")


@dataclass(frozen=True)
class Checkpoint:
    """A run as it stood after some steps.

    Attributes:
        state: What its trainer needs to go on.
        facts: The facts of its run's spec, which must be the same for it to go on.
        description: A copy of `run.json`.
    """

    steps: int
    metrics: Metrics
    facts: dict[str, Any]
    description: dict[str, Any] | None
    state: Tensors = field(repr=False)

    def save(self, folder: Path) -> None:
        """Write it, and keep the one before in case this one is ever damaged."""
        progress = {"steps": self.steps, "metrics": self.metrics, "identity": self.facts, "run": self.description}
        text = json.dumps({"format": FORMAT, **progress})
        newest, before = (folder / name for name in CHECKPOINTS)
        if newest.exists():
            newest.replace(before)
        write_tensors(newest, self.state | {"progress": np.frombuffer(text.encode(), np.uint8)})


def newest_checkpoint(folder: Path) -> Checkpoint | None:
    """The newest whole checkpoint, if there is one. No file is changed."""
    for name in CHECKPOINTS:
        if checkpoint := _read(folder / name):
            return checkpoint
    return None


def set_damaged_aside(folder: Path) -> None:
    """Rename any checkpoint that is newer than the newest whole one, so that it cannot take that one's place."""
    for path in (folder / name for name in CHECKPOINTS):
        if _read(path):
            return
        if path.exists():
            warnings.warn(f"{path} is damaged, so it is set aside.", stacklevel=2)
            path.replace(path.with_suffix(".damaged"))


def _read(path: Path) -> Checkpoint | None:
    state = read_tensors(path) if path.is_file() else None
    if state is None or "progress" not in state:
        return None
    found = json.loads(state.pop("progress").tobytes())
    check_format(found["format"], FORMAT, f"The checkpoint {path}")
    return Checkpoint(found["steps"], found["metrics"], found.get("identity", {}), found.get("run"), state)
