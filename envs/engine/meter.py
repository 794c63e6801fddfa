"""Count the decisions that a learner makes, in whichever batch or environment it makes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf


class BudgetSpent(BaseException):
    """A step would pass a meter's limit. It is no `Exception`, so that a learner's own `except` lets it through."""


class Meter:
    """A count of decisions.

    Attributes:
        decisions: Those made in real games.
        imagined: Those made in games from `Agent.imagine`.
        limit: The most real decisions that it allows.
    """

    def __init__(self, limit: float = inf) -> None:
        self.decisions, self.imagined, self.limit = 0, 0, limit

    def count(self, decisions: int, imagined: bool) -> None:
        """These decisions are about to be made."""
        if imagined:
            self.imagined += decisions
        elif self.decisions + decisions > self.limit:
            raise BudgetSpent
        else:
            self.decisions += decisions

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, every game that this thread plays counts here."""
        token = RUNNING_METER.set(self)
        try:
            yield
        finally:
            RUNNING_METER.reset(token)


RUNNING_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)
