"""The solver for Step Right Up: the best expected final coins, from an observation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.step_right_up.cards import FACES, faces_text
from ballyhoo.envs.step_right_up.rules import DICE, DICE_A_PITCH, Deck, Move, Phase, Staff, StepRightUpRules
from ballyhoo.solvers.solver import NOT_A_DECISION, Hand, Openings, Solver
from ballyhoo.solvers.step_right_up.lookahead import POSITION
from ballyhoo.solvers.step_right_up.mistakes import describe_mistake
from ballyhoo.solvers.step_right_up.plan import START, make_plan
from ballyhoo.solvers.step_right_up.solution import Solution

MAX_VALUES = 50_000_000
_BITS = 1 << np.arange(FACES)
_UNSOLVED = -1e20


class StepRightUpSolver(Solver):
    """Values are the mover's expected final coins. Rivals change nothing about those, so they are left out."""

    objective = "money"
    kinds = ("product", "pitch", "shills", "hiring")
    note = "maximises its expected coins, which is not the same as its chance of winning"
    rules: StepRightUpRules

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

    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        positions = self._positions(observations)
        profits = np.full((len(positions), len(self.rules.action_names)), np.nan)
        if len(positions):
            self._solution.action_values(positions, profits)
        if not (profits[np.asarray(masks) != 0] > _UNSOLVED).all():
            raise InputError("An observation is of a position that play under the solver's rules cannot reach.")
        return np.where(masks != 0, profits + positions["coins"][:, None], np.nan)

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

    def tie_breaks(self, observations: np.ndarray) -> np.ndarray:
        """Stop, and be done, rather than fiddle to no purpose."""
        return np.array([(name in ("stop", "done")) + (name == "roll") / 2 for name in self.rules.action_names])

    def kinds_of(self, observations: np.ndarray, actions: np.ndarray, best: np.ndarray) -> np.ndarray:
        phase = self.rules.layout.read(observations, "phase").argmax(axis=1)
        shilling = np.maximum(actions, best) - 2 * self.rules.rounds >= Move.RAISE
        return np.select([phase <= Phase.DESCRIPTOR, phase == Phase.HIRING, shilling], [0, 3, 2], 1)

    def describe_mistake(self, observation: np.ndarray, action: int, best: int, loss: float) -> str:
        return describe_mistake(self.rules, self._positions(observation[None])[0], action, best, loss)

    def _positions(self, observations: np.ndarray) -> np.ndarray:
        self.rules.layout.check(observations)

        def read(name: str) -> np.ndarray:
            return self.rules.layout.read(observations, name)

        positions, held = np.zeros(len(observations), POSITION), read("hand") @ _BITS
        positions["hand"][:, :, : self.rules.rounds] = held + read("played")[:, 0]
        positions["slots"] = (held > 0) @ (1 << np.arange(self.rules.rounds))
        positions["phase"], positions["round"] = read("phase").argmax(axis=1), read("round").argmax(axis=1)
        positions["product"], positions["refund_faces"] = read("product") @ _BITS, read("refund_faces")[:, 0] @ _BITS
        positions["coins"], positions["staff"] = read("coins")[:, 0], read("staff")[:, 0]
        positions["sixes"] = positions["staff"][:, Staff.GOON] - read("goons_left") + read("police")
        for name in ("hired", "customers", "shills_left", "dice"):
            positions[name] = read(name)
        if not (self._possible(positions) & (read("to_move")[:, 0] == 1)).all():
            raise InputError(NOT_A_DECISION)
        return positions

    def _possible(self, positions: np.ndarray) -> np.ndarray:
        """The kernels index tables with these numbers, so nothing far from real play may get through."""
        rules, phase, number = self.rules, positions["phase"], positions["round"]
        hiring, pitching, cards = phase == Phase.HIRING, phase == Phase.PITCH, positions["hand"][:, :, : rules.rounds]
        left = rules.rounds - number[:, None] - (phase[:, None] > [Deck.NOUN, Deck.DESCRIPTOR])
        room = self._shelves["most_staff"][np.minimum(number + hiring, rules.rounds - 1), START]
        to_hire = hiring * (len(rules.hire_prices) - positions["hired"])
        showing = positions["dice"].sum(axis=1)
        matching = (positions["dice"] * (positions["product"][:, [Deck.NOUN]] & _BITS > 0)).sum(axis=1)
        checks = [
            ((cards < 1 << FACES) & np.isin(np.bitwise_count(cards), (1, 2))).all(axis=(1, 2)),
            (np.bitwise_count(positions["slots"]) == left).all(axis=1),
            (number > 0) | hiring | (positions["coins"] == rules.start_coins),
            positions["coins"] <= rules.start_coins + (number + hiring) * rules.payouts[-1],
            positions["staff"].sum(axis=1) + to_hire <= room,
            ~hiring | ((to_hire > 0) & (number < rules.rounds - 1)),
            (positions["shills_left"] <= positions["staff"][:, Staff.SHILL]) & (showing <= DICE),
            ~pitching | ((positions["sixes"] >= 0) & (showing <= DICE_A_PITCH) & (matching <= positions["customers"])),
            ~pitching | (positions["customers"] - matching + showing + positions["sixes"] <= DICE),
        ]
        return np.logical_and.reduce(checks)
