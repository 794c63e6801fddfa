"""A sweep's cells: what each must do, and the file in which a finished one is kept."""

import hashlib
import inspect
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.agents.policy import Policy
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import check_format, parse_json, read_text, write_json
from ballyhoo.core.versions import VERSION
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.stats.seeds import Figures, estimate_from_json, figures_json

FORMAT = 1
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
    receive: Callable[[Any], Found]


def key_of(identity: dict[str, Any]) -> str:
    """A cell's file name, without its suffix."""
    return hashlib.sha256(json.dumps([VERSION, identity], sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(entrant: AgentFactory | None) -> list[str] | None:
    """An agent's name, with a digest of its weights, source and settings, so that a changed agent plays again."""
    if entrant is None:
        return None
    return [entrant.name, hashlib.sha256(b"".join(_substance(entrant.make))).hexdigest()[:16]]


def _substance(part: Any) -> Iterator[bytes]:
    if isinstance(part, Policy):
        yield part.activation.encode()
        yield from (array.tobytes() for layer in part.layers for array in layer)
    elif isinstance(part, partial | Agent):
        held = (
            [part.func, *part.args, part.keywords] if isinstance(part, partial) else [type(part), *vars(part).values()]
        )
        yield from (piece for each in held if not isinstance(each, Generator | Rules) for piece in _substance(each))
    elif inspect.isclass(part) or inspect.isfunction(part):
        with suppress(TypeError, OSError):
            yield Path(inspect.getfile(part)).read_bytes()
    elif isinstance(part, np.ndarray):
        yield part.tobytes()
    else:
        yield json.dumps(part, default=lambda other: type(other).__name__, skipkeys=True).encode()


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
