"""A sweep's cells: what each must do, and the files in which finished ones are kept."""

import hashlib
import json
import re
import uuid
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.identity import identity_of
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import check_format, parse_json, read_text, write_json
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.stats.seeds import Figures, estimate_from_json, figures_json
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.store import Layout

FORMAT = 1
# The oldest version whose cells this one would repeat. Raise it when one identity would give another result.
RESULTS_SINCE = "0.1.0"
UNKNOWN = "unknown"
_MAX_BYTES = 16 * 2**20

# A cell's figures, and the whole JSON of its task.
Found = tuple[Figures, dict[str, Any]]

TABLE, REPORT = "table.csv", "report.html"


def _has_keyed_files(folder: Path) -> bool:
    paths = [*folder.glob("cells/*.json"), *(path.parent for path in folder.glob("runs/*/run.json"))]
    return any(re.fullmatch(r"[0-9a-f]{16}", path.stem) for path in paths)


LAYOUT = Layout("sweep", "runs/*", ("cells/{run}.json", TABLE, REPORT), _has_keyed_files)


@dataclass(frozen=True)
class Work:
    """What one cell must do.

    Attributes:
        identity: All that decides its result, so that it is reused only where it would come out the same.
        action: What a worker runs for it; or the run that the sweep's store is to train.
        agent: Who really plays, if the sweep's `--agent` or its own choice does.
        notes: What a reader should know, beyond the notes in the result.
    """

    identity: dict[str, Any]
    action: Callable[[], Found] | RunPlan
    agent: str | None = None
    notes: Sequence[str] = ()

    @property
    def key(self) -> str:
        """The name of its cell's file without the suffix, which is also that of any run's folder."""
        return self.action.run.folder.name if isinstance(self.action, RunPlan) else key_of(self.identity)

    @property
    def is_known(self) -> bool:
        """Whether its identity covers all its code. If not, only the store can say whether it is done."""
        return not (isinstance(self.action, RunPlan) and self.action.run.spec.unknown)


def key_of(identity: dict[str, Any]) -> str:
    """A cell's file name, without its suffix."""
    return hashlib.sha256(json.dumps([RESULTS_SINCE, identity], sort_keys=True).encode()).hexdigest()[:16]


def named_identity(entrant: AgentFactory, identity: str) -> list[str]:
    """An agent, as a part of a cell's identity."""
    # An agent that may remember is built once for each seat, which in 0.1.0 it was not.
    return [entrant.name, identity] if entrant.memoryless else [entrant.name, identity, "apart"]


def identity_in_a_match(entrant: AgentFactory | None, rules: Rules) -> list[str] | None:
    """As `named_identity`. An agent with no identity gets one that is never seen again, so its cells run anew."""
    if entrant is None:
        return None
    known = None
    # An agent that cannot be built fails in its own cell.
    with suppress(Exception):
        known = identity_of(entrant, rules)
    identity = named_identity(entrant, known or f"{UNKNOWN} {uuid.uuid4().hex}")
    # An instance plays other games than its class does.
    return identity if entrant.instance is None else [*identity, "instance"]


def save_cell(path: Path, identity: dict[str, Any], found: Found) -> None:
    """Keep a finished cell."""
    write_json(path, {"format": FORMAT, "identity": identity, "figures": figures_json(found[0]), "result": found[1]})


def load_cell(path: Path) -> Found | None:
    """A kept cell, or None if it is missing or damaged. One from a newer Ballyhoo is refused, and left as it is."""
    if not path.exists():
        return None
    source, document = f"The cell file {path}", {}
    with suppress(InputError):
        document = parse_json(read_text(path, "cell file", _MAX_BYTES), source)
    if "format" in document:
        check_format(document["format"], FORMAT, source)
        with suppress(KeyError, TypeError, ValueError, AttributeError):
            figures = {
                name: estimate_from_json(each["mean"], each["ci95"]) for name, each in document["figures"].items()
            }
            return _without_unadapted_worths(figures, dict(document["result"]))
    warnings.warn(f"{source} is damaged, so its cell will be run again.", stacklevel=2)
    return None


def _without_unadapted_worths(figures: Figures, result: dict[str, Any]) -> Found:
    """Up to 0.2.0, a `balance` cell's banned player did not adapt, so what it lost is not what a choice is worth."""
    notes = [note for note in result.get("notes", ()) if "Nobody plans around the ban" not in note]
    if len(notes) == len(result.get("notes", ())):
        return figures, result
    worths = tuple(f"{choice['name']} (" for choice in result["choices"])
    notes.append("An earlier version's worths of the choices are left out. A sweep in a new folder measures them.")
    return {name: it for name, it in figures.items() if not name.startswith(worths)}, result | {"notes": notes}
