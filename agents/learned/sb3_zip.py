"""Read the zip of a Stable-Baselines3 model without running it, as SB3's own `load` would.

Its settings are JSON, in which each pickled object comes with a plain description; only the descriptions are read.
Its weights go through torch's `weights_only` reader, which builds tensors and plain containers and nothing else.
"""

import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch

from ballyhoo.agents.learned.sb3_network import StockNetwork
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import parse_json, read_bytes
from ballyhoo.solvers.weights_file import MAX_BYTES


def zipped_network(path: Path) -> StockNetwork:
    """The network in a file that `model.save` wrote."""
    source = f"The SB3 model {path}"
    data = read_bytes(path, "SB3 model", MAX_BYTES)
    try:
        settings_text, weights = _contents(data, source)
    except (InputError, MemoryError):
        raise
    except Exception:  # zipfile and torch raise a dozen types between them, and torch's advice is to run the file.
        raise InputError(
            f"{source} is damaged, is not a zip that model.save() wrote, or holds more than tensors in its weights."
        ) from None
    settings = parse_json(settings_text, f"The data in {path}")
    policy_class, options = settings.get("policy_class"), settings.get("policy_kwargs", {})
    if not (isinstance(policy_class, dict) and isinstance(options, dict) and isinstance(weights, dict)):
        raise InputError(f"{source} is damaged: it does not describe a policy.")
    # An off-policy model keeps its last raw observation with or without VecNormalize, so there it tells nothing.
    normalised = settings.get("_last_original_obs") is not None and "buffer_size" not in settings
    return StockNetwork(source, str(policy_class.get("__module__")), options, weights, normalised)


def _contents(data: bytes, source: str) -> tuple[str, Any]:
    archive = _archive(data, source)
    settings, weights = (_member(archive, name) for name in ("data", "policy.pth"))
    _archive(weights, source)  # The weights are a zip too, which torch unpacks.
    with warnings.catch_warnings(action="ignore"):
        return settings.decode(), torch.load(io.BytesIO(weights), map_location="cpu", weights_only=True)


def _archive(data: bytes, source: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InputError(f"{source} unpacks to more than the limit of {MAX_BYTES // 2**20} MiB.")
    # Torch tells its formats apart by the first bytes, and zipfile puts no bound on what other methods unpack to.
    methods = {member.compress_type for member in archive.infolist()}
    if not data.startswith(b"PK\x03\x04") or not methods <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise zipfile.BadZipFile
    return archive


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)
