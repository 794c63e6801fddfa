"""The expert's values from an observation, and the luck of a step."""

from pathlib import Path

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.circus_divas.imagination import read_back
from ballyhoo.envs.circus_divas.kernel import RECORD
from ballyhoo.envs.circus_divas.rules import CircusDivasRules, Phase
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.meter import Help, note_help
from ballyhoo.solvers.circus_divas.decisions import CircusYardstick
from ballyhoo.solvers.circus_divas.expert import nights, search, self_play
from ballyhoo.solvers.circus_divas.expert.features import feature_count
from ballyhoo.solvers.expert import Expert, not_fitted
from ballyhoo.solvers.yardstick import NOT_A_DECISION

SHIPPED = Path(__file__).parent / "fitted"
# A step is a round, which gives about ten positions.
RECIPE = {"steps": 800_000, "rollout_size": 1000, "width": 128}
# Samples of a night's dice: for a target in fitting, and for the luck of a step.
_TARGET_SAMPLES, _LUCK_SAMPLES = 32, 24
# A game of self-play is given up after this many times its usual length.
_PATIENCE = 4
# A signal waits for the end of a compiled call, so none takes more positions than this.
_A_CALL = 500


class CircusExpert(CircusYardstick, Expert):
    """Values are an estimate of the mover's share of the win. They allow for the round limit."""

    note = "plays by a fitted estimate of the chance of winning"

    @staticmethod
    def shape(rules: CircusDivasRules) -> tuple[int, int]:
        return len(search.Moment), feature_count(rules)

    @staticmethod
    def positions_a_game(rules: CircusDivasRules) -> int:
        """More rounds than a game between good players takes."""
        return min(10 + rules.target // 25, rules.max_rounds)

    @staticmethod
    def fitted_name(rules: CircusDivasRules) -> str:
        return f"{rules.dice_sets}-sets-from-{rules.start_money}-to-{rules.target}-in-{rules.max_rounds}-rounds"

    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        note_help(Help.SOLVER)
        check_shapes(self.rules, observations, masks)
        games, workspace, values = self._games_seen(observations), self._new_workspace(), np.zeros(np.shape(masks))
        for rows in _short_slices(len(games)):
            search.action_values(games[rows], workspace, values[rows])
        return np.where(np.asarray(masks) != 0, values, np.nan)

    def luck(
        self, before: np.ndarray, actions: np.ndarray, chosen: np.ndarray, after: np.ndarray, best: np.ndarray
    ) -> np.ndarray:
        """`chosen` only estimates the mean over all rolls, so each step is measured against fresh rolls instead."""
        workspace, samples = self._new_workspace(), nights.new_nights(self.rules, _LUCK_SAMPLES)
        moves, gained = np.array(actions, np.int64), np.zeros(len(before))
        for rows in _short_slices(len(before)):
            nights.step_luck(before[rows], moves[rows], after[rows], workspace, samples, gained[rows])
        return self.shared_out(before, gained)

    def self_play(self, games: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        (networks, size), length = self.shape(self.rules), self.positions_a_game(self.rules)
        shape = networks, games * length * self_play.MOST_A_ROUND
        lessons = self_play.Lessons(
            np.empty((*shape, size), np.float32), np.empty(shape, np.float32), np.zeros(networks, np.int64)
        )
        table, workspace = self_play.new_table(seed), self._new_workspace()
        samples = nights.new_nights(self.rules, _TARGET_SAMPLES)
        samples.source["deal_stream"] = derive_seed(seed, "nights")
        for rounds in _short_slices(games * length):
            self_play.play(rounds.stop - rounds.start, _PATIENCE * length, table, workspace, samples, lessons)
        return [(inputs[:count], targets[:count]) for inputs, targets, count in zip(*lessons, strict=True)]

    def _new_workspace(self) -> search.Workspace:
        """New working arrays. Each call has its own, so threads can share the expert."""
        if self.networks is None:
            raise not_fitted(self.rules)
        return search.new_workspace(self.rules, self.networks.weights)

    def _games_seen(self, observations: np.ndarray) -> np.ndarray:
        """Records in which each mover is player 0."""
        layout, seen = self.rules.layout, np.require(observations, np.float32, ("C", "W"))
        layout.check(seen)
        games = np.zeros(len(seen), RECORD)
        safe = read_back(seen, self.rules.pack(), layout.offsets(), games)
        hiring_in_extra_show = games["extra_show"] & (games["phase"] != Phase.TANTRUM)
        my_move = layout.read(seen, "my_move") == 1
        if not safe or (games["pool"] < 0).any() or hiring_in_extra_show.any() or not my_move.all():
            raise InputError(NOT_A_DECISION)
        return games


def _short_slices(count: int) -> list[slice]:
    return [slice(start, min(start + _A_CALL, count)) for start in range(0, count, _A_CALL)]
