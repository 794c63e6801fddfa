"""Scores, logs and saves a run between rollouts."""

import time
from numbers import Real
from typing import Any

from stable_baselines3.common.logger import Logger

from ballyhoo.agents.builtin import stored_agent
from ballyhoo.agents.factory import AgentFactory
from ballyhoo.agents.policy import Policy
from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.evaluation.conditions import conditions
from ballyhoo.evaluation.match import Match, versus
from ballyhoo.evaluation.regret import regret_if_ready
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.training import checkpoint
from ballyhoo.training.run_folder import EVALUATION, Metrics, Run

POINTS = 25
GAMES = 3000
# An expert is slower to play.
EXPERT_GAMES = 1200
# A point prices one game for each so many steps of the run, which keeps it to a few hundredths of the time.
STEPS_A_PRICED_GAME = 300_000


class Monitor:
    """Scores the learner against `opponent` at POINTS even steps, on games that training and `eval` never see.

    Args:
        kept_until: The steps of the policy in the folder, which no earlier one may replace. A finished one gives way
            only to another.
    """

    def __init__(
        self, run: Run, learner: checkpoint.Learner, opponent: AgentFactory, metrics: Metrics, kept_until: int
    ) -> None:
        self.run, self.learner, self.metrics = run, learner, metrics
        self._opponent, self._kept_until = opponent, kept_until
        self._deals, _ = conditions(run.rules, [opponent], None)
        self._saved_at = time.monotonic()
        self._started_at = self._saved_at - (metrics[-1]["seconds"] if metrics else 0)

    @property
    def status(self) -> str:
        """The latest result, for a progress bar."""
        if "score" in (row := self.metrics[-1]):
            return f"score {row['score']:.3f} against {self._opponent.name}"
        return f"{row['mean_money']:.2f} {self.run.rules.money_name}"

    def trained(self) -> Policy | ValueNetworks:
        """What has been learned so far."""
        if not all(parameter.isfinite().all() for parameter in self.learner.module.parameters()):
            raise InputError("Training diverged: the weights are no longer finite. Lower train.learning_rate.")
        return self.learner.trained(self.run.command)

    def measure_if_due(self, logger: Logger) -> None:
        steps, total, rules = self.learner.steps, self.run.recipe.total_steps, self.run.rules
        if self.metrics and steps * POINTS // total <= self.metrics[-1]["steps"] * POINTS // total:
            return
        learner, seed = stored_agent("learner", self.trained()), derive_seed(self.run.seed, "monitor")
        games = EXPERT_GAMES if self.run.fits_expert else GAMES
        outcome = Match(rules, versus(rules, learner, self._opponent), games, seed, self._deals).play()
        scores = {"mean_money": outcome["money"].mean} | ({"score": outcome["score"].mean} if rules.players > 1 else {})
        priced = rules.players * min(total // (STEPS_A_PRICED_GAME * rules.players) + 1, GAMES // rules.players)
        if not self.run.fits_expert and (regret := regret_if_ready(rules, learner, priced, seed)):
            scores["regret"] = regret.per_game.mean
        row = {"steps": steps, "seconds": time.monotonic() - self._started_at, **scores}
        self.metrics.append(row | {key: value for key, value in _numbers(logger).items() if key not in row})
        for name, value in scores.items():
            logger.record(f"eval/{name}", value)
        logger.dump(steps)
        if steps >= self._kept_until:
            self.run.write_metrics(self.metrics)

    def save(self, identity: dict[str, Any], if_due: bool = False) -> None:
        if if_due and time.monotonic() - self._saved_at < self.run.recipe.checkpoint_seconds:
            return
        trained = self.trained()
        checkpoint.save(self.run.folder, self.learner, self.metrics, identity)
        if (steps := self.learner.steps) >= self._kept_until:
            if steps == self.run.recipe.total_steps or not 0 < self._kept_until == self.run.finished_at:
                if steps > self._kept_until:
                    (self.run.folder / EVALUATION).unlink(missing_ok=True)
                trained.save(self.run.policy_path, steps)
            self.run.write_metrics(self.metrics)
        self._saved_at = time.monotonic()


def _numbers(logger: Logger) -> dict[str, float]:
    """What was logged for a CSV file. A callback can log anything, and the rest goes only to TensorBoard."""
    logged: dict[str, Any] = logger.name_to_value
    values = {
        key: value.item() if getattr(value, "shape", None) in ((), (1,)) else value for key, value in logged.items()
    }
    wanted = (
        key for key, value in values.items() if isinstance(value, Real) and "csv" not in logger.name_to_excluded[key]
    )
    return {key.removeprefix("train/"): float(values[key]) for key in wanted}
