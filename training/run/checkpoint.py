"""Checkpoints: all of a run between two rollouts, in a safetensors file with a checksum. The other files follow."""

import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.core.files import check_format
from ballyhoo.core.tensors import Tensors, read_tensors, write_tensors

FORMAT = 2
# Newest first.
CHECKPOINTS = ("checkpoint.safetensors", "checkpoint-before.safetensors")

Metrics = list[dict[str, float]]


@dataclass(frozen=True)
class Checkpoint:
    """A run as it stood after some steps.

    Attributes:
        state: What its trainer needs to go on.
        identity: The settings and the fingerprints that must be the same for it to go on.
        description: A copy of `run.json`.
    """

    steps: int
    metrics: Metrics
    identity: dict[str, Any]
    description: dict[str, Any] | None
    state: Tensors = field(repr=False)

    def save(self, folder: Path) -> None:
        """Write it, and keep the one before in case this one is ever damaged."""
        facts = {"steps": self.steps, "metrics": self.metrics, "identity": self.identity, "run": self.description}
        text = json.dumps({"format": FORMAT, **facts})
        newest, before = (folder / name for name in CHECKPOINTS)
        if newest.exists():
            newest.replace(before)
        write_tensors(newest, self.state | {"progress": np.frombuffer(text.encode(), np.uint8)})

    def check_identity(self, identity: dict[str, Any], folder: Path) -> None:
        """Refuse to go on under other settings, or with anything whose fingerprint has changed."""
        for name, was in self.identity.items():
            if identity.get(name, was) != was:
                raise InputError(
                    f"{folder} was trained with another {name} than the run has now. Put it back, or start a new "
                    "run with another --out."
                )


def newest_checkpoint(folder: Path) -> Checkpoint | None:
    """The newest that is whole, if any is. No file is changed."""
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
    facts = json.loads(state.pop("progress").tobytes())
    check_format(facts["format"], FORMAT, f"The checkpoint {path}")
    return Checkpoint(facts["steps"], facts["metrics"], facts.get("identity", {}), facts.get("run"), state)
