"""Where compiled kernels and solved tables are kept between runs."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """`$BALLYHOO_CACHE_DIR`, or else the user's cache folder. It may not exist, or be unwritable."""
    return Path(os.environ.get("BALLYHOO_CACHE_DIR") or platformdirs.user_cache_dir("ballyhoo", appauthor=False))
