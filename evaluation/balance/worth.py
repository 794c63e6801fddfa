"""What a choice or a card is worth: take it from one player, and play the same games again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.factory import AgentFactory, AgentMaker
from ballyhoo.envs.adapters.actors import remembers
from ballyhoo.envs.adapters.spaces import best_legal
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import Match, Measure, Outcome, Watcher, results, versus
from ballyhoo.evaluation.regret import RegretWatcher
from ballyhoo.evaluation.stats.tally import Estimate, across, estimates_json
from ballyhoo.solvers.expert import Expert
from ballyhoo.solvers.solver import Solver


@dataclass(frozen=True)
class Worth:
    """The score and the money that a player loses without something. Solitaire has no score."""

    name: str
    score: Estimate | None
    money: Estimate
    #: For a choice, the share of games in which the free agent makes it.
    used: Estimate | None = None
    #: For a kind of card, the words on its cards.
    words: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        figures = {"score": self.score, "money": self.money, "used": self.used}
        return {
            "name": self.name,
            **({"words": list(self.words)} if self.words else {}),
            **estimates_json(figures),
        }


Decks = dict[int, dict[int, tuple[str, list[str]]]]


@dataclass(frozen=True)
class Choices(Part):
    """What a balance study can take away from a player."""

    #: Given the rules: each choice, with the actions that make it.
    actions: Callable[[Any], dict[str, list[str]]] = lambda rules: {}
    #: A record's `round` during the first round.
    first_round: int = 0
    #: The choice, if any, that the finding speaks of.
    headline: str = ""
    #: Given the solver and games just dealt: for each choice, what a ban on it costs a player in each game.
    solve_without: Callable[[Any, np.ndarray], dict[str, np.ndarray]] | None = None
    #: Given the rules: for each deck with a card to spare and each kind of card, its name and its cards' words.
    decks: Callable[[Any], Decks] = lambda rules: {}
    #: `(rules, games, seats, deck, rng)` changes a card of each seat for one left in the deck. Returns the kinds lost.
    take_card: Callable[..., np.ndarray] | None = None


def choices_of(rules: Rules) -> Choices:
    """The part of the game of these rules."""
    return load_game(rules).part(Choices)


class Forbidden(Agent):
    """Another agent with some actions masked out. If it picks one regardless, it says `done`, or does what it can."""

    def __init__(self, make: AgentMaker, actions: Sequence[str], rules: Rules, seed: int) -> None:
        super().__init__(rules, seed)
        self._agent = make(rules, seed)
        self._allowed = ~np.isin(rules.action_names, actions)
        self._fallback = np.isin(rules.action_names, ["done"])

    @property
    def _remembers(self) -> bool:
        return remembers(self._agent)

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self._obeying(self._agent.act_batch(observations, masks * self._allowed), masks)

    def act_in_games(self, observations: np.ndarray, masks: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self._obeying(self._agent.act_in_games(observations, masks * self._allowed, ids), masks)

    def end_games(self, ids: np.ndarray) -> None:
        self._agent.end_games(ids)

    def _obeying(self, actions: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.where(self._allowed[actions], actions, best_legal(self._fallback, masks * self._allowed))


class _Uses(Watcher):
    """Notes which choices the subject makes at least once."""

    def __init__(self, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        self._taken = np.zeros(batch.masks.shape, bool)

    def see(self, rows: np.ndarray, actions: np.ndarray) -> None:
        self._taken[rows, actions] |= self.batch.players[rows] == self.seats[rows]

    def measures(self) -> Mapping[str, Measure]:
        rules = self.batch.rules
        return {
            f"used.{name}": self._taken @ np.isin(rules.action_names, actions)
            for name, actions in choices_of(rules).actions(rules).items()
        }


class _CardSwap(Watcher):
    """Picks one of the subject's cards from a deck, takes it away if `really`, and files the result under its kind."""

    def __init__(self, deck: int, really: bool, seed: int, batch: Batch, seats: np.ndarray) -> None:
        super().__init__(batch, seats)
        games, self._deck = batch.records.copy(), deck
        rng = np.random.default_rng(derive_seed(seed, "cards", deck, int(games["stream"][0])))
        take_card = choices_of(batch.rules).take_card
        assert take_card, "a game with decks must say how to take a card"
        self._lost = take_card(batch.rules, games, seats, deck, rng)
        if really:
            batch.put(np.arange(batch.num_games), games)

    def measures(self) -> Mapping[str, Measure]:
        ends = results(self.batch, self.seats)
        return {
            f"{name}.{figure}": (np.asarray(ends[figure]) * (self._lost == kind), self._lost == kind)
            for kind, (name, _) in choices_of(self.batch.rules).decks(self.batch.rules)[self._deck].items()
            for figure in ("score", "money")
        }


def worth_of_choices(match: Match, solver: Solver | None) -> tuple[list[Worth], str]:
    """Forbid each choice to the subject of a self-play match, while its rivals stay free. Also says how, in words.

    Given a `solver`, the agent is that solver's. A game that can be solved again exactly under a ban then is; in any
    other, the loss is the subject's regret, which has no luck in it.
    """
    rules, agent = match.rules, match.lineup[0]
    if not (choices := choices_of(rules).actions(rules)):
        return [], ""
    free = replace(match, watchers=[_Uses]).play()
    used = {name: free[f"used.{name}"].share() for name in choices}
    if solver and not isinstance(solver, Expert) and (solve_without := choices_of(rules).solve_without):
        dealt = Batch(rules, match.deals or match.games, derive_seed(match.seed, "match"), deals=match.deals)
        losses = solve_without(solver, dealt.records)
        method = (
            f"Every hand of {dealt.num_games:,} deals was solved exactly, and then again with each choice forbidden."
        )
        return [Worth(name, None, across(lost.tolist()), used[name]) for name, lost in losses.items()], method
    worths, exact = [], solver.objective if solver else ""
    for name, actions in choices.items():
        lineup = versus(rules, AgentFactory(agent.name, partial(Forbidden, agent.make, actions)), agent)
        bound = replace(match, lineup=lineup, watchers=[partial(RegretWatcher, solver)] if solver else []).play()
        score, money = (
            (bound["regret"] if figure == exact else free[figure].minus(bound[figure])).estimate()
            for figure in ("score", "money")
        )
        worths.append(Worth(name, score if rules.players > 1 else None, money, used[name]))
    pricer = "The expert's estimate" if isinstance(solver, Expert) else "The solver"
    priced = f" {pricer} priced each of its moves, which takes out the luck." * bool(solver)
    return worths, (
        f"Each choice was forbidden to one seat of {agent.name} for {match.games:,} games.{priced} "
        "Nobody plans around the ban, so a player who did might lose less."
    )


def worth_of_cards(match: Match) -> list[Worth]:
    """What the subject of a self-play match loses when a card in its hand is changed for one from the deck."""
    rules, decks = match.rules, choices_of(match.rules).decks(match.rules)
    if not decks:
        return []

    def swapping(really: bool, *chosen: int) -> Outcome:
        watchers = [partial(_CardSwap, deck, really, match.seed) for deck in chosen]
        return replace(match, watchers=watchers).play()

    kept, worths = swapping(False, *decks), []
    for deck, kinds in decks.items():
        lost = swapping(True, deck)
        for name, words in kinds.values():
            if kept[f"{name}.score"].count:
                score, money = (kept[key].minus(lost[key]).estimate() for key in (f"{name}.score", f"{name}.money"))
                worths.append(Worth(name, score if rules.players > 1 else None, money, words=words))
    return worths
