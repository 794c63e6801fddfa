"""Models that are slow, fail, or are reached with `async`."""

import asyncio
import json
import signal
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import numpy as np
import pytest

import ballyhoo
from tests.text.speakers import Greedy, legal

RULES = ballyhoo.make_rules("circus-divas", target=20)


def first(prompt):
    return f"[{legal(prompt)[0]}]"


def agent_with(**members):
    return type("Model", (ballyhoo.TextAgent,), {"pauses": [0, 0, 0]} | members)


def result_of(agent, **how):
    return ballyhoo.evaluate(RULES, agent, "random", **{"games": 24} | how).to_json()["matches"]


STEADY = agent_with(reply=lambda self, prompt: first(prompt))


@pytest.mark.parametrize("failure", [None, "", " \n", TimeoutError("slow")], ids=repr)
@pytest.mark.parametrize("method", ["reply", "async reply", "reply_batch", "async reply_batch"])
def test_a_failed_call_changes_no_result_and_costs_no_other_reply(method, failure):
    calls, has_failed, paid = count(), set(), []

    def answer(prompt):
        if next(calls) % 5 == 0 and prompt not in has_failed:
            has_failed.add(prompt)
            return failure
        paid.append(prompt)
        return first(prompt)

    def reply(self, prompt):
        if isinstance(found := answer(prompt), Exception):
            raise found
        return found

    def reply_batch(self, prompts):
        return [answer(prompt) for prompt in prompts]

    async def later(self, asked):
        return (reply_batch if isinstance(asked, list) else reply)(self, asked)

    function = {"reply": reply, "reply_batch": reply_batch}.get(method, later)
    (match,) = result_of(agent_with(**{method.removeprefix("async "): function}), games=8)
    assert [match] == result_of(STEADY, games=8)
    assert has_failed
    assert len(paid) == match["replies"]["Model"]["moves"]


def test_a_call_that_keeps_failing_pauses_and_then_stops_the_match(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    with pytest.raises(ZeroDivisionError):
        result_of(agent_with(reply=lambda self, prompt: 1 / 0, pauses=[100, 300]))
    assert pauses == pytest.approx([100, 300], rel=0.1)


def test_a_model_that_always_says_nothing_forfeits():
    (match,) = result_of(agent_with(reply=lambda self, prompt: ""), games=2)
    assert match["replies"]["Model"]["forfeits"] == 2


def test_a_stray_in_a_batch_loses_none_of_its_replies(tmp_path):
    paid = []

    def reply_batch(self, prompts):
        paid.extend(prompts[1:])
        return [7, *map(first, prompts[1:])]

    with pytest.raises(ballyhoo.InputError, match="but gave 7"):
        result_of(agent_with(reply_batch=reply_batch), replies=tmp_path / "replies.jsonl")
    assert len((tmp_path / "replies.jsonl").read_text().splitlines()) - 1 == len(paid) > 0


@pytest.mark.parametrize(("most", "games", "least_mean"), [(64, 200, 32), (8, 60, 6)])
def test_batches_stay_full(most, games, least_mean):
    sizes = []

    def reply_batch(self, prompts):
        sizes.append(len(prompts))
        return ["stop" if "stop" in legal(prompt) else first(prompt) for prompt in prompts]

    ballyhoo.evaluate("step-right-up", agent_with(reply_batch=reply_batch, max_prompts=most), games=games)
    assert least_mean <= np.mean(sizes) <= max(sizes) == most


def test_async_calls_overlap_up_to_their_limit_even_within_an_event_loop():
    in_flight, counts = set(), []

    async def reply(self, prompt):
        in_flight.add(call := object())
        counts.append(len(in_flight))
        if not is_full.is_set() and len(in_flight) == self.max_prompts:
            is_full.set()
        await asyncio.wait_for(is_full.wait(), 30)
        in_flight.remove(call)
        return first(prompt)

    async def notebook_cell():
        return result_of(agent_with(reply=reply, max_prompts=7, pauses=[]))

    is_full = asyncio.Event()
    assert asyncio.run(notebook_cell()) == result_of(STEADY)
    assert max(counts) == 7


def test_an_async_agent_plays_outside_a_match():
    async def reply(self, prompt):
        return Greedy.reply(self, prompt)

    games = ballyhoo.batch(RULES, 4, seed=0)
    model, greedy = agent_with(reply=reply)(RULES), ballyhoo.agent("greedy", RULES)
    seen = games.observations, games.masks
    assert model.act_batch(*seen).tolist() == greedy.act_batch(*seen).tolist()


def test_the_results_so_far_are_those_of_a_shorter_match(asked):
    """So they leave out no game for being long."""

    def reply_batch(self, prompts):
        if len(asked) > 130:
            raise KeyboardInterrupt
        asked.extend(prompts)
        return list(map(first, prompts))

    with pytest.raises(KeyboardInterrupt) as stopped:
        result_of(agent_with(reply_batch=reply_batch, max_prompts=4), games=100)
    line = stopped.value.__notes__[0].splitlines()[1]
    shorter = ballyhoo.evaluate(RULES, STEADY, "random", games=int(line.split()[3]))
    assert shorter.results[0].score.text() in line


def test_a_call_that_starts_just_as_the_stop_comes_is_heard(monkeypatch, tmp_path):
    start, calls = asyncio.run_coroutine_threadsafe, []

    def start_and_stop(*arguments):
        calls.append(start(*arguments))
        signal.raise_signal(signal.SIGINT)
        return calls[-1]

    async def reply(self, prompt):
        return first(prompt)

    monkeypatch.setattr(asyncio, "run_coroutine_threadsafe", start_and_stop)
    with pytest.raises(KeyboardInterrupt):
        result_of(agent_with(reply=reply), replies=tmp_path / "replies.jsonl")
    assert len((tmp_path / "replies.jsonl").read_text().splitlines()) - 1 == len(calls) > 0


class ChatServer(ThreadingHTTPServer):
    """It is slow, thinks aloud, refuses more than six calls at once, and gives nothing for every ninth."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ChatHandler)
        self.slots, self.calls, self.seen = threading.Semaphore(6), count(1), Counter()
        self.answered = []


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not server.slots.acquire(blocking=False):
            server.seen["refused"] += 1
            self.send_error(429)
            return
        prompt, call = request["messages"][0]["content"], next(server.calls)
        time.sleep(0.01 * (1 + call % 3))
        content = f"<think>Perhaps [{legal(prompt)[-1]}]? No.</think>\n**Answer:** {legal(prompt)[0]}"
        if call % 9:
            server.answered.append(prompt)
        else:
            server.seen["empty"] += 1
            content = None
        server.slots.release()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *words):
        pass


@pytest.fixture
def server():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_an_evaluation_through_a_chat_server_stops_and_goes_on_with_no_reply_asked_for_twice(server, tmp_path):
    stops = [25, 70]

    async def reply(self, prompt):
        if stops and len(server.answered) >= stops[0]:
            del stops[0]
            raise KeyboardInterrupt
        body = json.dumps({"messages": [{"role": "user", "content": prompt}]}).encode()
        reader, writer = await asyncio.open_connection(*server.server_address)
        writer.write(b"POST /v1/chat/completions HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        head, _, text = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        if head.split()[1] != b"200":
            raise ConnectionError(head.decode())
        return json.loads(text)["choices"][0]["message"]["content"]

    model, unbroken = agent_with(reply=reply, max_prompts=16, pauses=[0.02] * 30), []
    how = {"games": 40, "regret": True}
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            result_of(model, replies=tmp_path / "replies.jsonl", **how)
    resumed = result_of(model, replies=tmp_path / "replies.jsonl", **how)
    assert resumed == result_of(agent_with(reply=lambda self, prompt: unbroken.append(prompt) or first(prompt)), **how)
    assert Counter(server.answered) == Counter(unbroken)
    assert server.seen.keys() == {"refused", "empty"}
