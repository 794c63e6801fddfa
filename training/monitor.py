"""The callback that scores, logs and saves a run between rollouts."""

import time
from collections.abc import Callable

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from ballyhoo.agents.factory import AgentFactory
from ballyhoo.agents.learned import learned
from ballyhoo.agents.policy import Policy
from ballyhoo.core.errors import InputError
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.evaluation.evaluate import conditions
from ballyhoo.evaluation.match import Match, versus
from ballyhoo.training import checkpoint
from ballyhoo.training.arena import GameArena
from ballyhoo.training.ppo import TurnPPO
from ballyhoo.training.run_folder import Metrics, Run

POINTS = 25
GAMES = 3000


class Monitor(BaseCallback):
    """Scores the policy against `opponent` at POINTS even steps, on games that training and `eval` never see."""

    model: TurnPPO

    def __init__(
        self,
        run: Run,
        arena: GameArena,
        opponent: AgentFactory,
        metrics: Metrics,
        signals: list[int],
        update: Callable[..., None],
    ) -> None:
        super().__init__()
        self.run, self.arena, self.metrics, self.stopped = run, arena, metrics, False
        self._opponent, self._signals, self._update = opponent, signals, update
        self._deals, _ = conditions(run.rules, [opponent], None)
        self._saved_at = time.monotonic()
        self._started_at = self._saved_at - (metrics[-1]["seconds"] if metrics else 0)

    def policy(self) -> Policy:
        """The policy as it stands."""
        layers = self.model.policy.export()
        if not all(np.isfinite(part).all() for layer in layers for part in layer):
            raise InputError("Training diverged: the weights are no longer finite. Lower train.learning_rate.")
        return Policy(self.run.rules, layers, self.run.command)

    def _on_rollout_start(self) -> None:
        self._measure_if_due()
        self.stopped = bool(self._signals)
        if self.stopped or time.monotonic() - self._saved_at >= self.run.recipe.checkpoint_seconds:
            self._save()

    def _on_step(self) -> bool:
        return not self.stopped

    def _on_training_end(self) -> None:
        # After a stop the games are partway through a rollout, which is no place to resume from.
        if self.model.num_timesteps == self.run.recipe.total_steps and not self.stopped:
            self._measure_if_due()
            self._save()

    def _measure_if_due(self) -> None:
        steps, total = self.model.num_timesteps, self.run.recipe.total_steps
        if not self.metrics or steps * POINTS // total > self.metrics[-1]["steps"] * POINTS // total:
            rules = self.run.rules
            lineup = versus(rules, learned("learner", self.policy(), rules), self._opponent)
            outcome = Match(rules, lineup, GAMES, derive_seed(self.run.seed, "monitor"), self._deals).play()
            scores = {"mean_money": outcome["money"].mean}
            if rules.players > 1:
                scores["score"] = outcome["score"].mean
            losses = {key.removeprefix("train/"): value for key, value in self.logger.name_to_value.items()}
            self.metrics.append({"steps": steps, "seconds": time.monotonic() - self._started_at, **scores, **losses})
            for name, value in scores.items():
                self.logger.record(f"eval/{name}", value)
            self.logger.dump(steps)
            self.run.write_metrics(self.metrics)
        row, money = self.metrics[-1], self.run.rules.money_name
        status = f"score {row['score']:.3f} against {self._opponent.name}" if "score" in row else ""
        self._update(completed=steps, status=status or f"{row['mean_money']:.2f} {money}")

    def _save(self) -> None:
        policy = self.policy()
        checkpoint.save(self.run.folder, self.model, self.arena, self.metrics)
        policy.save(self.run.policy_path)
        self._saved_at = time.monotonic()
