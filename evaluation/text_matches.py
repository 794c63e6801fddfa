"""Matches with a text agent, whose every move is slow and may cost money.

They are played in parts, each of which starts when the agent has room for more prompts. The parts count in order, so a
stop leaves an unbiased sample. Each reply goes in a `ReplyLog` as it comes. Games follow from their seed, so playing
them again from that log asks for nothing.
"""

import hashlib
import os
import tempfile
import uuid
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import File, cache_folder, user_path
from ballyhoo.core.interruption import sigterm_raises
from ballyhoo.core.wording import command_line, counted
from ballyhoo.envs.adapters.opponents.actors import Seated
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.asking import Asker
from ballyhoo.envs.text.prompts import PROMPT_VERSION, Prompter
from ballyhoo.envs.text.questions import Question, storable
from ballyhoo.evaluation.lineup import Chair, seated
from ballyhoo.evaluation.match import Match, Outcome, ReplyCounts, added_counts
from ballyhoo.evaluation.regret import mean_regret
from ballyhoo.evaluation.reply_log import Asked, ReplyLog
from ballyhoo.evaluation.text_costs import announce, moves_a_game

# The most deals in a part. An opponent's seed follows from its part, so stored replies depend on this.
MOST_DEALS = 64
#: How the note starts that an error gains when it stops these matches.
STOPPED = "The matches were stopped."


@dataclass(frozen=True)
class TextEntrant(AgentFactory):
    """An entrant whose agent was found to reply in words."""

    identity: str | None = None


def text_seats(lineup: Sequence[AgentFactory]) -> int:
    """How many of these places are a text agent's."""
    return sum(isinstance(entrant, TextEntrant) for entrant in lineup)


class TextMatches:
    """A context in which to play the matches of one evaluation or tournament. It plays those that have a text agent.

    If an error or a signal stops them, it gains a note with the results so far and the way to go on.

    Args:
        rules: The rules of those matches.
        entrants: All their agents.
        seed: Their seed.
        file: Where to keep the replies. By default it is a file in the cache.

    Raises:
        InputError: If a file is named where there is no text agent, or it cannot be used.
    """

    def __init__(self, rules: Rules, entrants: Sequence[AgentFactory], seed: int, file: File | None = None) -> None:
        speakers = [entrant for entrant in entrants if isinstance(entrant, TextEntrant)]
        if file is not None and not speakers:
            raise InputError("A file of replies is for a TextAgent, and none of these agents is one.")
        self._rules, self._entrants, self._speakers, self._seed, self._file = rules, entrants, speakers, seed, file
        #: Each match that has finished some games, with its outcome so far.
        self._played: dict[int, tuple[Match, Outcome]] = {}
        self._reused: set[Asked] = set()

    def __enter__(self) -> Self:
        if self._speakers:
            self._log = ReplyLog(self._own_file() if self._file is None else user_path(self._file))
            self._from_before = set(self._log.replies)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._speakers and error is not None and self._log.replies:
            error.add_note(self._how_far())

    def announce(self, games: int) -> None:
        """Say what the matches will need, and where it is kept. Each text agent's seat in a game counts in `games`."""
        if self._speakers:
            held = f", which has {len(self._from_before):,} already" if self._from_before else ""
            names = " and ".join(dict.fromkeys(speaker.name for speaker in self._speakers))
            announce(names, games * moves_a_game(self._rules), f"They are kept in {self._log.path}{held}.")

    @staticmethod
    def takes(match: Match) -> bool:
        """Whether a text agent plays in it."""
        return text_seats(match.lineup) > 0

    def play(self, match: Match, advance: Callable[[int], object]) -> Outcome:
        """Play a match that it takes. `advance` hears how many more games are done."""
        so_far: Outcome | None = None
        with sigterm_raises(), Asker() as asker:
            for part in _finished_parts(match, self._log, self._seed, asker):
                self._reused |= part.answered & self._from_before
                so_far = part.outcome() if so_far is None else so_far + part.outcome()
                # A deal counts once it has been played from every seat.
                if (done := part.games[-1] + 1) % match.rules.players == 0 or done == match.games:
                    self._played[id(match)] = match, so_far
                advance(len(part.games))
        return self._played[id(match)][1]

    @property
    def counts(self) -> dict[str, ReplyCounts]:
        """How each text agent replied, over all the matches."""
        return added_counts(outcome.replies for _, outcome in self._played.values())

    @property
    def notes(self) -> list[str]:
        """What a reader of the results should know."""
        notes = [
            f"{name} had {counted(it.moves, 'move')} to make. It needed a retry for {it.retries}, and forfeited "
            f"{counted(it.forfeits, 'game')}."
            for name, it in self.counts.items()
        ]
        if self._speakers and (version := self._log.prompt_version) != PROMPT_VERSION:
            notes.append(f"The prompts were those of version {version}, with which the file of replies was made.")
        if self._reused:
            notes.append(f"{counted(len(self._reused), 'reply', 'replies')} came from an earlier run.")
        return notes

    def _own_file(self) -> Path:
        """The replies' file in the cache. Only agents with an `identity` find it again: others may have changed."""
        name = uuid.uuid4().hex[:16]
        if all(speaker.identity for speaker in self._speakers):
            agents = [it.name for it in self._entrants], [it.identity for it in self._speakers]
            name = _identity(repr([self._rules.to_dict(), self._seed, agents]))
        folder = cache_folder() / "replies"
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK):
            folder = Path(tempfile.mkdtemp(prefix="ballyhoo-"))
        return folder / f"{name}.jsonl"

    def _how_far(self) -> str:
        results = [_so_far(match, outcome) for match, outcome in self._played.values()]
        lines = [STOPPED, *(f"  {it}" for it in results or ["There is no result yet: the first deal has not ended."])]
        path = command_line([str(self._log.path)])
        lines.append(f"Every reply is kept. To go on, repeat this with --replies {path} (in Python, replies=).")
        return "\n".join(lines)


class _LoggedQuestion(Question):
    """A question whose replies are kept in a log. It is open only for those that the log lacks.

    Attributes:
        answered: The log's key for each reply.
    """

    def __init__(self, prompter: Prompter, batch: Batch, row: int, log: ReplyLog, key: Callable[[str], Asked]) -> None:
        super().__init__(prompter, batch.observations[row], batch.masks[row])
        self._log, self._key_of = log, key
        self.answered: list[Asked] = []
        self._recall()

    @property
    def seed(self) -> int:
        """It follows from the question, so that a stop changes no reply that an agent draws from its generator."""
        return derive_seed(*self._key[2:])

    def hear(self, reply: str) -> None:
        self._log.add(self._key, storable(reply))
        self._recall()

    def _recall(self) -> None:
        while self.is_open:
            self._key = self._key_of(_identity(self.prompt))
            if self._key not in self._log.replies:
                return
            self.answered.append(self._key)
            super().hear(self._log.replies[self._key])


class _LoggedSeat(Seated):
    """A text agent at the games `numbers` of a match. It moves once the questions of `pose` are all answered.

    Attributes:
        counts: How it has replied.
        answered: The log's key for each of its replies.
    """

    def __init__(
        self, entrant: TextEntrant, agent: Agent, batch: Batch, log: ReplyLog, seed: int, numbers: np.ndarray
    ) -> None:
        super().__init__(agent, batch, f"The agent {entrant.name}")
        self.entrant, self.counts = entrant, ReplyCounts()
        self.answered: set[Asked] = set()
        self._log, self._seed, self._numbers = log, seed, numbers
        self._logs_prompter = Prompter(batch.rules, log.prompt_version)
        self._moves_made: Counter[int] = Counter()

    def pose(self, rows: np.ndarray) -> list[_LoggedQuestion]:
        """The question of each of these games."""
        self._posed = []
        for row, game in zip(rows.tolist(), self._numbers[rows].tolist(), strict=True):
            key = partial(Asked, self.entrant.name, self.entrant.identity, self._seed, game, self._moves_made[game])
            self._posed.append(_LoggedQuestion(self._logs_prompter, self.batch, row, self._log, key))
            self._moves_made[game] += 1
        return self._posed

    def moves(self, rows: np.ndarray) -> np.ndarray:
        actions = np.array([question.action for question in self._posed], np.int64)
        retries = sum(len(question.replies) > 1 for question in self._posed)
        self.counts += ReplyCounts(len(rows), retries, int(np.sum(actions == FORFEIT)))
        self.answered.update(*(question.answered for question in self._posed))
        return actions


class _OwnDraws(Seated):
    """An opponent whose `rng` has a stream for each game, so that no game depends on how many are played beside it."""

    def __init__(self, entrant: AgentFactory, batch: Batch, seed: int) -> None:
        super().__init__(entrant.make(batch.rules, seed), batch, f"The agent {entrant.name}")
        self._streams = np.random.default_rng(seed).spawn(batch.num_games)

    def moves(self, rows: np.ndarray) -> np.ndarray:
        actions = np.empty(len(rows), np.int64)
        for place, row in enumerate(rows):
            self.actor.rng = self._streams[row]
            (actions[place],) = super().moves(rows[place : place + 1])
        return actions


class _Part:
    """Some games of a match, which move in step. `agents` has the text agent of each chair, built once a match."""

    def __init__(
        self, match: Match, number: int, games: np.ndarray, log: ReplyLog, seed: int, agents: dict[Chair, Agent]
    ) -> None:
        self.games, self.is_over = games, False
        self._log, self._seed, self._agents = log, seed, agents
        self._seats: list[_LoggedSeat] = []
        self._questions: list[Question] = []
        self._playing = match.start(games, number, self._seat)

    def play_on(self, asker: Asker) -> None:
        """Play until a reply is needed, or to the end."""
        while not self.is_over and not any(question.is_open for question in self._questions):
            turns = next(self._playing.steps, [])
            self._questions, self.is_over = [], not turns
            for seat, rows in turns:
                if isinstance(seat, _LoggedSeat):
                    asker.add(seat.actor, questions := seat.pose(rows))
                    self._questions += questions

    def outcome(self) -> Outcome:
        counts = added_counts({seat.entrant.name: seat.counts} for seat in self._seats)
        return replace(self._playing.outcome(), replies=counts)

    @property
    def answered(self) -> set[Asked]:
        return {key for seat in self._seats for key in seat.answered}

    def _seat(self, entrant: AgentFactory, batch: Batch, seed: int, chair: Chair) -> Seated:
        if not isinstance(entrant, TextEntrant):
            return seated(entrant, batch, seed, chair) if self._log.shares_draws else _OwnDraws(entrant, batch, seed)
        if chair not in self._agents:
            self._agents[chair] = entrant.make(batch.rules, seed)
        self._seats.append(_LoggedSeat(entrant, self._agents[chair], batch, self._log, self._seed, self.games))
        return self._seats[-1]


def _finished_parts(match: Match, log: ReplyLog, seed: int, asker: Asker) -> Iterator[_Part]:
    """Play a match's parts, as many at once as keep its text agents busy, and yield them in order."""
    agents: dict[Chair, Agent] = {}
    to_come, started = enumerate(_parts(match, log)), deque[_Part]()
    # The moves of an opponent that is one object would depend on the order in which the replies came.
    one_at_a_time = any(it.instance is not None and not isinstance(it, TextEntrant) for it in match.lineup)
    while True:
        has_room = not started or (asker.has_room and not one_at_a_time)
        if has_room and (coming := next(to_come, None)):
            started.append(_Part(match, *coming, log, seed, agents))
            started[-1].play_on(asker)
        elif started:
            asker.work()
            for part in started:
                part.play_on(asker)
        else:
            return
        while started and started[0].is_over:
            yield started.popleft()


def _parts(match: Match, log: ReplyLog) -> Iterator[np.ndarray]:
    """The numbers of the games in each part of a match.

    Each game goes at its own pace, unless an opponent's moves may depend on the other games that it has. The parts are
    then one deal, and as many again, up to `MOST_DEALS`.
    """
    players, done = match.rules.players, 0
    is_apart = not log.shares_draws and all(it.memoryless or isinstance(it, TextEntrant) for it in match.lineup)
    while done < match.games:
        size = 1 if is_apart else min(max(done, players), MOST_DEALS * players, match.games - done)
        yield np.arange(done, done + size)
        done += size


def _so_far(match: Match, outcome: Outcome) -> str:
    subject, rival = match.lineup[0].name, match.lineup[-1].name
    if match.rules.players == 1:
        who, figures = subject, f"mean {match.rules.money_name} {outcome['money'].estimate().text()}"
    else:
        who, figures = f"{subject} against {rival}", f"score {outcome['score'].share().text()}"
    if "regret" in outcome.tallies:
        figures += f", regret {mean_regret(outcome, match.rules.players).text()}"
    forfeits = counted(sum(counts.forfeits for counts in outcome.replies.values()), "forfeit")
    return f"{who}: {outcome['score'].count:,} of {match.games:,} games finished, with {forfeits}; {figures}."


def _identity(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
