"""Read users' files with care, and write ours so that a crash never leaves half of one."""

import io
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock
import platformdirs
from charset_normalizer import from_bytes

from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.syntax import explain_syntax_error

File = str | os.PathLike[str]
LOCK = ".lock"
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def user_path(given: File) -> Path:
    """A path with `~` as a shell reads it. `Path.expanduser` would raise for a name such as `~draft.toml`."""
    return Path(os.path.expanduser(given))  # noqa: PTH111


def read_bytes(path: Path, what: str, limit: int) -> bytes:
    """The contents of a file of at most `limit` bytes. `what` names it in errors, as in "config file"."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the {what} {path}: {getattr(error, 'strerror', None) or error}.") from None
    if len(data) > limit:
        raise InputError(f"The {what} {path} is larger than the limit of {limit // 2**20} MiB.")
    return data


def read_text(path: Path, what: str, limit: int) -> str:
    """The text of a file of at most `limit` bytes, however an editor saved it. `what` names it in errors."""
    return _decode(read_bytes(path, what, limit), f"The {what} {path}")


def _decode(data: bytes, source: str) -> str:
    """Text in UTF-8, UTF-16, UTF-32 or Windows-1252, with any byte-order mark or line ends."""
    text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None:
        raise InputError(f"{source} is not text in an encoding that Ballyhoo reads. Save it as UTF-8.")
    return io.StringIO(str(text).lstrip("\ufeff"), newline=None).read()


def parse_json(text: str | bytes, source: str) -> dict[str, Any]:
    """The JSON object in `text`. `source` starts an error's sentence, as in "The run file x"."""
    text = text.lstrip("\ufeff") if isinstance(text, str) else _decode(text, source)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON. {explain_syntax_error(text, error)}") from None
    if not isinstance(document, dict):
        raise InputError(f"{source} should hold a JSON object, not {brief(document)}.")
    return document


def check_format(version: Any, newest: int, source: str) -> None:
    """Refuse a stored format that this release does not know."""
    if isinstance(version, bool) or not isinstance(version, int) or version < 1:
        raise InputError(f"{source} has no valid format version: found {brief(version)}, expected {newest}.")
    if version > newest:
        raise InputError(f"{source} has format {version}, but this Ballyhoo reads up to {newest}. Upgrade Ballyhoo.")


def write_atomically(path: Path, data: bytes | str | Iterator[str]) -> None:
    """Replace the file in one step. If this fails, the old file is untouched. An iterator is written as it comes."""
    draft = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            for piece in data if isinstance(data, Iterator) else [data]:
                file.write(piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def cache_folder() -> Path:
    """`$BALLYHOO_CACHE_DIR`, or else the user's cache folder. It may not exist, or be unwritable."""
    return Path(os.environ.get("BALLYHOO_CACHE_DIR") or platformdirs.user_cache_dir("ballyhoo", appauthor=False))


def make_folder(folder: Path) -> None:
    """Make it and its parents, if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None


@contextmanager
def locked(folder: Path, if_busy: str) -> Iterator[None]:
    """Make the folder if need be, and hold it. The lock dies with its process. `if_busy` names the other holder."""
    lock = filelock.FileLock(folder / LOCK, timeout=0)
    make_folder(folder)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"{if_busy}. Wait for it, or stop it.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def write_json(path: Path, document: Any) -> None:
    """Replace a JSON file in one step."""
    write_atomically(path, json.dumps(document, indent=1, allow_nan=False) + "\n")
