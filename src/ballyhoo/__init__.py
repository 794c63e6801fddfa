"""Ballyhoo: dice games as reinforcement-learning environments. Importing it registers them."""
# ruff: noqa: E402

from ballyhoo.core.ctrl_c import guard_the_command as _guard_the_command

_guard_the_command()

import lazy_loader

from ballyhoo.core.versions import VERSION as __version__  # noqa: F401
from ballyhoo.envs.catalog import find_installed as _find_installed

# The names in __init__.pyi load on first use, so that `import ballyhoo` and `ballyhoo --help` do not wait for numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_find_installed()
