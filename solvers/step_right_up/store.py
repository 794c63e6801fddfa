"""Memory for solved hands. It is taken a block at a time, and all sets of rules in a process share one limit."""

import weakref

import numpy as np

# Solved hands are forgotten, and solved again if needed, when they would take more bytes than this.
MEMORY = 2 * 2**30
_BLOCK_BYTES = 32 * 2**20


class Hands:
    """Solved hands of one size, in numbered rows."""

    def __init__(self, size: int) -> None:
        self._size, hand_bytes = size, 4 * size
        #: The most hands that may be kept.
        self.room = max(MEMORY // hand_bytes, 1)
        self.rows_a_block = min(max(_BLOCK_BYTES // hand_bytes, 1), self.room)
        self.blocks: list[np.ndarray] = []
        #: By a hand's cards, its row. A hand is listed only once it is wholly solved.
        self.rows: dict[bytes, int] = {}

    @property
    def bytes_taken(self) -> int:
        return sum(block.nbytes for block in self.blocks)

    def values(self, row: int) -> np.ndarray:
        block, place = divmod(row, self.rows_a_block)
        return self.blocks[block][place]

    def grow_to(self, rows: int) -> None:
        while len(self.blocks) * self.rows_a_block < rows:
            self.blocks.append(np.empty((self.rows_a_block, self._size), np.float32))


class Store:
    """The hands that are kept for one set of rules.

    Forgetting replaces `hands` and never changes it, so a thread that is still reading the old ones is safe.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self.hands = Hands(size)
        _STORES[id(self)] = self

    def forget(self) -> None:
        self.hands = Hands(self._size)

    def make_room(self, rows: int) -> None:
        """Have other stores forget their hands, oldest first, until that many rows of this one are within the limit."""
        others = [store for reference in _STORES.valuerefs() if (store := reference()) and store is not self]
        for other in others:
            if 4 * self._size * rows + sum(store.hands.bytes_taken for store in others) > MEMORY:
                other.forget()


_STORES: weakref.WeakValueDictionary[int, Store] = weakref.WeakValueDictionary()
