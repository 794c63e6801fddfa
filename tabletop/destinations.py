"""Where a record or an animation may be written. Checked before play, so that no game and no other file is lost."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from ballyhoo.core.errors import InputError
from ballyhoo.core.files import File, user_path
from ballyhoo.tabletop.record import read_document


def destination(file: File, replaceable: Callable[[Path], bool], what: str) -> Path:
    """The real path of `file`, if it can be written and holds nothing but what `replaceable` accepts."""
    try:
        path = Path(os.path.realpath(user_path(file)))
        taken = path.exists() and not (path.is_file() and (not path.stat().st_size or replaceable(path)))
        if not taken:
            tempfile.TemporaryFile(dir=path.parent).close()
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {file}: {getattr(error, 'strerror', None) or error}.") from None
    if taken:
        raise InputError(f"{file} exists, and is not {what} that Ballyhoo wrote. Choose another name, or remove it.")
    return path


def record_destination(file: File, resumed: File | None = None) -> Path:
    """A record may replace that of a finished game, or the one that is being resumed."""

    def replaceable(path: Path) -> bool:
        if resumed is not None and path.samefile(user_path(resumed)):
            return True
        try:
            document = read_document(path)
        except InputError:
            return False
        if not document.get("finished"):
            raise InputError(
                f"{file} holds an unfinished game. Go on with it (ballyhoo play --resume {file}), "
                "choose another name, or remove it."
            )
        return True

    return destination(file, replaceable, "a game record")
