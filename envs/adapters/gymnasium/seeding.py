"""How Gymnasium's `np_random` and `np_random_seed` decide the games, whose own streams follow from a seed."""

from typing import Any

# What Gymnasium reports as the seed of a generator that the user has assigned.
_ASSIGNED = -1


def unasked_seed(env: Any, is_first: bool) -> int | None:
    """The seed for a reset that was given none, or None to go on to the next games of the last seed."""
    if env.np_random_seed == _ASSIGNED:
        return int(env.np_random.integers(2**63))
    return env.np_random_seed if is_first else None
