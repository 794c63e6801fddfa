"""Step Right Up, as PettingZoo names its own games. The arguments are those of `ballyhoo.env`."""

from functools import partial

from ballyhoo import factories

# The environment makes its own checks, so `env` needs no wrapper.
env = raw_env = partial(factories.env, "step-right-up")
parallel_env = partial(factories.parallel_env, "step-right-up")
