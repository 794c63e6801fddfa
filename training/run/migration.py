"""What earlier releases stored of a run, as this one would store it. No other file knows of older formats."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.naming.factory import SAMPLE
from ballyhoo.agents.naming.identity import policy_identity
from ballyhoo.configs.recipe import LEARNER, RunRecipe
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import parse_json
from ballyhoo.solvers.weights_file import WeightsFile
from ballyhoo.training.run.checkpoint import newest_checkpoint

# The keys that PPO's recipe has gained since 0.1.0, at the values which train as that release did.
_LATER_KEYS = {"optimizer": "soap", "warmup": 0, "network": "", "init": "", "slot_units": 0, "late_start": False}


def with_origin(document: dict[str, Any]) -> dict[str, Any]:
    """A `run.json`, with the learner, flags and totals that formats 1 and 2 held only in the text of their command."""
    if document["format"] >= 3:
        return document
    first, *resumes = str(document.get("command", "")).split(" && ballyhoo train ")
    try:
        flags = shlex.split(first)[len(["ballyhoo", "train", "GAME"]) : -len(["--seed", "N"])]
        totals = [int(resume.rpartition(" ")[2]) for resume in resumes]
    except ValueError:
        flags, totals = [], []
    return {"learner": "ppo", **document, "flags": flags, "totals": totals}


def with_inputs(document: dict[str, Any], recipe: RunRecipe, folder: Path) -> dict[str, Any]:
    """A `run.json`, with what formats 1 to 3 left to the folder's other files. An identity that is lost is None."""
    if document["format"] >= 4:
        return document
    identities: dict[str, str | None] = dict.fromkeys(recipe.inputs())
    if identities and (checkpoint := newest_checkpoint(folder)):
        identities = {role: checkpoint.facts.get(f"version of its {role}") for role in identities}
    with suppress(InputError):
        if "init" in identities:
            identities["init"] = policy_identity(Policy.load(folder / "init.safetensors"))
    measured_as = ""
    with suppress(InputError, OSError):
        measured_as = str(parse_json((folder / "evaluation.json").read_bytes(), "The evaluation").get("agent"))
    inputs = {role: {"identity": identity} for role, identity in identities.items()}
    return document | {"inputs": inputs, "draws_moves": measured_as.endswith(SAMPLE)}


def older_weights(
    file: WeightsFile, folder: Path, document: dict[str, Any], has_ended: bool, total: int
) -> tuple[int, bool]:
    """The step of weights whose header does not say whether they are final, and whether they are.

    Args:
        file: Their format.
        folder: Their run's folder.
        document: Its `run.json`. That of format 2 noted where a finished run was made longer.
        has_ended: Whether the run was evaluated, or logged its last step.
        total: The run's total, as it is stored.
    """
    steps = file.header(folder).get("steps")
    if isinstance(steps, int):
        return steps, file.stopped(folder) is None
    # Weights of format 1 do not even give their step.
    finished_at = document.get("finished_at")
    if isinstance(finished_at, int) and finished_at > 0:
        return finished_at, True
    return (total, True) if has_ended else (0, False)


def is_earlier_release(versions: Mapping[str, str]) -> bool:
    """Whether a run with these versions began before PPO's recipe followed its budget."""
    return versions.get("ballyhoo", "0.1.0") in ("0.1.0", "0.2.0")


def without_later_keys(table: dict[str, Any]) -> dict[str, Any]:
    """A `[train]` table as it goes into the key of a sweep's cell, so that older sweeps' cells are still found."""
    if LEARNER in table:
        return table
    return {key: value for key, value in table.items() if key not in _LATER_KEYS or value != _LATER_KEYS[key]}
