"""Get replies from a model that is slow and sometimes fails: keep it busy, try again, and lose nothing that came."""

import asyncio
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import cache
from typing import Any, Protocol, Self

import numpy as np

from ballyhoo.core import progress
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.interruption import uninterrupted
from ballyhoo.core.wording import counted
from ballyhoo.envs.text.questions import Question

# After a stop, how long to wait for the calls in flight, which are paid for.
_GRACE_SECONDS = 60
# Each failure leaves room for one call fewer in flight, since it may be a rate limit. This many replies win it back.
_REPLIES_A_CALL = 8


class Speaker(Protocol):
    """Whatever replies to prompts. `TextAgent` describes the members."""

    max_prompts: int
    pauses: Sequence[float]
    rng: np.random.Generator

    @property
    def replies_in_batches(self) -> bool: ...

    def reply(self, prompt: str) -> Any: ...

    def reply_batch(self, prompts: list[str]) -> Any: ...


@dataclass(eq=False)
class _Request:
    speaker: Speaker
    question: Question
    failures: int = 0
    #: When its pause ends, by `time.monotonic`.
    due: float = 0

    @property
    def is_async(self) -> bool:
        """Whether its call can be in flight beside others."""
        return not self.speaker.replies_in_batches and inspect.iscoroutinefunction(self.speaker.reply)

    def seed_speaker(self) -> None:
        if self.question.seed is not None:
            self.speaker.rng = np.random.default_rng(self.question.seed)


class Asker:
    """Puts questions to their speakers, in the order in which they were added, until they are no longer open.

    It is a context. If an error or a signal ends that, the calls in flight are still heard.
    """

    def __init__(self) -> None:
        self._waiting: list[_Request] = []
        self._in_flight: dict[Future, _Request] = {}
        self._calls_held_back = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        deadline = time.monotonic() + _GRACE_SECONDS
        try:
            if calls := sum(not call.done() for call in self._in_flight):
                progress.say(f"Waiting for {counted(calls, 'call')} in flight. Ctrl-C gives them up.")
            while done := wait(self._in_flight, deadline - time.monotonic(), FIRST_COMPLETED).done:
                for call in done:
                    question, reply = self._in_flight.pop(call).question, call.result()
                    if _is_a_reply(reply):
                        question.hear(reply)
        finally:
            for call in self._in_flight:
                call.cancel()

    def add(self, speaker: Speaker, questions: Iterable[Question]) -> None:
        """Queue those that are open."""
        self._waiting += [_Request(speaker, question) for question in questions if question.is_open]

    @property
    def has_room(self) -> bool:
        """Whether more questions would keep the next speaker busier."""
        if not self._waiting:
            return True
        first = self._waiting[0]
        if first.is_async:
            return len(self._waiting) + len(self._in_flight) < first.speaker.max_prompts
        return first.speaker.replies_in_batches and len(self._next_call()) < first.speaker.max_prompts

    def work(self) -> None:
        """Make the next call, or else send what can be in flight and wait for a reply or for the end of a pause."""
        if requests := self._next_call():
            self._call(requests)
            return
        now = time.monotonic()
        # A call that had started, but was not yet on record, would be paid for and never heard.
        with uninterrupted():
            for request in [it for it in self._waiting if it.due <= now]:
                if len(self._in_flight) < max(request.speaker.max_prompts - self._calls_held_back, 1):
                    self._waiting.remove(request)
                    self._in_flight[_in_background(_async_reply(request, request.question.prompt))] = request
        pause = min((it.due - now for it in self._waiting if it.due > now), default=None)
        if not self._in_flight:
            time.sleep(pause or 0)
        for call in wait(self._in_flight, pause, FIRST_COMPLETED).done:
            with uninterrupted():
                self._take([self._in_flight.pop(call)], [call.result()])

    def _next_call(self) -> list[_Request]:
        """The requests for the next call that blocks. They are all one speaker's, so none sees another seat's."""
        speaker = next((request.speaker for request in self._waiting if not request.is_async), None)
        if speaker is None:
            return []
        own = [request for request in self._waiting if request.speaker is speaker]
        return own[: speaker.max_prompts if speaker.replies_in_batches else 1]

    def _call(self, requests: list[_Request]) -> None:
        if (pause := max(request.due for request in requests) - time.monotonic()) > 0:
            time.sleep(pause)
        speaker, prompts = requests[0].speaker, [request.question.prompt for request in requests]
        requests[0].seed_speaker()
        try:
            if speaker.replies_in_batches:
                replies = awaited(speaker.reply_batch(prompts))
            else:
                replies = [awaited(speaker.reply(prompts[0]))]
        except Exception as error:
            replies = [error] * len(prompts)
        if not isinstance(replies, list | tuple | np.ndarray) or len(replies) != len(prompts):
            raise InputError(
                f"The agent {type(speaker).__name__} must return a list with a reply for each of {len(prompts)} "
                f"prompts, but returned {brief(replies)}."
            )
        with uninterrupted():
            self._waiting = [request for request in self._waiting if request not in requests]
            self._take(requests, replies)

    def _take(self, requests: Sequence[_Request], replies: Iterable[Any]) -> None:
        """Hear every reply, before any failure among them is raised."""
        pairs = sorted(zip(requests, replies, strict=True), key=lambda pair: not _is_a_reply(pair[1]))
        for request, reply in pairs:
            speaker, question = request.speaker, request.question
            has_failed = reply is None or isinstance(reply, Exception) or (isinstance(reply, str) and not reply.strip())
            if has_failed and request.failures < len(speaker.pauses):
                request.due = time.monotonic() + speaker.pauses[request.failures]
                request.failures += 1
                self._waiting.insert(0, request)
                if isinstance(reply, Exception):
                    self._calls_held_back = min(self._calls_held_back + 1, speaker.max_prompts)
            elif isinstance(reply, str):
                question.hear(reply)
                self.add(speaker, [question])
                self._calls_held_back = max(self._calls_held_back - 1 / _REPLIES_A_CALL, 0)
            elif isinstance(reply, BaseException):
                raise reply
            else:
                raise InputError(
                    f"The agent {type(speaker).__name__} must reply with a string, but gave {brief(reply)}."
                )


def settle(speaker: Speaker, questions: Sequence[Question]) -> None:
    """Get replies until none of the questions is open."""
    with Asker() as asker:
        asker.add(speaker, questions)
        while any(question.is_open for question in questions):
            asker.work()


def awaited(result: Any) -> Any:
    """The result of a call to a method that may be `async`."""
    if not inspect.isawaitable(result):
        return result
    call = _in_background(result)
    try:
        result = call.result()
    finally:
        call.cancel()
    if isinstance(result, BaseException):
        raise result
    return result


def _is_a_reply(reply: object) -> bool:
    return isinstance(reply, str) and bool(reply.strip())


async def _async_reply(request: _Request, prompt: str) -> Any:
    request.seed_speaker()
    return await request.speaker.reply(prompt)


def _in_background(call: Awaitable) -> Future:
    """A future of the call's result, or of its error as a value: a `KeyboardInterrupt` would end the event loop."""

    async def caught() -> Any:
        try:
            return await call
        except BaseException as error:
            return error

    return asyncio.run_coroutine_threadsafe(caught(), _event_loop(os.getpid()))


@cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a client is bound to its first. It has its own thread, as a notebook's is in use."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="ballyhoo-replies", daemon=True).start()
    return loop
