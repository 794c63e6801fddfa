"""The solver for Circus Divas: exact scores from an observation."""

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.circus_divas.rules import DICE, CircusDivasRules, Phase
from ballyhoo.envs.engine.meter import Help, note_help
from ballyhoo.envs.engine.record import Status
from ballyhoo.solvers.circus_divas.decisions import CircusYardstick
from ballyhoo.solvers.circus_divas.hiring import OTHER
from ballyhoo.solvers.circus_divas.lookahead import POSITION
from ballyhoo.solvers.circus_divas.solution import is_solved, solution, solve_seconds
from ballyhoo.solvers.circus_divas.troupes import DIGITS, KINDS, NIGHT, PRICE, TOTAL
from ballyhoo.solvers.yardstick import NOT_A_DECISION, Hand, Openings

MAX_TARGET = 200
# The solution has no round limit. A troupe earns over $3 a night, so this many rounds beyond the target leave the
# chance that perfect play meets the limit far below the tolerance.
SPARE_ROUNDS = 50

_BITS = 1 << np.arange(KINDS)


class CircusDivasSolver(CircusYardstick):
    """Values are the mover's score, from 0 to 1, when both then play perfectly."""

    tolerance = 2e-6

    def __init__(self, rules: CircusDivasRules) -> None:
        super().__init__(rules)
        if rules.dice_sets > 1:
            raise InputError(
                f"Circus Divas with dice_sets = {rules.dice_sets} is too large to solve exactly: the limit is 1 set."
            )
        if rules.target > MAX_TARGET:
            raise InputError(
                f"The solver's tables grow with target squared: its limit is {MAX_TARGET}, not {rules.target}."
            )
        if rules.max_rounds < (needed := min(rules.target + SPARE_ROUNDS, 200)):
            raise InputError(
                f"The solver assumes that the round limit is never met. With target = {rules.target} it needs "
                f"max_rounds of {needed} or more, not {rules.max_rounds}."
            )

    @property
    def is_ready(self) -> bool:
        return is_solved(self.rules.target)

    def solve_seconds(self, deals: int) -> float:
        return solve_seconds(self.rules.target)

    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        note_help(Help.SOLVER)
        positions = self._positions(observations)
        values = np.full((len(positions), len(self.rules.action_names)), np.nan)
        solution(self.rules.target).action_values(positions, values)
        return np.where(masks != 0, values.clip(0, 1), np.nan)

    def openings(self, hand: Hand | None, deals: int, seed: int) -> Openings:
        money, replies = self.rules.start_money, solution(self.rules.target).hiring.second[OTHER]
        moves = {}
        for troupe in np.flatnonzero(money >= TOTAL):
            hired = " and ".join(die for die, bit in zip(DICE, _BITS, strict=True) if troupe & bit)
            moves[f"hire {hired or 'nobody'}"] = float(replies[DIGITS[troupe], money - TOTAL[troupe], money])
        return Openings(np.array([max(moves.values())]), dict(sorted(moves.items(), key=lambda move: -move[1])))

    def lost_to_round_limit(self, games: np.ndarray) -> np.ndarray:
        lost = np.zeros((len(games), 2))
        for row in np.flatnonzero(games["status"] == Status.TRUNCATED):
            solved, game = solution(self.rules.target), games[row]
            seats = [game["first"], 1 - game["first"]]
            (openers, others), troupes = game["money"][seats], game["troupe"][seats] @ _BITS
            ownership = DIGITS[troupes[0]] + 2 * DIGITS[troupes[1]]
            level_at_target = openers >= self.rules.target
            value = solved.level[ownership] if level_at_target else solved.start[ownership, openers, others]
            lost[row, seats] = value - 0.5, 0.5 - value
        return lost

    def _positions(self, observations: np.ndarray) -> np.ndarray:
        layout = self.rules.layout
        layout.check(observations)
        opener, positions = layout.read(observations, "opener") == 1, np.zeros(len(observations), POSITION)
        troupes, phase = layout.read(observations, "troupe"), layout.read(observations, "phase").argmax(axis=1)
        positions["phase"], positions["mover"] = phase, ~opener
        positions["die"] = layout.read(observations, "tantrum").argmax(axis=1)
        positions["extra_show"] = extra = layout.read(observations, "extra_show") == 1
        money, earned = layout.read(observations, "money"), layout.read(observations, "earned")
        for name, pair in {"troupe": troupes @ _BITS, "money": money, "earned": earned}.items():
            positions[name] = np.where(opener[:, None], pair, pair[:, ::-1])
        # The kernels index tables with these, so nothing that play cannot reach may get through.
        showing = phase == Phase.TANTRUM
        unpaid = np.where(showing[:, None], money - earned, money - NIGHT).max(axis=1)
        to_roll = showing * (troupes[:, 0] * (np.arange(KINDS) > positions["die"][:, None]) @ PRICE)
        possible = (troupes.sum(axis=1) <= 1).all(axis=1) & ((unpaid < self.rules.target) | (extra & showing))
        possible &= (earned[:, 0] + to_roll <= NIGHT) & ~(showing & opener & (earned[:, 1] > 0))
        possible &= ~showing | (troupes[np.arange(len(troupes)), 0, positions["die"]] == 1)
        if not (possible & (layout.read(observations, "my_move") == 1)).all():
            raise InputError(NOT_A_DECISION)
        return positions
