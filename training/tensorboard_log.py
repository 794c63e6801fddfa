"""A run's TensorBoard log, which fails as quietly as our own files do."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat


@contextmanager
def tensorboard_log(folder: Path) -> Iterator[Logger]:
    """A logger into that folder. A failed write is raised by the next call to it, and prints nothing."""
    usual_hook, others = threading.excepthook, set(threading.enumerate())

    # TensorBoard's thread hands its error to the caller, but dies of it as well, with a traceback.
    def hook(death: threading.ExceptHookArgs) -> None:
        if not (_is_writer(death.thread) and isinstance(death.exc_value, OSError)):
            usual_hook(death)

    threading.excepthook, logger = hook, None
    try:
        yield (logger := Logger(str(folder), [TensorBoardOutputFormat(str(folder))]))
    finally:
        with suppress(OSError):
            if logger:
                logger.close()
        for writer in filter(_is_writer, set(threading.enumerate()) - others):
            writer.join(timeout=1)
        threading.excepthook = usual_hook


def _is_writer(thread: threading.Thread | None) -> bool:
    return type(thread).__module__.startswith("tensorboard.")
