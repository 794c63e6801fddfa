"""A sweep's cells: what each must do, and the file in which a finished one is kept."""

import hashlib
import json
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

FORMAT = 1
# The oldest version whose cells this one would repeat. Raise it when one identity would give another result.
RESULTS_SINCE = "0.1.0"
_MAX_BYTES = 16 * 2**20

# A cell's figures, and the whole JSON of its task.
Found = tuple[Figures, dict[str, Any]]


@dataclass(frozen=True)
class Work:
    """`identity` is all that decides the result, so a cell is reused only where it would come out the same."""

    identity: dict[str, Any]
    #: Gives what a worker runs. It is called only if the cell is missing.
    task: Callable[[], Callable[[], Any]]
    #: Turns what the worker returned into the result, on the client.
    receive: Callable[[Any], Found] = lambda found: found
    #: Who really plays, if the sweep's `--agent` or its own choice does.
    agent: str | None = None
    #: What a reader should know, beyond the notes in the result.
    notes: Sequence[str] = ()


def key_of(identity: dict[str, Any]) -> str:
    """A cell's file name, without its suffix."""
    return hashlib.sha256(json.dumps([RESULTS_SINCE, identity], sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(entrant: AgentFactory | None, rules: Rules) -> list[str] | None:
    """An agent's name and identity. With no identity it gets one that is never seen again, so its cells run anew."""
    if entrant is None:
        return None
    known = None
    # An agent that cannot be built fails in its own cell.
    with suppress(Exception):
        known = identity_of(entrant, rules)
    # Such an agent is built once for each seat, which before 0.2.0 it was not.
    return [entrant.name, known or unknown_identity(), *([] if entrant.memoryless else ["apart"])]


def unknown_identity() -> str:
    """Text that is never seen again."""
    return f"unknown {uuid.uuid4().hex}"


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
            return figures, dict(document["result"])
    warnings.warn(f"{source} is damaged, so its cell will be run again.", stacklevel=2)
    return None
