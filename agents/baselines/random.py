"""The agent that plays any legal move."""

from functools import cached_property

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.opponents.actors import FastPath
from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.engine.intrinsics import bit_table

# A mask is read as two halves of this many bits. For each half: how many of its bits are set, and those bits in order.
_HALF = 12
_BITS = bit_table(_HALF, np.uint8)
_COUNT, _SET = _BITS.sum(axis=1, dtype=np.uint8), np.argsort(1 - _BITS, axis=1, kind="stable").astype(np.uint8)
_LOW_BITS, _GATHER = np.uint64(0x0101010101010101), np.uint64(0x0102040810204080)


class RandomAgent(Agent):
    """Chooses uniformly among the legal actions."""

    @property
    def fast_path(self) -> FastPath | None:
        return FastPath.DRAWS if self.plays_as(RandomAgent) else None

    @cached_property
    def _actions(self) -> int:
        return len(self.rules.action_names)

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        masks = np.ascontiguousarray(masks, np.int8)
        if masks.shape[1:] != (self._actions,):
            raise InputError(f"Masks are shaped (N, {self._actions}), not {masks.shape}.")
        if observations is not None:  # It needs none.
            check_shapes(self.rules, observations, masks)
        return self.act_on_draws(masks, self.rng.random(len(masks)))

    def act_on_draws(self, masks: np.ndarray, draws: np.ndarray) -> np.ndarray:
        """The agent's moves if its generator gave `draws`, a number for each of the int8 masks."""
        actions = np.empty(len(masks), np.int64)
        if not 8 <= self._actions <= 2 * _HALF:
            return (masks.cumsum(axis=1) > (draws * masks.sum(axis=1))[:, None]).argmax(axis=1)
        _pick(masks, draws, actions)
        return actions


@jit_cached()
def _pick(masks: np.ndarray, draws: np.ndarray, actions: np.ndarray) -> None:
    # No branch depends on a mask, since the processor could not predict it.
    for row in range(len(masks)):
        legal = np.int64(0)
        for start in (0, min(8, masks.shape[1] - 8), masks.shape[1] - 8):
            eight = np.uint64(0)  # read in one load
            for place in range(8):
                eight |= np.uint64(np.uint8(masks[row, np.uintp(start + place)])) << np.uint64(8 * place)
            legal |= np.int64((eight & _LOW_BITS) * _GATHER >> np.uint64(56)) << start
        low, high = np.uint16(legal & (1 << _HALF) - 1), np.uint16(legal >> _HALF)
        choice = np.int32(draws[row] * np.int32(_COUNT[low] + _COUNT[high]))
        upper = (choice >= _COUNT[low]) & (high > 0)
        half = np.uint16(legal >> _HALF * upper & (1 << _HALF) - 1)
        actions[row] = _HALF * upper + _SET[half, np.uint8(choice - _COUNT[low] * upper)]
