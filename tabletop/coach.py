"""Hints, and the review after a game: by a yardstick where one applies, and otherwise an agent's opinion."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.learned.agent import LearnedAgent
from ballyhoo.agents.naming.builtin import builtin
from ballyhoo.core.compile_time import noticing_a_long_compile
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import counted, does, listed
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.solvers.yardstick import BRIEF_SECONDS, OBJECTIVES, QUICK_SECONDS, WinYardstick, Yardstick
from ballyhoo.solvers.yardsticks import Yardsticks
from ballyhoo.tabletop.analysis import Analysis, Choice, choices_in, mistakes_in, values_of
from ballyhoo.tabletop.playthrough import Decision
from ballyhoo.tabletop.record import GameRecord
from ballyhoo.tabletop.seating import Seating, house_agent

MISTAKES_SHOWN = 3
_COMPILING = "(Compiling. Only the very first hint is slow; Ctrl-C skips it.)"


class Remark(NamedTuple):
    """A paragraph, its style, and how far its later lines hang."""

    text: str
    style: str = ""
    hang: int = 2


class Coach:
    """Sees only what the mover sees, so its advice gives away nobody's cards."""

    def __init__(self, yardsticks: Yardsticks, seating: Seating) -> None:
        self._rules, self._seating, self._warned = yardsticks.rules, seating, False
        if yardsticks.judge is None:
            yardsticks = replace(yardsticks, judge=_fitted_expert_at(seating))
        self._objective = yardsticks.main_objective
        #: Why there is no yardstick for the whole game as the rules reward it, if there is none.
        self._missing = ""
        try:
            self._yardsticks = [yardsticks.find()]
        except InputError as error:
            self._missing, self._yardsticks = str(error), []
            for objective in OBJECTIVES:
                with suppress(InputError):
                    self._yardsticks.append(yardsticks.find(objective, allow_partial=True))
        self._asked: set[Yardstick] = set()

    def hint(self, decision: Decision) -> Iterator[Remark]:
        """What each legal move is worth."""
        if (yardstick := _first_to_value(self._yardsticks, decision)) is None:
            yield from self.opinion(decision)
            return
        yield from self._warning(yardstick)
        with noticing_a_long_compile(_COMPILING):
            values = yardstick.batch_values(decision.observations, decision.masks)
        self._asked.add(yardstick)
        best, row = int(yardstick.best_actions(decision.observations, values)[0]), values[0]
        if yardstick.objective == "win":
            tie = "a draw is half" if self._rules.players == 2 else "a tie is shared"
            meaning, form = f"chance of winning ({tie})", "7.2%"
        else:
            meaning, form = f"expected final {self._rules.money_name}", "7.3f"
        if yardstick.is_exact(decision.observations)[0]:
            yield Remark(f"Exact {meaning}, with perfect play from here:")
        else:
            yield Remark(f"The expert's estimate of the {meaning}:")
        for action in sorted(decision.legal, key=lambda action: (action != best, -row[action])):
            verdict = "best" if row[best] - row[action] <= yardstick.tolerance else ""
            yield _row(decision, action, format(row[action], form), verdict)
        yield from self._caveat(yardstick)

    def review(self, record: GameRecord, player: int) -> Iterator[Remark]:
        """A person's costliest mistakes, and how much of their result was luck."""
        usable = [it for it in self._yardsticks if it in self._asked or it.is_ready or _may_solve_unasked(it)]
        groups: dict[Yardstick | None, list[Choice]] = defaultdict(list)
        for choice in choices_in(record)[0]:
            if choice.scene.mover == player:
                groups[_first_to_value(usable, choice.decision)].append(choice)
        if not groups:
            yield Remark("There was never a choice to make.")
        for yardstick, choices in groups.items():
            if yardstick is None:
                too_slow = "These rules need a long solve, which only `hint` starts."
                yield from self._disagreements(choices, self._missing if usable == self._yardsticks else too_slow)
                continue
            yield from self._warning(yardstick)
            if self._missing and yardstick.objective == "win":
                yield Remark(f"In {yardstick.exact_part} of the game, where the chance of winning is exact:")
            yield from self._mistakes(yardstick, record.players[player].name, choices)
            if not self._missing:
                yield from self._account(yardstick, record, player, choices)

    def _caveat(self, yardstick: Yardstick) -> Iterator[Remark]:
        if yardstick.objective != self._objective:
            coins = f"These figures speak of {self._rules.money_name}, not of the chance of winning."
            yield Remark(f"{coins} {self._missing}", "dim", hang=0)

    def _mistakes(self, yardstick: Yardstick, name: str, choices: Sequence[Choice]) -> Iterator[Remark]:
        mistakes, decisions = mistakes_in(yardstick, choices), counted(len(choices), "decision")
        if mistakes:
            cost = yardstick.amount(sum(mistake.loss for mistake in mistakes))
            if yardstick.objective == "win":
                cost += " of winning chance"
            grades = Counter(mistake.grade for mistake in mistakes)
            graded = listed(counted(count, grade) for grade, count in grades.items())
            yield Remark(f"{graded} in {decisions} gave away {cost}. The costliest:")
        else:
            yield Remark(f"No mistakes in {decisions}: {does(name, 'get')} full marks.", "green")
        for mistake in mistakes[:MISTAKES_SHOWN]:
            yield Remark(f"  Move {mistake.choice.number}, a {mistake.grade}: {mistake.words}.")
        yield from self._caveat(yardstick)

    def _account(
        self, yardstick: Yardstick, record: GameRecord, player: int, choices: Sequence[Choice]
    ) -> Iterator[Remark]:
        """The result, as luck and skill."""
        if isinstance(yardstick, WinYardstick):
            parts = Analysis(record, yardstick).account(player)
            luck, skill = parts["seat and deal"] + parts["dice"], parts["own mistakes"] + parts["rivals' mistakes"]
            details = ", ".join(f"{part} {100 * share:+z.1f}" for part, share in parts.items())
            yield Remark(
                f"In points of winning chance, luck gave {100 * luck:+z.1f} and skill {100 * skill:+z.1f}: {details}."
            )
            if not yardstick.exact:
                exact_part = f", and exact in {yardstick.exact_part}" if yardstick.exact_part else ""
                yield Remark(f"These are the expert's estimates{exact_part}.", "dim")
            return
        made, values = values_of(yardstick, choices)
        best, unit = np.nanmax(values, axis=1), self._rules.money_name
        skill = (made - best).sum()
        luck = record.moves[-1].money[player] - best[0] - skill
        yield Remark(f"Perfect play expects {best[0]:.2f} {unit}. Luck gave {luck:+z.2f} and skill {skill:+z.2f}.")

    def _warning(self, yardstick: Yardstick) -> Iterator[Remark]:
        if not (self._warned or yardstick.is_ready):
            self._warned = True
            yield Remark("(Solving. Ctrl-C skips it.)", "dim")

    @cached_property
    def _adviser(self) -> tuple[str, Agent]:
        """A learned agent at the table, or else the best built-in one that can play."""
        for player, agent in zip(self._seating.players, self._seating.agents, strict=True):
            if isinstance(agent, LearnedAgent):
                return player.name, agent
        name = house_agent(self._rules)
        return name.capitalize(), builtin(name, self._rules).make(self._rules, 0)

    def _preferences(self, decision: Decision) -> np.ndarray:
        agent = self._adviser[1]
        if isinstance(agent, LearnedAgent):
            return agent.probabilities(decision.observations, decision.masks)[0]
        return np.eye(decision.masks.shape[1])[agent.act_batch(decision.observations, decision.masks)[0]]

    def opinion(self, decision: Decision) -> Iterator[Remark]:
        """What an agent thinks of the moves."""
        (name, agent), chances = self._adviser, self._preferences(decision)
        if not isinstance(agent, LearnedAgent):
            yield Remark(f"No exact values. {name} would choose {decision.labels[int(chances.argmax())]}.")
            return
        yield Remark(f"No exact values. This is how much {name} likes each move:")
        for action in sorted(decision.legal, key=lambda action: -chances[action]):
            yield _row(decision, action, f"{chances[action]:6.1%}", "its choice" if action == chances.argmax() else "")

    def _disagreements(self, choices: Sequence[Choice], reason: str) -> Iterator[Remark]:
        name = self._adviser[0]
        rated = [(choice, self._preferences(choice.decision)) for choice in choices]
        others = [(choice, chances) for choice, chances in rated if chances[choice.action] < chances.max()]
        others.sort(key=lambda other: other[1][other[0].action] - other[1].max())
        yield Remark(f"{reason} So this is only an opinion.", "dim", hang=0)
        yield Remark(f"{name} agrees with {len(choices) - len(others)} of {counted(len(choices), 'decision')}.")
        for choice, chances in others[:MISTAKES_SHOWN]:
            moves = choice.decision.labels
            instead = f"{moves[choice.action]}, where {name} prefers {moves[int(chances.argmax())]}"
            yield Remark(f"  Move {choice.number} ({choice.scene.view.stage(choice.scene)}): {instead}.")


def _row(decision: Decision, action: int, figure: str, verdict: str) -> Remark:
    width = max(13, *(len(label) + 1 for label in decision.labels.values()))
    return Remark(f"  {decision.labels[action]:<{width}}{figure}  {verdict}", "green" if verdict else "")


def _may_solve_unasked(yardstick: Yardstick) -> bool:
    """A whole game is solved once and kept. Hands are solved for every review, so they get less time."""
    return yardstick.solve_seconds(1) <= (BRIEF_SECONDS if yardstick.solves_deals else QUICK_SECONDS)


def _first_to_value(yardsticks: Sequence[Yardstick], decision: Decision) -> Yardstick | None:
    return next((it for it in yardsticks if it.can_value(decision.observations)), None)


def _fitted_expert_at(seating: Seating) -> ValueNetworks | None:
    """An expert that the user fitted, and has seated at the table, serves as the judge too."""
    return next((networks for networks in seating.experts if not networks.stopped), None)
