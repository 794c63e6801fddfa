"""A run's copy of the user's source files, in `source/`. It is there to be read and compared, and is never imported."""

from pathlib import Path

from ballyhoo.core.files import write_atomically
from ballyhoo.core.user_code import Files

SOURCE = "source"


def write_copies(folder: Path, files: Files) -> None:
    """Put these files in the run's folder."""
    for name, text in files.items():
        path = folder / SOURCE / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text)


def read_copies(folder: Path) -> Files:
    """The files that the run's folder has."""
    paths = (path for path in sorted((folder / SOURCE).rglob("*.py")) if path.is_file())
    return {path.relative_to(folder / SOURCE).as_posix(): path.read_bytes() for path in paths}
