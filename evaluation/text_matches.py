"""Matches with a text agent, whose every move is slow and may cost money.

They are played a few deals at a time, so that games finish early and a stop leaves an unbiased sample. Each reply goes
in a `ReplyLog` as it comes. Games follow from their seed, so playing them again from that log asks for nothing.
"""

import hashlib
import os
import tempfile
import uuid
import warnings
from collections import Counter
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
from ballyhoo.core.wording import command_line, counted
from ballyhoo.envs.adapters.opponents.actors import Seated
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.questions import Question, ask, open_groups
from ballyhoo.evaluation.lineup import Chair, seated
from ballyhoo.evaluation.match import DEFAULT_GAMES, Match, Outcome, ReplyCounts, added_counts
from ballyhoo.evaluation.regret import mean_regret
from ballyhoo.evaluation.reply_log import Asked, ReplyLog

# The most deals in play at once, and so the most prompts in a call of `reply_batch`.
MOST_DEALS = 64
#: How the note starts that an error gains when it stops these matches.
STOPPED = "The matches were stopped."


@dataclass(frozen=True)
class TextEntrant(AgentFactory):
    """An entrant whose agent was found to reply in words."""

    identity: str | None = None


class TextMatches:
    """A context in which to play the matches of one evaluation or tournament. It plays those that have a text agent.

    If an error or Ctrl-C stops them, it gains a note with the results so far and the way to go on.

    Args:
        rules: The rules of those matches.
        entrants: All their agents.
        seed: Their seed.
        file: Where to keep the replies. By default it is a file in the cache, which goes once all is played.

    Raises:
        InputError: If a file is named where there is no text agent, or it cannot be used.
    """

    def __init__(self, rules: Rules, entrants: Sequence[AgentFactory], seed: int, file: File | None = None) -> None:
        speakers = [entrant for entrant in entrants if isinstance(entrant, TextEntrant)]
        if file is not None and not speakers:
            raise InputError("A file of replies is for a TextAgent, and none of these agents is one.")
        self._rules, self._entrants, self._speakers, self._seed, self._file = rules, entrants, speakers, seed, file
        #: Each match that has finished some games, with its outcome so far.
        self._played: list[tuple[Match, Outcome]] = []
        self._reused: set[Asked] = set()

    def __enter__(self) -> Self:
        if self._speakers:
            self._log = ReplyLog(self._own_file() if self._file is None else user_path(self._file))
            self._from_before = set(self._log.replies)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if not self._speakers:
            return
        if error is not None and self._log.replies:
            error.add_note(self._how_far())
        elif self._file is None:
            self._log.path.unlink(missing_ok=True)

    @staticmethod
    def takes(match: Match) -> bool:
        """Whether a text agent plays in it."""
        return any(isinstance(entrant, TextEntrant) for entrant in match.lineup)

    def play(self, match: Match, advance: Callable[[int], object]) -> Outcome:
        """Play a match that it takes. `advance` hears how many more games are done."""
        if match.games == DEFAULT_GAMES and not self._played:
            message = f"A text agent is asked for every move of {match.games:,} games a match. --games sets fewer."
            warnings.warn(message, stacklevel=1)
        agents: dict[Chair, Agent] = {}
        for part, numbers in enumerate(_parts(match.games, match.rules.players)):
            seats: list[_LoggedSeat] = []
            outcome = match.play_games(numbers, part, partial(self._seat, agents, seats, numbers))
            outcome = replace(outcome, replies=added_counts({seat.entrant.name: seat.counts} for seat in seats))
            self._reused.update(*(seat.found & self._from_before for seat in seats))
            if part == 0:
                self._played.append((match, outcome))
            else:
                self._played[-1] = match, self._played[-1][1] + outcome
            advance(len(numbers))
        return self._played[-1][1]

    @property
    def counts(self) -> dict[str, ReplyCounts]:
        """How each text agent replied, over all the matches."""
        return added_counts(outcome.replies for _, outcome in self._played)

    @property
    def notes(self) -> list[str]:
        """What a reader of the results should know."""
        notes = [
            f"{name} was asked for {counted(it.moves, 'move')}. It needed a retry for {it.retries}, and forfeited "
            f"{counted(it.forfeits, 'game')}."
            for name, it in self.counts.items()
        ]
        if self._reused:
            notes.append(f"{counted(len(self._reused), 'reply', 'replies')} came from an earlier run.")
        return notes

    def _seat(
        self,
        agents: dict[Chair, Agent],
        seats: list["_LoggedSeat"],
        numbers: np.ndarray,
        entrant: AgentFactory,
        batch: Batch,
        seed: int,
        chair: Chair,
    ) -> Seated:
        """Seat an entrant at these games. A text agent is built once a match for each chair, since that may be slow."""
        if not isinstance(entrant, TextEntrant):
            return seated(entrant, batch, seed, chair)
        if chair not in agents:
            agents[chair] = entrant.make(batch.rules, seed)
        seats.append(_LoggedSeat(entrant, agents[chair], batch, self._log, self._seed, numbers))
        return seats[-1]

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
        lines = [STOPPED, *(f"  {_so_far(match, outcome)}" for match, outcome in self._played)]
        path = command_line([str(self._log.path)])
        lines.append(f"Every reply is kept. To go on, repeat this with --replies {path} (in Python, replies=).")
        return "\n".join(lines)


class _LoggedSeat(Seated):
    """A text agent at the games `numbers` of a match. It is asked only for what the log lacks.

    Attributes:
        counts: How it has replied.
        found: What the log had already.
    """

    def __init__(
        self, entrant: TextEntrant, agent: Agent, batch: Batch, log: ReplyLog, seed: int, numbers: np.ndarray
    ) -> None:
        super().__init__(agent, batch, f"The agent {entrant.name}")
        self.entrant, self.counts = entrant, ReplyCounts()
        self.found: set[Asked] = set()
        self._log, self._seed, self._numbers = log, seed, numbers
        self._moves_made: Counter[int] = Counter()

    def settle(self, rows: np.ndarray) -> None:
        games = dict(zip(self.questions, self._numbers[rows].tolist(), strict=True))

        def asked(question: Question) -> Asked:
            who, game = self.entrant, games[question]
            return Asked(who.name, who.identity, self._seed, game, self._moves_made[game], _identity(question.prompt))

        for question in self.questions:
            while question.is_open and (key := asked(question)) in self._log.replies:
                question.hear(self._log.replies[key])
                self.found.add(key)
        for group in open_groups(self.actor, self.questions):
            keys = [asked(question) for question in group]
            # Its generator starts afresh, so that a stop changes no reply that it draws from there.
            self.actor.rng = np.random.default_rng(derive_seed(*keys[0][2:]))
            ask(self.actor, group)
            self._log.add([(key, question.replies[-1]) for key, question in zip(keys, group, strict=True)])
        self._moves_made.update(games.values())
        retries = sum(len(question.replies) > 1 for question in self.questions)
        self.counts += ReplyCounts(len(rows), retries, sum(question.action is None for question in self.questions))


def _parts(games: int, players: int) -> Iterator[np.ndarray]:
    """The numbers of the games in each part of a match: one deal first, and then as many again, up to `MOST_DEALS`."""
    done = 0
    while done < games:
        size = min(max(done, players), MOST_DEALS * players, games - done)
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
