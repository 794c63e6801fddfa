"""What one agent knows that another does not: the work of `ballyhoo contrast`.

Each plays the same games against the yardstick's agent. What an agent loses is counted in its own games, where the
other is asked in each position and both moves are valued. There it adds up to the agent's regret, as it would not in
the other's games: a chance that is passed up comes again, and one that is taken does not.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.naming.builtin import builtin, usual_opponent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.names import policy_of
from ballyhoo.agents.optimal import player_of, plays_by
from ballyhoo.core import progress
from ballyhoo.core.errors import whole_number
from ballyhoo.core.files import File
from ballyhoo.envs.adapters.opponents.actors import remembers
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.conditions import survey
from ballyhoo.evaluation.gaps import FORFEITS
from ballyhoo.evaluation.match import MAX_GAMES, DecisionWatcher, Match, Outcome, WatcherMaker, versus
from ballyhoo.evaluation.regret import Regret, RegretWatcher
from ballyhoo.evaluation.situations.decisions import MOST_GAMES, Decisions
from ballyhoo.evaluation.situations.situation import Situation, across_clusters, situations_in
from ballyhoo.evaluation.situations.sorting import Differences
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate, Tally
from ballyhoo.evaluation.text_costs import TEXT_GAMES
from ballyhoo.evaluation.text_matches import TextEntrant, TextMatches
from ballyhoo.solvers.yardstick import Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks

# By default each side plays this many games over the number of players, since a larger table is slower to value.
_GAMES_OVER_PLAYERS = 12_000
SHOWN, _LEAST_EACH_WAY = 7, 2


@dataclass(frozen=True)
class Side:
    """One agent, or the agents of several training seeds; and once it has played, the outcome of each part of that."""

    name: str
    agents: Sequence[AgentFactory]
    outcomes: Sequence[Outcome] = ()

    def agent_in(self, part: int) -> AgentFactory:
        return self.agents[part % len(self.agents)]


@dataclass(frozen=True, repr=False)
class Contrast(Shown):
    """The situations in which two agents differ most.

    Attributes:
        rules: The rules of the games.
        first: The first agent's name.
        second: The second's.
        difference: What the first gains on the second in a game.
        situations: The largest first. Each has its `text`, its `worth` to the first, how often it comes up `per_game`,
            and an `example` for `ballyhoo.restore`.
        unit: `score`, or the game's money.
        has_worths: Whether a yardstick valued the moves. If not, the situations are ranked by how often they come up.
        games: How many games each played.
        notes: What a reader should know.
    """

    rules: Rules
    first: str
    second: str
    difference: Estimate
    situations: Sequence[Situation]
    unit: str
    has_worths: bool
    games: int
    notes: Sequence[str]
    #: What forfeits cost each text agent that had any, in a game. It is part of the `rest`.
    forfeits: Mapping[str, Estimate] = field(default_factory=dict)
    #: For a report: the agents that are policies, and the words of the command that repeats it.
    policies: Mapping[str, Policy] = field(default_factory=dict)
    words: Sequence[str] = ()

    @property
    def rest(self) -> float | None:
        """The part of the difference that is in none of the situations."""
        worths = [situation.worth.mean for situation in self.situations if situation.worth]
        return self.difference.mean - sum(worths) if self.has_worths else None

    @property
    def finding(self) -> str:
        """Which is better, and by how much; and any forfeits, since no situation has those."""
        costs = [f" Its forfeits cost {name} {cost.text(4)} a game." for name, cost in self.forfeits.items()]
        return self._verdict + "".join(costs)

    @property
    def _verdict(self) -> str:
        gain, (better, worse) = self.difference, (self.first, self.second)
        if gain.mean < 0:
            gain, (better, worse) = gain.taken_from(0), (self.second, self.first)
        amount = f"{gain.text(4)} a game in {self.unit}"
        if gain.side_of(0):
            return f"{better} gains {amount} on {worse}."
        if gain.mean == 0 and not self.situations:
            return f"These games show no difference between {self.first} and {self.second}."
        return f"These games cannot tell which is better: {better} gains {amount} on {worse}."

    def groups(self) -> dict[str, list[Situation]]:
        """The situations under headings, by the agent that they favour. The larger group comes first."""
        found: dict[str, list[Situation]] = {}
        for situation in self.situations:
            heading = f"Where {situation.better} does better" if self.has_worths else "Where they differ most often"
            found.setdefault(heading, []).append(situation)
        return found

    def table(self) -> Table:
        """A row for each situation, and for the rest and the whole."""
        rows: list[list[Cell]] = [[it.text, it.per_game.mean, it.worth] for it in self.situations]
        if self.has_worths:
            rows.append(["Everything else", None, self.rest])
        rows.append(["The whole difference", None, self.difference])
        headings = ["situation", "times a game", f"worth to {self.first} [95%]"]
        return Table(headings, rows, digits=4, notes=self.notes)

    def blocks(self) -> list[str]:
        """The result as paragraphs."""
        blocks = [f"{self.rules.summary()}, {self.games:,} games each. {self.finding}"]
        for heading, situations in self.groups().items():
            blocks.append(f"{heading}:" + "".join(f"\n  - {situation.sentences()}" for situation in situations))
        if not self.situations:
            blocks.append("No situation was found.")
        elif (rest := self.rest) is not None:
            blocks.append(
                f"Everything else favours {self.first if rest >= 0 else self.second}, by {abs(rest):.4f} a game."
            )
        return blocks + [f"Note: {note}" for note in self.notes]

    def to_json(self) -> dict[str, Any]:
        """What `contrast --json` prints."""
        return {
            **self.rules.to_dict(changed_only=True),
            "first": self.first,
            "second": self.second,
            "games": self.games,
            "unit": self.unit,
            "finding": self.finding,
            "difference": self.difference.mean,
            "ci95": self.difference.ci95,
            "situations": [situation.to_json() for situation in self.situations],
            "rest": self.rest,
            "notes": list(self.notes),
        }


def contrast(
    yardsticks: Yardsticks,
    yardstick: Yardstick | None,
    sides: Sequence[Side],
    games: int | None,
    seed: int,
    deals: int | None = None,
    replies: File | None = None,
) -> Contrast:
    """Play both sides against the yardstick's agent, or with none against the game's usual opponent."""
    rules, parts = yardsticks.rules, max(len(side.agents) for side in sides)
    rival = player_of(yardsticks, yardstick) if yardstick else builtin(usual_opponent(rules), rules)
    deals, notes, entrants = survey(rules, [agent for side in sides for agent in side.agents], deals, yardstick)
    count = len(sides[0].agents)
    sides = [replace(sides[0], agents=entrants[:count]), replace(sides[1], agents=entrants[count:])]
    if games is None:
        has_text = any(isinstance(entrant, TextEntrant) for entrant in entrants)
        games = TEXT_GAMES if has_text else _GAMES_OVER_PLAYERS // max(rules.players, 2)
    whole_number("games", games, parts, MAX_GAMES)
    watcher: WatcherMaker = partial(RegretWatcher, yardstick) if yardstick else DecisionWatcher

    def matches(side: Side) -> list[Match]:
        """With several seeds, each plays its share of the games, and of any fixed deals."""
        return [
            Match(
                rules,
                versus(rules, side.agent_in(part), rival),
                len(range(part, games, parts)),
                derive_seed(seed, "part", part) if part else seed,
                deals and -(-deals // parts),
                [watcher],
                occasion=side.name,
            )
            for part in range(parts)
        ]

    with TextMatches(rules, entrants, seed, replies) as spoken, progress.bar("Playing", 2 * games) as update:
        spoken.announce(games * sum(isinstance(side.agents[0], TextEntrant) for side in sides))
        played = [
            replace(
                side,
                outcomes=[spoken.play(it, update) if spoken.takes(it) else it.play(update) for it in matches(side)],
            )
            for side in sides
        ]
    if yardstick is None and rules.players > 1:
        notes.append(f"The difference is that of their counted scores against {rival.name}.")
    found = contrast_of(rules, yardstick, played, seed)
    return replace(found, notes=[*found.notes, *notes, *spoken.notes])


def contrast_of(rules: Rules, yardstick: Yardstick | None, sides: Sequence[Side], seed: int) -> Contrast:
    """The contrast of two sides that a `RegretWatcher` has watched or, with no yardstick, a `DecisionWatcher`."""
    first, second = sides
    blocks = _Blocks(sides)
    is_asked = {side.name: all(_can_be_asked(agent, rules) for agent in side.agents) for side in sides}
    found: list[Situation] = []
    # Each agent's losses are counted in its own games if the other can be asked there, and else in the other's.
    for worse, better in (second, first), (first, second):
        player, other = (worse, better) if is_asked[better.name] else (better, worse)
        if is_asked[other.name] and (differences := blocks.differences(player, other, yardstick, seed)):
            differences = differences if player is worse else differences.reversed()
            situations = situations_in(differences, worse.name, better.name, blocks.clusters)
            found += [replace(situation, favours_first=better is first) for situation in situations]
        if yardstick is None:
            break

    results = [blocks.joined([_result(rules, yardstick, outcome) for outcome in side.outcomes]) for side in sides]
    unit = yardstick.unit if yardstick else rules.money_name if rules.players == 1 else "score"
    policies = {it.name: policy for it in sides if len(it.agents) == 1 and (policy := _policy(it.agents[0], rules))}
    difference = across_clusters(_difference(*results), blocks.clusters)
    notes = _notes(yardstick, sides, is_asked, results[0].count)
    forfeited = {
        it.name: blocks.joined([part[f"regret.{FORFEITS}"] for part in it.outcomes]) for it in sides if yardstick
    }
    forfeits = {name: tally.estimate() for name, tally in forfeited.items() if tally.total}
    facts = unit, yardstick is not None, results[0].count, notes, forfeits, policies
    return Contrast(rules, first.name, second.name, difference, _leading(found), *facts)


class _Blocks:
    """The blocks of all the parts of a contrast, end to end.

    Attributes:
        clusters: With several training seeds, a number for each block. Those with different numbers share no seed.
    """

    def __init__(self, sides: Sequence[Side]) -> None:
        outcomes, seeds = sides[0].outcomes, [len(side.agents) for side in sides if len(side.agents) > 1]
        # An even number, so that a block stays in its half of the games.
        self._size = -(-len(outcomes[0]["score"].sums) // 2) * 2
        self.clusters = np.arange(len(outcomes) * self._size) // self._size % min(seeds) if seeds else None

    def joined(self, tallies: Sequence[Tally]) -> Tally:
        def padded(values: np.ndarray) -> np.ndarray:
            return np.pad(values, (0, self._size - len(values)))

        return Tally(*(np.concatenate([padded(getattr(it, name)) for it in tallies]) for name in ("sums", "counts")))

    def differences(self, player: Side, other: Side, yardstick: Yardstick | None, seed: int) -> Differences | None:
        """The player's decisions beside the other's moves there, if it had any to make."""
        parts, moves = [], []
        for part, outcome in enumerate(player.outcomes):
            own, asked, start = Decisions.joined(outcome.decisions), other.agent_in(part), part * self._size
            parts.append(replace(own, blocks=own.blocks + start, played=own.played + start))
            is_the_best = yardstick is not None and plays_by(asked, yardstick)
            moves.append(own.best if is_the_best else own.moves_of(asked, derive_seed(seed, part)))
        decisions = Decisions.joined(parts)
        tolerance = yardstick.tolerance if yardstick else 0
        return Differences(decisions, np.concatenate(moves), tolerance) if len(decisions) else None


def _can_be_asked(agent: AgentFactory, rules: Rules) -> bool:
    """Whether it can be asked in another's games. A text agent could be, but each reply may cost money."""
    return not (isinstance(agent, TextEntrant) or remembers(agent.make(rules, 0)))


def _policy(agent: AgentFactory, rules: Rules) -> Policy | None:
    policy = policy_of(agent) or (agent.memoryless and getattr(agent.make(rules, 0), "policy", None))
    return policy if isinstance(policy, Policy) else None


def _result(rules: Rules, yardstick: Yardstick | None, outcome: Outcome) -> Tally:
    """What the subject got, for which more is better."""
    if yardstick is None:
        return outcome["money" if rules.players == 1 else "score"]
    losses = Regret.of(yardstick, outcome).losses
    return Tally(-losses.sums, losses.counts)


def _difference(one: Tally, other: Tally) -> Tally:
    """A tally of the difference in their means. It is paired in any block where they had the same games."""
    counts = one.counts + other.counts
    own, others = ((it.sums - it.mean * it.counts) / it.counts.sum() for it in (one, other))
    return Tally((own - others) * counts.sum() + (one.mean - other.mean) * counts, counts)


def _leading(situations: Sequence[Situation]) -> list[Situation]:
    """The largest few, with room for some in each direction."""
    ranked = sorted(situations, key=lambda situation: -situation.size)
    shown = [it for way in (True, False) for it in [it for it in ranked if it.favours_first == way][:_LEAST_EACH_WAY]]
    shown += [situation for situation in ranked if situation not in shown][: SHOWN - len(shown)]
    return [situation for situation in ranked if situation in shown]


def _notes(yardstick: Yardstick | None, sides: Sequence[Side], is_asked: Mapping[str, bool], games: int) -> list[str]:
    notes = ["Situations were found in half of the games, and measured in the other half."]
    if games > MOST_GAMES * len(sides[0].outcomes):
        notes = [f"Situations were found in {MOST_GAMES // 2:,} of the games, and measured in as many others."]
    if yardstick is None:
        notes.append(
            "No worth is known, since nothing values the moves. Situations are ranked by how often they come up."
        )
    elif not yardstick.exact:
        notes.append(
            "A situation's worth is the expert's estimate. The whole difference is that of their luck-adjusted scores "
            "among experts, so the rest takes in the expert's errors."
        )
    else:
        notes.append("Moves are valued by the exact solution.")
    apart = [name for name, can_be in is_asked.items() if not can_be]
    if len(apart) == 1:
        notes.append(f"{apart[0]} has a memory or replies in words, so every situation is from its own games.")
    elif apart:
        notes.append("Neither can be asked in the other's games. For situations, contrast each with `expert`.")
    if any(len(side.agents) > 1 for side in sides):
        notes.append(
            "Each seed plays an equal share of the games. A situation is clear of chance for these agents, but its "
            "interval is across the seeds: if that takes in 0, it may not hold for another seed."
        )
    return notes
