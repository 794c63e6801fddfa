"""An identity for the installed Ballyhoo, which tells apart two programs that have the same version number."""

import hashlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# Source files, and the weights of the pretrained agents and the experts.
_SUFFIXES = (".py", ".safetensors")


@cache
def code_identity() -> str:
    """The same for a wheel and a checkout of the same code.

    It is read once, since a process goes on running the code that it has imported, whatever happens to the files.
    """
    return identity_of_code(package_folders())


def identity_of_code(folders: dict[str, Path]) -> str:
    """An identity for the names and contents of the code in these folders, which are keyed by their packages' paths."""
    files = {
        f"{package}/{path.relative_to(folder).as_posix()}": path
        for package, folder in folders.items()
        for path in folder.rglob("[!.]*")
        if path.suffix in _SUFFIXES and not path.parent.name.startswith(".")
    }
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode())
        digest.update(files[name].read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


def package_folders() -> dict[str, Path]:
    """The folder of `ballyhoo`, and that of each layer. In a checkout the layers lie outside it, side by side."""
    beside_this_layer = Path(__file__).parents[2].glob("*/__init__.py")
    folders = {}
    for package in ["ballyhoo", *(f"ballyhoo/{path.parent.name}" for path in beside_this_layer)]:
        spec = find_spec(package.replace("/", "."))
        if spec is not None and spec.origin is not None:
            folders[package] = Path(spec.origin).parent
    return folders
