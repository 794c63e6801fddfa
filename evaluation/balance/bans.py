"""What each choice is worth: forbid it to one player, while its rivals stay free."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.naming.factory import AgentMaker
from ballyhoo.envs.adapters.opponents.actors import DEFAULT_DEALS, remembers
from ballyhoo.envs.adapters.spaces import best_legal
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.balance.design import Design, own_yardstick
from ballyhoo.evaluation.balance.worth import Worth, counted_losses
from ballyhoo.evaluation.match import Match, Measure, Outcome, Watcher, versus
from ballyhoo.evaluation.regret import RegretWatcher
from ballyhoo.evaluation.stats.tally import Estimate, across
from ballyhoo.solvers.yardstick import Objective, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks

# A yardstick's losses have little noise, so they need only this share of the study's games.
_SHARE_WITH_YARDSTICK = 0.15


class Forbidden(Agent):
    """Another agent with some actions masked out. If it picks one regardless, it says `done`, or does what it can."""

    def __init__(self, make: AgentMaker, actions: Sequence[str], rules: Rules, seed: int) -> None:
        super().__init__(rules, seed)
        self._agent = make(rules, seed)
        self._allowed = ~np.isin(rules.action_names, actions)
        self._fallback = np.isin(rules.action_names, ["done"])

    @property
    def has_memory(self) -> bool:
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
            f"used.{name}": np.asarray(self._taken[:, np.isin(rules.action_names, actions)].any(axis=1))
            for name, actions in choices_of(rules).actions(rules).items()
        }


def worth_of_choices(design: Design, games: int, seed: int, deals: int | None) -> tuple[list[Worth], str]:
    """What each choice is worth to the study's player, and in words how that was measured.

    A loss is found by solving the game again under the ban; or else as the banned player's regret; or else by counting.
    """
    rules, agent = design.rules, design.player.entrant
    choices = choices_of(rules).actions(rules)
    if not choices:
        return [], ""
    if design.objective in design.valued:
        games = round(games * _SHARE_WITH_YARDSTICK)
    match = Match(rules, [agent] * rules.players, games, seed, deals)
    free = replace(match, watchers=[_Uses]).play()

    losses: dict[str, dict[Objective, Estimate]] = {name: {} for name in choices}
    methods = []
    solves_again = "coins" in design.valued and choices_of(rules).solve_without is not None
    if design.objective == "win" or not solves_again:
        yardstick = own_yardstick(agent, rules) if design.objective in design.valued else None
        losses = {name: _played_under_ban(match, free, actions, yardstick) for name, actions in choices.items()}
        methods.append(_method_of_play(match, yardstick))
    if solves_again:
        solved_deals = deals or DEFAULT_DEALS
        for name, lost in _solved_under_bans(rules, seed, solved_deals).items():
            losses[name]["coins"] = lost
        methods.append(
            f"The {rules.money_name} lost are those of perfect play for {rules.money_name}, in a sample of "
            f"{solved_deals:,} deals: every hand was solved exactly, and then again with each choice forbidden."
        )
    worths = [Worth(name, losses[name], free[f"used.{name}"].share()) for name in choices]
    return worths, " ".join(methods)


def _played_under_ban(
    match: Match, free: Outcome, actions: Sequence[str], yardstick: Yardstick | None
) -> dict[Objective, Estimate]:
    """Play the match again with these actions forbidden to its subject."""
    agent = match.lineup[0]
    banned = replace(agent, make=partial(Forbidden, agent.make, actions))
    watchers = [partial(RegretWatcher, yardstick)] if yardstick else []
    outcome = replace(match, lineup=versus(match.rules, banned, agent), watchers=watchers).play()
    losses = counted_losses(match.rules, free, outcome)
    if yardstick:
        losses[yardstick.objective] = outcome["regret"].estimate().within(0)
    return losses


def _solved_under_bans(rules: Rules, seed: int, deals: int) -> dict[str, Estimate]:
    """The coins that each ban costs perfect play, over the deals that a match with this seed would use."""
    solve_without = choices_of(rules).solve_without
    assert solve_without
    dealt = Batch(rules, deals, derive_seed(seed, "match"), deals=deals)
    by_deal = solve_without(Yardsticks(rules).find("coins"), dealt.records)
    return {name: across(lost.tolist()).within(0) for name, lost in by_deal.items()}


def _method_of_play(match: Match, yardstick: Yardstick | None) -> str:
    if yardstick is None:
        measure = "Its loss is counted against the same games with no ban."
    else:
        source = "the exact solver's values" if yardstick.exact else "the expert's estimates"
        measure = f"The {yardstick.unit} lost is its regret, by {source}."
    return (
        f"Each choice was forbidden to one seat of {match.lineup[0].name} for {match.games:,} games. {measure} "
        "Nobody plans around the ban, so a player who did might lose less."
    )
