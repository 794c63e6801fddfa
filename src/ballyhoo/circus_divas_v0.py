"""Circus Divas, as PettingZoo names its own games. The arguments are those of `ballyhoo.env`."""

from functools import partial

from ballyhoo import factories

# The environment makes its own checks, so `env` needs no wrapper.
env = raw_env = partial(factories.env, "circus-divas")
parallel_env = partial(factories.parallel_env, "circus-divas")
