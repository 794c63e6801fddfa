"""Settings for the whole test suite."""

import pytest
from hypothesis import settings

# Every run draws the same examples, and none is timed, since a first call may have to compile a kernel.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")

pytest.register_assert_rewrite("tests.envs")
