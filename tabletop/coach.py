"""Hints, and the review after a game: by a solver where one applies, and otherwise an agent's opinion."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.builtin import builtin
from ballyhoo.agents.learned import LearnedAgent
from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import counted, does, listed
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import Expert, ValueNetworks, not_fitted
from ballyhoo.solvers.judges import needs_expert, solver_for, win_solver
from ballyhoo.solvers.solver import Solver, WinSolver
from ballyhoo.tabletop.analysis import Analysis, Choice, choices_in, mistakes_in, values_of
from ballyhoo.tabletop.playthrough import Decision
from ballyhoo.tabletop.record import GameRecord
from ballyhoo.tabletop.seating import Seating, house_agent

MISTAKES_SHOWN = 3


class Remark(NamedTuple):
    """A paragraph, its style, and how far its later lines hang."""

    text: str
    style: str = ""
    hang: int = 2


class Coach:
    """Sees only what the mover sees, so its advice gives away nobody's cards."""

    def __init__(self, rules: Rules, seating: Seating, judge: ValueNetworks | None = None) -> None:
        self._rules, self._seating, self._warned = rules, seating, False
        self._exact: Solver | None = None
        try:
            self._exact = solver_for(rules)
        except InputError as error:
            self._unsolved = str(error)
        experts = (getattr(getattr(agent, "solver", None), "networks", None) for agent in seating.agents)
        judge = judge or next(filter(None, experts), None)
        self._expert = win_solver(rules, judge, fitted=False) if judge or needs_expert(rules) else None
        self._fitted = bool(getattr(self._expert, "networks", None))

    def hint(self, decision: Decision) -> Iterator[Remark]:
        """What each legal move is worth."""
        if (solver := self._solver_of(decision)) is None:
            yield from self.opinion(decision)
            return
        yield from self._warning()
        values = solver.batch_values(decision.observations, decision.masks)
        best, row, scored = (
            int(solver.best_actions(decision.observations, values)[0]),
            values[0],
            solver.objective == "score",
        )
        tie = "a draw is half" if self._rules.players == 2 else "a tie is shared"
        meaning = f"chance of winning ({tie})" if scored else f"expected final {self._rules.money_name}"
        exact = solver.is_exact(decision.observations)[0]
        yield Remark(
            f"Exact {meaning}, with perfect play from here:" if exact else f"The expert's estimate of the {meaning}:"
        )
        for action in sorted(decision.legal, key=lambda action: (action != best, -row[action])):
            verdict = "best" if row[best] - row[action] <= solver.tolerance else ""
            yield self._row(action, f"{row[action]:7.2%}" if scored else f"{row[action]:7.3f}", verdict)
        yield from self._caveat(solver)

    def review(self, record: GameRecord, player: int) -> Iterator[Remark]:
        """A person's costliest mistakes, and how much of their result was luck."""
        groups: dict[Solver | None, list[Choice]] = defaultdict(list)
        for choice in choices_in(record)[0]:
            if choice.scene.mover == player:
                groups[self._solver_of(choice.decision)].append(choice)
        if not groups:
            yield Remark("There was never a choice to make.")
        for solver, choices in groups.items():
            if not solver:
                yield from self._disagreements(choices)
                continue
            yield from self._warning()
            if isinstance(solver, Expert) and not self._fitted:
                yield Remark("The game's last turn, where the chance of winning is exact:")
            yield from self._mistakes(solver, record.players[player].name, choices)
            yield from self._account(solver, record, player, choices)

    def _solver_of(self, decision: Decision) -> Solver | None:
        """The solver of what the rules reward, if it can value this decision, and else the exact one."""
        if self._expert and (self._fitted or self._expert.is_exact(decision.observations)[0]):
            return self._expert
        return self._exact

    def _caveat(self, solver: Solver) -> Iterator[Remark]:
        if self._expert and solver is not self._expert:
            coins = f"These figures speak of {self._rules.money_name}, not of the chance of winning."
            yield Remark(f"{coins} {not_fitted(self._rules)}", "dim", hang=0)

    def _mistakes(self, solver: Solver, name: str, choices: Sequence[Choice]) -> Iterator[Remark]:
        mistakes, decisions = mistakes_in(solver, choices), counted(len(choices), "decision")
        if mistakes:
            cost = solver.amount(sum(it.loss for it in mistakes)) + " of winning chance" * (solver.objective == "score")
            grades = Counter(mistake.grade for mistake in mistakes)
            graded = listed(counted(count, grade) for grade, count in grades.items())
            yield Remark(f"{graded} in {decisions} gave away {cost}. The costliest:")
        else:
            yield Remark(f"No mistakes in {decisions}: {does(name, 'get')} full marks.", "green")
        for mistake in mistakes[:MISTAKES_SHOWN]:
            yield Remark(f"  Move {mistake.choice.number}, a {mistake.grade}: {mistake.words}.")
        yield from self._caveat(solver)

    def _account(self, solver: Solver, record: GameRecord, player: int, choices: Sequence[Choice]) -> Iterator[Remark]:
        if isinstance(solver, WinSolver) and (self._fitted or solver is self._exact):
            parts = Analysis(record, solver).account(player)
            luck, skill = parts["seat and deal"] + parts["dice"], parts["own mistakes"] + parts["rivals' mistakes"]
            details = ", ".join(f"{part} {100 * share:+z.1f}" for part, share in parts.items())
            yield Remark(
                f"In points of winning chance, luck gave {100 * luck:+z.1f} and skill {100 * skill:+z.1f}: {details}."
            )
            if self._fitted:
                yield Remark("These are the expert's estimates, and exact in the game's last turn.", "dim")
        elif not self._expert:
            made, values = values_of(solver, choices)
            best, unit = np.nanmax(values, axis=1), self._rules.money_name
            skill = (made - best).sum()
            luck = record.moves[-1].money[player] - best[0] - skill
            yield Remark(f"Perfect play expects {best[0]:.2f} {unit}. Luck gave {luck:+z.2f} and skill {skill:+z.2f}.")

    def _warning(self) -> Iterator[Remark]:
        if not self._warned:
            self._warned = True
            yield Remark("(Solving. The very first time can take a minute or two; Ctrl-C skips it.)", "dim")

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
            yield Remark(f"  Move {choice.number} ({choice.scene.view.stage(choice.scene)}): {instead}.")

    def _row(self, action: int, figure: str, verdict: str) -> Remark:
        return Remark(f"  {self._rules.action_names[action]:<13}{figure}  {verdict}", "green" * bool(verdict))
