"""A safetensors file of weights, whose header holds the rules that they are for. Nothing in it is ever run."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy

from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import File, check_format, parse_json, read_bytes, read_text, user_path, write_atomically
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import rules_from_dict
from ballyhoo.envs.rules import Rules

MAX_BYTES = 256 * 2**20
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class Stopped:
    """Where some weights were saved before the end of their run. `folder` is the run's, if they are still in it."""

    step: int
    folder: Path | None


@dataclass(frozen=True)
class WeightsFile:
    """One format of such a file: what errors call it, its name in a run folder, its header's key and its version."""

    what: str
    name: str
    key: str
    version: int

    def save(self, path: File, tensors: dict[str, np.ndarray], rules: Rules, **header: Any) -> None:
        """Write the file, atomically."""
        given = {key: value for key, value in header.items() if value is not None}
        text = json.dumps({"format": self.version, **rules.to_dict(), **given})
        write_atomically(user_path(path), safetensors.numpy.save(tensors, {self.key: text}))

    def is_at(self, path: Path) -> bool:
        """Whether this is such a file, or a run folder with one."""
        with suppress(safetensors.SafetensorError, OSError), safetensors.safe_open(path, "numpy") as file:
            return self.key in (file.metadata() or {})
        return path.name == self.name or (path / self.name).is_file()

    def header(self, given: File) -> dict[str, Any]:
        """What the file, or the one in a run folder, says of itself."""
        return self.load(given, lambda file, rules, header: header)

    def stopped(self, given: File) -> Stopped | None:
        """None if the file, or the one in a run folder, is from the end of its run or from no run."""
        header, path = self.header(given), user_path(given)
        folder = path if path.is_dir() else path.parent
        in_its_run = path.is_dir() or path.name == self.name
        step, finished = header.get("steps"), header.get("finished")
        if not isinstance(step, int):
            return None
        if finished is None:
            finished = not in_its_run or _reached_an_end(folder, step)
        return None if finished else Stopped(step, folder if in_its_run else None)

    def load(self, given: File, read: Callable[[Any, Rules, dict[str, Any]], Loaded]) -> Loaded:
        """`read(file, rules, header)`, for the file or for the one in a run folder."""
        if (path := user_path(given)).is_dir():
            if not (path / self.name).exists():
                if (path / "run.json").exists():
                    advice = f"Its run stopped before it saved any. {how_to_resume(_game_of(path), path)}"
                elif seeds := sorted(path.glob("seed-*/")):
                    advice = f"It is a folder of seeds, so name one of them, such as {seeds[0]}."
                else:
                    advice = "Name a run folder that `ballyhoo train` wrote."
                raise InputError(f"The folder {path} has no {self.name}. {advice}")
            path = path / self.name
        source = f"The {self.what} file {path}"
        read_bytes(path, f"{self.what} file", MAX_BYTES)  # for its refusals, which are clearer than the library's
        try:
            with safetensors.safe_open(path, "numpy") as file:
                if self.key not in (metadata := file.metadata() or {}):
                    raise InputError(f"{source} is a safetensors file, but not a Ballyhoo {self.what}.")
                header = parse_json(metadata[self.key], f"The header of {path}")
                check_format(header.get("format"), self.version, source)
                try:
                    return read(file, rules_from_dict(header), header)
                except InputError as error:
                    raise InputError(f"{source} cannot be used. {error}") from None
        except (safetensors.SafetensorError, OSError) as error:
            raise InputError(f"{source} is cut short, damaged or not a safetensors file ({error}).") from None


def _reached_an_end(folder: Path, step: int) -> bool:
    """Weights from a run folder of format 2 do not say whether they are final, but its `run.json` does."""
    with suppress(InputError, KeyError, TypeError):
        run = parse_json(read_text(folder / "run.json", "run file", MAX_BYTES), "The run file")
        return bool(step >= run["train"]["steps"] or step == run.get("finished_at"))
    return (folder / "evaluation.json").exists() or not any(folder.glob("checkpoint*.safetensors"))


def _game_of(folder: Path) -> str:
    with suppress(InputError, KeyError):
        return str(parse_json(read_text(folder / "run.json", "run file", MAX_BYTES), "The run file")["game"])
    return "GAME"


def how_to_resume(game: str, folder: Path | str, *flags: str) -> str:
    """A sentence with the command that goes on with a run, or with a folder of seeds."""
    return f"To go on: ballyhoo train {game} --resume --out {command_line([str(folder), *flags])}"


def read_tensor(file: Any, name: str, shape: list[int], dtype: str = "F32") -> np.ndarray:
    """A tensor that must be finite, and of that shape and type."""
    kind, found = file.get_slice(name).get_dtype(), file.get_slice(name).get_shape()
    if (kind, found) != (dtype, shape):
        raise InputError(f"{name} is {kind} of shape {brief(found)}, but should be {dtype} of {shape}.")
    if not np.isfinite(values := file.get_tensor(name)).all():
        raise InputError(f"{name} holds NaN or infinite weights.")
    return values
