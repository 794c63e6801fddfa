"""A file of TensorBoard's events. It needs no torch, and TensorBoard itself only once there is something to write."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class EventFile:
    """It is written by its caller's own thread. It can stand in for the writer behind torch's `FileWriter`."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"events.out.tfevents.{time.time():.6f}.{os.getpid()}"
        self._waiting: list[Any] = []

    def get_logdir(self) -> str:
        return str(self._path.parent)

    def add_event(self, event: Any) -> None:
        self._waiting.append(event)

    def add_scalars(self, group: str, scalars: Mapping[str, float], step: int) -> None:
        """Each is shown as `group/name`."""
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary

        values = [Summary.Value(tag=f"{group}/{name}", simple_value=value) for name, value in scalars.items()]
        self.add_event(Event(wall_time=time.time(), step=step, summary=Summary(value=values)))

    def flush(self) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        if not self._path.exists():
            self._path.parent.mkdir(exist_ok=True)
            self._waiting.insert(0, Event(wall_time=time.time(), file_version="brain.Event:2"))
        with self._path.open("ab") as file:
            for event in self._waiting:
                RecordWriter(file).write(event.SerializeToString())
        self._waiting = []

    close = flush
