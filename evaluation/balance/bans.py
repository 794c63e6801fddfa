"""What each choice is worth: forbid it to one player, who adapts, while its rivals stay free."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from ballyhoo.agents.naming.builtin import available, usual_opponent
from ballyhoo.envs.adapters.opponents.actors import DEFAULT_DEALS, default_deals
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.balance.design import Design, own_yardstick
from ballyhoo.evaluation.balance.plans import Plan, best_plan, plans_of
from ballyhoo.evaluation.balance.worth import RESULT_NAMES, Worth, counted_losses
from ballyhoo.evaluation.luck import luck_watcher, without_luck
from ballyhoo.evaluation.match import Match, Measure, Outcome, Watcher, versus
from ballyhoo.evaluation.regret import RegretWatcher
from ballyhoo.evaluation.stats.tally import Estimate, Tally, across
from ballyhoo.solvers.yardstick import Objective, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks

# A yardstick's losses have little noise, so they need only this share of the study's games.
_SHARE_WITH_YARDSTICK = 0.15
# A plan's trial has this share of the games that measure a loss, but a short study's trials have up to so many.
_SHARE_IN_TRIAL, _SHORT_TRIAL = 0.25, 400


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

    A loss is found by solving the game again under the ban; or else by playing the best plan that the ban allows.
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
    plans: dict[str, str] = {}
    methods = []
    solves_again = "coins" in design.valued and choices_of(rules).solve_without is not None
    if design.objective == "win" or not solves_again:
        yardstick = own_yardstick(agent, rules) if design.objective in design.valued else None
        for name, (plan, found) in _played_under_bans(match, design.objective, yardstick).items():
            plans[name], losses[name] = plan.text, found
        methods.append(_method_of_play(match, yardstick))
    if solves_again:
        solved_deals = deals or DEFAULT_DEALS
        for name, lost in _solved_under_bans(rules, seed, solved_deals).items():
            losses[name]["coins"] = lost
        methods.append(
            f"The {rules.money_name} lost are those of perfect play for {rules.money_name}, on a fixed set of "
            f"{solved_deals:,} deals: every hand was solved exactly, and then again with each choice forbidden."
        )
    worths = [Worth(name, losses[name], free[f"used.{name}"].share(), plan=plans.get(name, "")) for name in choices]
    return worths, " ".join(methods)


def _played_under_bans(
    match: Match, objective: Objective, yardstick: Yardstick | None
) -> dict[str, tuple[Plan, dict[Objective, Estimate]]]:
    """For each choice: the best plan without it, and what that loses to the best plan of all.

    Plans are chosen on other games than the match's, so that none is measured by the luck that got it chosen.
    """
    rules, player = match.rules, match.lineup[0]
    stand_ins = []
    if yardstick:
        # A yardstick's values count on every move, so a weaker agent may do better under a ban.
        stand_ins = [agent for name in ("pretrained", usual_opponent(rules)) if (agent := available(name, rules))]
        match = replace(
            match, watchers=[partial(RegretWatcher, yardstick) if yardstick.exact else luck_watcher(yardstick)]
        )
    # A few fixed deals could not tell the plans apart, so only a player that must solve each hand is tried on them.
    trial_deals = match.deals if default_deals(player.make(rules, 0)) else None
    trial = replace(match, games=_trial_games(match), seed=derive_seed(match.seed, "plans"), deals=trial_deals)

    def play(games: Match, plan: Plan) -> Outcome:
        return replace(games, lineup=versus(rules, plan.entrant, player)).play()

    results = {plan: _achieved(play(trial, plan), objective) for plan in plans_of(rules, player, stand_ins)}
    measured = cache(partial(play, match))
    usual = best_plan(results, frozenset())
    free, found = measured(usual), {}
    for name, actions in choices_of(rules).actions(rules).items():
        plan = usual if usual.actions.issuperset(actions) else best_plan(results, frozenset(actions))
        losses = counted_losses(rules, free, measured(plan))
        if yardstick:
            lost = _achieved(free, objective).minus(_achieved(measured(plan), objective)).estimate()
            losses[objective] = lost.within(0) if yardstick.exact else lost
        found[name] = plan, losses
    return found


def _trial_games(match: Match) -> int:
    return max(round(match.games * _SHARE_IN_TRIAL), min(match.games, _SHORT_TRIAL))


def _achieved(outcome: Outcome, objective: Objective) -> Tally:
    """The subject's result, up to a constant, with as little of the dice in it as the match's watcher allows.

    Only exact values give a regret. A sum of gaps by an expert's values would also count the expert's own errors.
    """
    if "regret" in outcome.tallies:
        return Tally(-outcome["regret"].sums, outcome["regret"].counts)
    counted = outcome[RESULT_NAMES[objective]]
    return without_luck(counted, outcome["luck"]) if "luck" in outcome.tallies else counted


def _solved_under_bans(rules: Rules, seed: int, deals: int) -> dict[str, Estimate]:
    """The coins that each ban costs perfect play, over the deals that a match with this seed would use."""
    solve_without = choices_of(rules).solve_without
    assert solve_without
    dealt = Batch(rules, deals, derive_seed(seed, "match"), deals=deals)
    by_deal = solve_without(Yardsticks(rules).find("coins"), dealt.records)
    return {name: across(lost.tolist()).within(0) for name, lost in by_deal.items()}


def _method_of_play(match: Match, yardstick: Yardstick | None) -> str:
    if yardstick is None:
        measure = "Its loss is counted against its best plan with no ban."
    elif yardstick.exact:
        measure = f"The {yardstick.unit} lost is its regret, by the exact solver's values."
    else:
        measure = f"The {yardstick.unit} lost is counted, with the luck of the rolls taken out."
    return (
        f"Each choice was forbidden to one seat of {match.lineup[0].name}, which tried several plans for "
        f"{_trial_games(match):,} games each, and played the best for {match.games:,} other games. {measure} "
        "A plan that was not tried might lose less."
    )
