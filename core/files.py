"""Read users' files with care, and write ours so that a crash never leaves half of one."""

import codecs
import json
import os
import uuid
from pathlib import Path
from typing import Any

from ballyhoo.envs.errors import InputError, brief

File = str | os.PathLike[str]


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
    """A text file as editors save it: UTF-8, UTF-16, UTF-32 or Windows-1252, with any byte-order mark or line ends."""
    data = read_bytes(path, what, limit)
    # Our formats all start with an ASCII character, as JSON does, so its way of telling encodings apart serves.
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise InputError(f"The {what} {path} is not valid {encoding} text. Save it as UTF-8.") from None
        text = codecs.decode(data, "cp1252", "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str | bytes, source: str) -> dict[str, Any]:
    """The JSON object in `text`. `source` starts an error's sentence, as in "The run file x"."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise InputError(f"{source} should hold a JSON object, not {brief(document)}.")
    return document


def check_format(version: Any, newest: int, source: str) -> None:
    """Refuse a stored format that this release does not know."""
    if isinstance(version, bool) or not isinstance(version, int) or version < 1:
        raise InputError(f"{source} has no valid format version: found {brief(version)}, expected {newest}.")
    if version > newest:
        raise InputError(f"{source} has format {version}, but this Ballyhoo reads up to {newest}. Upgrade Ballyhoo.")


def write_atomically(path: Path, data: bytes | str) -> None:
    """Replace the file in one step. If this fails, the old file is untouched."""
    draft = path.with_name(f".{path.name[:100]}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data.encode() if isinstance(data, str) else data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()
