"""Hints, and the review after a game: exact where a solver applies, and otherwise an agent's opinion."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.builtin import builtin
from ballyhoo.agents.learned import LearnedAgent
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import counted, does
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.solver import Solver, solver_for
from ballyhoo.tabletop.playthrough import Decision
from ballyhoo.tabletop.seating import Seating, house_agent

MISTAKES_SHOWN = 3


@dataclass(frozen=True)
class Choice:
    """A move that a person made."""

    number: int
    stage: str
    decision: Decision
    action: int


class Remark(NamedTuple):
    """A paragraph, its style, and how far its later lines hang."""

    text: str
    style: str = ""
    hang: int = 2


class Coach:
    """Sees only what the mover sees, so its advice gives away nobody's cards."""

    def __init__(self, rules: Rules, seating: Seating) -> None:
        self._rules, self._seating = rules, seating
        self._warned = False
        self._solver: Solver | None = None
        try:
            self._solver = solver_for(rules)
        except InputError as error:
            self._unsolved = str(error)

    def hint(self, decision: Decision) -> Iterator[Remark]:
        """Show what each legal move is worth."""
        if self._solver is None:
            yield from self.opinion(decision)
            return
        yield from self._warning()
        values = self._solver.batch_values(decision.observations, decision.masks)
        solver, row = self._solver, values[0]
        best = int(solver.best_actions(decision.observations, values)[0])
        scored = solver.objective == "score"
        meaning = "chance of winning (a draw is half)" if scored else f"expected final {self._rules.money_name}"
        yield Remark(f"Exact {meaning}, with perfect play from here:")
        for action in sorted(decision.legal, key=lambda action: (action != best, -row[action])):
            verdict = "best" if row[best] - row[action] <= solver.tolerance else ""
            yield self._row(action, f"{row[action]:7.2%}" if scored else f"{row[action]:7.3f}", verdict)

    def review(self, name: str, choices: Sequence[Choice]) -> Iterator[Remark]:
        """Show a person's costliest mistakes."""
        if not choices:
            yield Remark("There was never a choice to make.")
        elif self._solver:
            yield from self._warning()
            yield from self._mistakes(self._solver, name, choices)
        else:
            yield from self._disagreements(choices)

    def _warning(self) -> Iterator[Remark]:
        if not self._warned:
            self._warned = True
            yield Remark("(Solving. The very first time can take a minute or two; Ctrl-C skips it.)", "dim")

    def _mistakes(self, solver: Solver, name: str, choices: Sequence[Choice]) -> Iterator[Remark]:
        observations = np.concatenate([choice.decision.observations for choice in choices])
        values = solver.batch_values(observations, np.concatenate([choice.decision.masks for choice in choices]))
        best = solver.best_actions(observations, values)
        losses = np.nanmax(values, axis=1) - values[np.arange(len(choices)), [choice.action for choice in choices]]
        wrong = [place for place in np.argsort(-losses, kind="stable") if losses[place] > solver.tolerance]
        decisions, total = counted(len(choices), "decision"), losses[wrong].sum()
        scored = solver.objective == "score"
        if wrong:
            cost = f"{100 * total:.2f} points of winning chance" if scored else f"{total:.2f} {self._rules.money_name}"
            yield Remark(f"{counted(len(wrong), 'mistake')} in {decisions} gave away {cost}. The costliest:")
        else:
            yield Remark(f"No mistakes in {decisions}: {does(name, 'get')} full marks.", "green")
        for place in wrong[:MISTAKES_SHOWN]:
            choice = choices[place]
            words = solver.describe_mistake(observations[place], choice.action, int(best[place]), float(losses[place]))
            yield Remark(f"  Move {choice.number}: {words}.")
        if solver.note and self._rules.players > 1:
            yield Remark(f"The solver {solver.note}.", "dim")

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
            yield Remark(f"No exact values. {name} would choose {self._rules.action_names[chances.argmax()]}.")
            return
        yield Remark(f"No exact values. This is how much {name} likes each move:")
        for action in sorted(decision.legal, key=lambda action: -chances[action]):
            yield self._row(action, f"{chances[action]:6.1%}", "its choice" * int(action == chances.argmax()))

    def _disagreements(self, choices: Sequence[Choice]) -> Iterator[Remark]:
        name, moves = self._adviser[0], self._rules.action_names
        rated = [(choice, self._preferences(choice.decision)) for choice in choices]
        others = [(choice, chances) for choice, chances in rated if chances[choice.action] < chances.max()]
        others.sort(key=lambda other: other[1][other[0].action] - other[1].max())
        yield Remark(f"{self._unsolved} So this is only an opinion.", "dim", hang=0)
        yield Remark(f"{name} agrees with {len(choices) - len(others)} of {counted(len(choices), 'decision')}.")
        for choice, chances in others[:MISTAKES_SHOWN]:
            instead = f"{moves[choice.action]}, where {name} prefers {moves[chances.argmax()]}"
            yield Remark(f"  Move {choice.number} ({choice.stage}): {instead}.")

    def _row(self, action: int, figure: str, verdict: str) -> Remark:
        return Remark(f"  {self._rules.action_names[action]:<13}{figure}  {verdict}", "green" * bool(verdict))
