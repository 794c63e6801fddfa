"""A task, and how it travels to another process."""

import pickle
from collections.abc import Callable
from typing import Any, TypeVar

from ballyhoo.agents.faults import blame
from ballyhoo.core.errors import InputError
from ballyhoo.core.threads import on_one_thread

Value = TypeVar("Value")
Task = Callable[[], Value]


def packed(task: Task[Any], dumps: Callable[[Any], bytes] = pickle.dumps) -> bytes:
    """A task ready to travel to another process. It is never written to disk."""
    try:
        return dumps(task)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"An agent cannot be sent to another process ({error}). Define it at the top of a module, or use jobs=1."
        ) from None


def run_packed(parcel: bytes) -> Any:
    """Run a task that `packed` made."""
    try:
        task = pickle.loads(parcel)
    except (ImportError, AttributeError) as error:
        raise InputError(f"A worker cannot load an agent ({error}). Every worker must be able to import it.") from None
    return run_alone(task)


def run_alone(task: Task[Value]) -> Value:
    """Run a task as a worker does, noting the line of a user's agent that fails."""
    try:
        return on_one_thread(task)
    except Exception as error:
        blame(error)
        raise
