"""Run folders of formats 1 and 2, as format 3. Nothing else in training knows of the older formats."""

import shlex
from pathlib import Path
from typing import Any

from ballyhoo.solvers.weights_file import WeightsFile


def upgraded(description: dict[str, Any]) -> dict[str, Any]:
    """An older `run.json`, with the learner, flags and totals that it held only in the text of its command."""
    first, *resumes = str(description.get("command", "")).split(" && ballyhoo train ")
    try:
        flags = shlex.split(first)[len(["ballyhoo", "train", "GAME"]) : -len(["--seed", "N"])]
        totals = [int(resume.rpartition(" ")[2]) for resume in resumes]
    except ValueError:
        flags, totals = [], []
    return {"learner": "ppo", **description, "flags": flags, "totals": totals}


def older_weights(file: WeightsFile, folder: Path, finished_at: Any, final_at: int) -> tuple[int, bool]:
    """The step of weights whose header does not say whether they are final, and whether they are.

    Args:
        file: Their format.
        folder: Their run's folder.
        finished_at: What format 2's `run.json` noted when a finished run was made longer.
        final_at: The run's total if it was evaluated or logged its last step, and else 0.
    """
    steps = file.header(folder).get("steps")
    if isinstance(steps, int):
        return steps, file.stopped(folder) is None
    # Those of format 1 do not even give their step.
    steps = finished_at if isinstance(finished_at, int) and finished_at > 0 else final_at
    return steps, steps > 0
