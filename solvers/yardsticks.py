"""Find the yardsticks that fit some rules. Whatever needs the values of moves asks here."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, overload

from ballyhoo.core.errors import InputError, choose
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.game import Part
from ballyhoo.envs.rules import Rules
from ballyhoo.solvers.expert import Expert, Experts, ValueNetworks, not_fitted
from ballyhoo.solvers.variants import check_written_for
from ballyhoo.solvers.weights_file import how_to_resume
from ballyhoo.solvers.yardstick import OBJECTIVES, Objective, WinYardstick, Yardstick


@dataclass(frozen=True)
class Solvers(Part):
    """The class of a game's exact solver."""

    what = "solver"
    exact: type[Yardstick]


def exact_solver(rules: Rules) -> Yardstick:
    """The game's exact solver, whatever its objective. It is what `optimal` plays by."""
    kind = load_game(rules).part(Solvers).exact
    check_written_for(kind, rules)
    return kind.shared(rules)


def solved_objective(rules: Rules) -> Objective | None:
    """The objective of the game's exact solver, if it has one."""
    game = load_game(rules)
    return game.part(Solvers).exact.objective if game.has(Solvers) else None


@dataclass(frozen=True)
class Yardsticks:
    """The yardstick for each objective under these rules: the exact solver where it applies, and else an expert.

    Attributes:
        judge: An expert that the user fitted. It values the win in place of any other yardstick.
    """

    rules: Rules
    judge: ValueNetworks | None = None

    def __post_init__(self) -> None:
        if self.judge is None:
            return
        self.judge.check_fits(self.rules)
        if self.judge.stopped:
            folder = self.judge.stopped.folder or "ITS_RUN_FOLDER"
            raise InputError(
                f"The fit of {self.judge.name} stopped at step {self.judge.stopped.step:,}, before its end, so its "
                f"values would misjudge every move. {how_to_resume(game_id(self.rules), folder)}"
            )

    @property
    def main_objective(self) -> Objective:
        """The objective that the rules reward. Naming a judge asks for the win, whatever they reward."""
        return "coins" if self.rules.pays_money and self.judge is None else "win"

    @overload
    def find(self, objective: Literal["win"], *, allow_partial: bool = False) -> WinYardstick: ...
    @overload
    def find(self, objective: str | None = None, *, allow_partial: bool = False) -> Yardstick: ...
    def find(self, objective: str | None = None, *, allow_partial: bool = False) -> Yardstick:
        """The yardstick for an objective, or an `InputError` that says why there is none.

        Args:
            objective: `win` or `coins`. By default it is `main_objective`, whose yardstick `expert` plays by.
            allow_partial: Where no expert is fitted, accept one that values only the decisions that it can solve.
        """
        if objective is None:
            objective = self.main_objective
        if choose("objective", objective, OBJECTIVES) == "coins":
            if solved_objective(self.rules) == "win":
                raise InputError(f"{self.rules.title} is solved for the win alone, so the objective cannot be coins.")
            return exact_solver(self.rules)
        if self.rules.players == 1:
            raise InputError(f"Solitaire has no win to play for: its objective is {self.rules.money_name}.")
        try:
            return self._for_the_win()
        except InputError:
            game = load_game(self.rules)
            if allow_partial and game.has(Experts) and game.part(Experts).kind.exact_part:
                return Expert.of(self.rules).shared(self.rules, None)
            raise

    def has(self, objective: str | None = None) -> bool:
        """Whether `find` gives a yardstick for the objective."""
        try:
            self.find(objective)
        except InputError:
            return False
        return True

    def _for_the_win(self) -> Yardstick:
        if self.judge:
            return Expert.of(self.rules).shared(self.rules, self.judge)
        if solved_objective(self.rules) == "coins":
            return self._shipped_expert()
        try:
            return exact_solver(self.rules)
        except InputError as unsolved:
            if not load_game(self.rules).has(Experts):
                raise
            try:
                return self._shipped_expert()
            except InputError as unfitted:
                raise InputError(f"{unsolved} {unfitted}") from None

    def _shipped_expert(self) -> Expert:
        kind = Expert.of(self.rules)
        path = load_game(self.rules).part(Experts).folder / f"{kind.fitted_name(self.rules)}.safetensors"
        if not path.exists():
            raise not_fitted(self.rules)
        return kind.shared(self.rules, _shipped_networks(path))


@cache
def _shipped_networks(path: Path) -> ValueNetworks:
    return ValueNetworks.load(path, name="expert")
