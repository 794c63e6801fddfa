"""A TensorBoard log that is written by its caller's own thread.

torch's writer has a thread of its own, which on a full disk dies with a traceback. To do without it, this overrides
`SummaryWriter._get_file_writer`, the one private name of torch's that is used. A test checks it by name.
"""

from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import Logger
from torch.utils.tensorboard import FileWriter, SummaryWriter

from ballyhoo.training.run.tensorboard import EventFile
from ballyhoo.training.sb3.internals import TensorBoardOutput


def tensorboard_logger(folder: Path) -> Logger:
    """A Stable-Baselines3 logger into that folder, which it makes when it first has something to write."""
    return Logger(str(folder), [TensorBoardOutput(_SummaryWriter(str(folder)))])


class _FileWriter(FileWriter):
    def __init__(self, folder: Path) -> None:
        self.event_writer = EventFile(folder)


class _SummaryWriter(SummaryWriter):
    def _get_file_writer(self) -> Any:
        if self.file_writer is None:
            self.file_writer: Any = _FileWriter(Path(self.log_dir))
            self.all_writers: Any = {self.log_dir: self.file_writer}
        return self.file_writer
