"""The solver for Step Right Up: the best expected final coins, from an observation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.meter import Help, note_help
from ballyhoo.envs.step_right_up.cards import faces_text
from ballyhoo.envs.step_right_up.rules import DICE, Phase, Staff, StepRightUpRules
from ballyhoo.solvers.step_right_up.decisions import SellingSolver
from ballyhoo.solvers.step_right_up.plan import START, hand_seconds, make_plan
from ballyhoo.solvers.step_right_up.solution import Solution
from ballyhoo.solvers.yardstick import NOT_A_DECISION, Hand, Openings

MAX_VALUES = 50_000_000
_UNSOLVED = -1e20


class StepRightUpSolver(SellingSolver):
    """Values are the mover's expected final coins. Rivals change nothing about those, so they are left out."""

    objective = "coins"
    solves_deals = True
    note = "maximises its expected coins, which is not the same as its chance of winning"

    def __init__(self, rules: StepRightUpRules) -> None:
        super().__init__(rules)
        if rules.refunds_from == "anyone" and rules.players > 1:
            raise InputError(
                "With refunds_from = 'anyone' a hand's value depends on the rivals' hidden cards, so it has no exact "
                "solution here. The solver needs refunds_from = 'own'."
            )
        plans, self._shelves = make_plan(rules)
        if (size := int(plans[0]["size"])) > MAX_VALUES:
            raise InputError(
                f"Under these rules one hand needs {size:,} values, and the solver's limit is {MAX_VALUES:,}. "
                "Use fewer rounds, or lower payouts or hire_prices."
            )
        # Solved hands are float32.
        self.tolerance = 1e-6 * max(rules.payouts[-1], DICE)

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.rules)

    def solve_seconds(self, deals: int) -> float:
        return deals * self.rules.players * hand_seconds(self.rules)

    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        note_help(Help.SOLVER)
        self.rules.layout.check(observations)
        if not self._can_be_reached(positions := self.games_seen(observations)).all():
            raise InputError(NOT_A_DECISION)
        profits = np.full((len(positions), len(self.rules.action_names)), np.nan)
        if len(positions):
            self._solution.action_values(positions, profits)
        if not (profits[np.asarray(masks) != 0] > _UNSOLVED).all():
            raise InputError("An observation is of a position that play under the solver's rules cannot reach.")
        return np.where(masks != 0, profits + positions["money"][:, :1], np.nan)

    def openings(self, hand: Hand | None, deals: int, seed: int) -> Openings:
        rounds, count = self.rules.rounds, 1 if hand else deals
        # Each deal is played once for each Noun, which leaves the choice of a Descriptor.
        streams, nouns = np.divmod(np.arange(count * rounds), rounds)
        games = Batch(self.rules, len(streams), derive_seed(seed, "openings"), streams=streams)
        if hand:
            games.reset(options={"hands": [hand] * self.rules.players})
        cards = games.records["hand"][np.arange(games.num_games), games.players][::rounds]
        games.step(nouns)
        values = self.batch_values(games.observations, games.masks)[:, rounds : 2 * rounds].reshape(count, -1)
        moves: Counter[str] = Counter()
        for (nouns, descriptors), deal in zip(cards, values, strict=True):
            for choice in range(len(deal)) if hand else [deal.argmax()]:
                noun, descriptor = int(nouns[choice // rounds]), int(descriptors[choice % rounds])
                if hand:
                    moves[f"Noun {faces_text(noun)}, Descriptor {faces_text(descriptor)}"] = deal[choice]
                else:
                    moves[f"{noun.bit_count()}-face Noun, {descriptor.bit_count()}-face Descriptor"] += 1
        ranked = {move: float(figure) / count for move, figure in moves.most_common()}
        return Openings(values.max(axis=1), ranked, sampled=not hand)

    def ban_losses(self, hands: np.ndarray, bans: Mapping[str, Sequence[bool]]) -> dict[str, np.ndarray]:
        """For each ban on (goons, lawyers, shills), the expected coins that it costs each of (N, 2, rounds) hands."""
        profits = self._solution.profits(hands, [[False] * len(Staff), *bans.values()])
        lost = profits[:, :1] - profits[:, 1:]
        return dict(zip(bans, np.where(lost > self.tolerance, lost, 0).T, strict=True))

    def _can_be_reached(self, games: np.ndarray) -> np.ndarray:
        """Solved hands have room only for the coins and the staff that play can give."""
        rules, number, hiring = self.rules, games["round"], games["phase"] == Phase.HIRING
        coins, to_hire = games["money"][:, 0], hiring * (len(rules.hire_prices) - games["hired"])
        room = games["staff"][:, 0].sum(axis=1) + to_hire <= self._shelves["most_staff"][number + hiring, START]
        earned = coins <= rules.start_coins + (number + hiring) * rules.payouts[-1]
        return room & earned & ((number > 0) | hiring | (coins == rules.start_coins))
