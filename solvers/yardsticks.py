"""Find the yardsticks that fit some rules. Whatever needs the values of moves asks here."""

from contextlib import suppress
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


@dataclass(frozen=True)
class Yardsticks:
    """The yardstick for each objective under these rules: the exact solver where it applies, and else an expert.

    `yardsticks["win"]` gives one, or raises an `InputError` that says why there is none.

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

    @overload
    def __getitem__(self, objective: Literal["win"]) -> WinYardstick: ...
    @overload
    def __getitem__(self, objective: str) -> Yardstick: ...
    def __getitem__(self, objective: str) -> Yardstick:
        if choose("objective", objective, OBJECTIVES) == "coins":
            if self.solved_objective == "win":
                raise InputError(f"{self.rules.title} is solved for the win alone, so the objective cannot be coins.")
            return self.solver
        if self.rules.players == 1:
            raise InputError(f"Solitaire has no win to play for: its objective is {self.rules.money_name}.")
        if self.judge:
            return Expert.of(self.rules).shared(self.rules, self.judge)
        if self.solved_objective == "coins":
            return self._shipped_expert()
        try:
            return self.solver
        except InputError as unsolved:
            if not load_game(self.rules).has(Experts):
                raise
            try:
                return self._shipped_expert()
            except InputError as unfitted:
                raise InputError(f"{unsolved} {unfitted}") from None

    def get(self, objective: str) -> Yardstick | None:
        """The yardstick for that objective, if there is one."""
        with suppress(InputError):
            return self[objective]
        return None

    def even_if_partial(self, objective: str) -> Yardstick:
        """As `self[objective]`; but where no expert is fitted, one that values only what it can value exactly."""
        try:
            return self[objective]
        except InputError:
            game = load_game(self.rules)
            partly_exact = game.has(Experts) and game.part(Experts).kind.exact_part and self.rules.players > 1
            if choose("objective", objective, OBJECTIVES) == "win" and partly_exact:
                return Expert.of(self.rules).shared(self.rules, None)
            raise

    @property
    def solver(self) -> Yardstick:
        """The game's exact solver, whatever its objective. It is what `optimal` plays by."""
        kind = load_game(self.rules).part(Solvers).exact
        check_written_for(kind, self.rules)
        return kind.shared(self.rules)

    @property
    def main_objective(self) -> Objective:
        """What the rules reward. Naming a judge asks for the win, whatever they reward."""
        return "coins" if self.rules.pays_money and self.judge is None else "win"

    @property
    def rewarded(self) -> Yardstick:
        """The yardstick for `main_objective`. It is what `expert` plays by."""
        return self[self.main_objective]

    def for_regret(self, objective: str | None = None) -> tuple[list[Yardstick], list[str]]:
        """The yardstick for that objective or else all that there are, the win's first; and notes on any missing."""
        if objective is not None:
            return [self[objective]], []
        if self.main_objective == "coins" or self.solved_objective != "coins":
            return [self.rewarded], []
        found, reasons = {}, {}
        for each in OBJECTIVES:
            try:
                found[each] = self[each]
            except InputError as error:
                reasons[each] = str(error)
        if not found:
            raise InputError(f"{reasons['coins']} {reasons['win']}")
        notes = [f"The regret is in coins alone. {reasons['win']}"] if "win" in reasons else []
        return list(found.values()), notes

    @property
    def solved_objective(self) -> Objective | None:
        """The objective of the game's exact solver, if it has one."""
        game = load_game(self.rules)
        return game.part(Solvers).exact.objective if game.has(Solvers) else None

    def _shipped_expert(self) -> Expert:
        kind = Expert.of(self.rules)
        path = load_game(self.rules).part(Experts).folder / f"{kind.fitted_name(self.rules)}.safetensors"
        if not path.exists():
            raise not_fitted(self.rules)
        return kind.shared(self.rules, _shipped_networks(path))


@cache
def _shipped_networks(path: Path) -> ValueNetworks:
    return ValueNetworks.load(path, name="expert")
