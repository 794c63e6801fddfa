"""Named arrays in a safetensors file, with a checksum that shows damage."""

import hashlib
from pathlib import Path

import numpy as np
import safetensors.numpy

from ballyhoo.core.files import write_atomically

Tensors = dict[str, np.ndarray]


def write_tensors(path: Path, tensors: Tensors, key: str = "") -> None:
    """Replace the file in one step. Only the same `key` will read it."""
    write_atomically(path, safetensors.numpy.save(tensors | {"checksum": _checksum(tensors, key)}))


def read_tensors(path: Path, key: str = "") -> Tensors | None:
    """The arrays, or None if the file is damaged."""
    try:
        tensors = safetensors.numpy.load(path.read_bytes())
        return tensors if np.array_equal(tensors.pop("checksum"), _checksum(tensors, key)) else None
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        return None


def under(prefix: str, tensors: Tensors) -> Tensors:
    """Those whose names have this prefix, without it."""
    return {name.removeprefix(prefix): array for name, array in tensors.items() if name.startswith(prefix)}


def _checksum(tensors: Tensors, key: str) -> np.ndarray:
    digest = hashlib.sha256(key.encode())
    for name, array in sorted(tensors.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    return np.frombuffer(digest.digest(), np.uint8)
