"""Train a run from its start or its last checkpoint, to its end or a signal."""

import time
import warnings

from threadpoolctl import threadpool_limits

from ballyhoo.agents.learned.stored import stored_agent
from ballyhoo.agents.naming.builtin import builtin, usual_opponent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.names import draws_moves, sampling
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError
from ballyhoo.core.interruption import Interrupted, deferred_signals
from ballyhoo.core.user_code import Files, users_files
from ballyhoo.core.versions import software, versions
from ballyhoo.training.learner import Learner, Setting, Trainer
from ballyhoo.training.run.checkpoint import Checkpoint, newest_checkpoint, set_damaged_aside
from ballyhoo.training.run.curve import Curve
from ballyhoo.training.run.description import stored_document
from ballyhoo.training.run.folder import EVALUATION, Run
from ballyhoo.training.run.metrics import write_metrics
from ballyhoo.training.run.origin import how_to_go_on
from ballyhoo.training.run.schedule import Schedule
from ballyhoo.training.run.sources import write_copies
from ballyhoo.training.run.state import State, state_of


def train_run(run: Run, learner: Learner, schedule: Schedule, sources: Files, resume: bool) -> tuple[AgentFactory, int]:
    """Train, and fill the run's folder. Whatever can be refused is refused before any file changes.

    Args:
        run: What to train, and where.
        learner: The learner of its spec.
        schedule: The points of its curve.
        sources: The user's files, to be copied.
        resume: Whether to go on with what the folder holds, which the caller has found to be this run.

    Returns:
        What was learned, and the decisions that were made for it.

    Raises:
        Interrupted: After a signal, once the run is saved.
    """
    go_on = how_to_go_on(run.spec, run.folder)
    if not resume and not Run.exists(run.folder):
        run.check_unused()
    with (
        deferred_signals() as signals,
        threadpool_limits(run.recipe.threads, "blas"),
        learner.start(Setting(run.seed, run.folder, run.command)) as trainer,
        run.held(),
    ):
        if not resume:
            run.check_unused()
            run.clear()
        session = _Session(run, learner, trainer, schedule, sources)
        try:
            learned = session.train(signals)
        except OSError as error:
            safe = " The last checkpoint is safe." if learner.resumes else ""
            raise OSError(error.errno, f"{error.strerror}.{safe} {go_on}", error.filename) from None
    if signals:
        raise Interrupted(f"Stopped, and saved in {run.folder}. {go_on}", signals[0])
    return learned


class _Session:
    """One process's work on a run, whose folder it holds. Building it changes no file."""

    def __init__(self, run: Run, learner: Learner, trainer: Trainer, schedule: Schedule, sources: Files) -> None:
        self._run, self._learner, self._trainer, self._total = run, learner, trainer, run.recipe.total_steps
        self._sources, self._kept = sources, run.kept()
        self._kept_agent = self._kept and stored_agent("learner", learner.agent_of(self._kept.weights))
        run.check_not_passed()
        checkpoint = newest_checkpoint(run.folder)
        if checkpoint and (learner.resumes or self._state is State.TRAINED):
            self._restore(checkpoint)
        metrics = checkpoint.metrics if checkpoint and trainer.steps == checkpoint.steps else []
        opponent = learner.scored_against or builtin(usual_opponent(run.rules), run.rules)
        self._curve, self._saved_at = Curve(run, schedule, opponent, metrics), time.monotonic()

    @property
    def _state(self) -> State:
        return state_of(self._kept, self._trainer.steps, self._total)

    def _restore(self, checkpoint: Checkpoint) -> None:
        try:
            self._trainer.restore(checkpoint.state, checkpoint.steps)
        except (RuntimeError, ValueError, KeyError, IndexError):
            raise InputError(
                f"The checkpoint in {self._run.folder} does not fit the rules, recipe and network of the run. "
                "Was one of them changed?"
            ) from None

    def train(self, signals: list[int]) -> tuple[AgentFactory, int]:
        """Train until the end, a callback's stop, or one of the `signals`."""
        run, trainer = self._run, self._trainer
        run.describe()
        set_damaged_aside(run.folder)
        self._learner.keep_inputs(run.folder)
        played = 0
        if self._state is State.TRAINED:
            self._write_metrics()
        else:
            self._warn_of_what_is_lost()
            write_copies(run.folder, self._sources)
            with progress.bar(f"Training {run.rules.title}", self._total) as update, self._curve.clock.listening():

                def between_rollouts() -> bool:
                    self._measure()
                    update(completed=trainer.steps, status=self._curve.status)
                    if self._learner.resumes and time.monotonic() - self._saved_at >= run.recipe.checkpoint_seconds:
                        self._save()
                    return not signals

                played = trainer.learn(between_rollouts)
                self._measure()
                self._save()
        if self._state is State.TRAINING:
            return trainer.agent(), played
        assert self._kept
        assert self._kept_agent
        agent = sampling(self._kept_agent) if run.description().draws_moves else self._kept_agent
        return agent, run.decisions() or self._kept.steps

    def _measure(self) -> None:
        if self._curve.measure_if_due(self._trainer):
            self._write_metrics()

    def _save(self) -> None:
        run, steps, agent = self._run, self._trainer.steps, self._trainer.agent()
        if self._state is State.TRAINING:
            run.describe(draws_moves(agent))
        if self._sources:
            # The user's code may have imported more files as it ran.
            later = {name: text for name, text in users_files().items() if name not in self._sources}
            write_copies(run.folder, later)
            self._sources = self._sources | later
        state, metrics = self._trainer.state(), self._curve.metrics
        Checkpoint(steps, metrics, run.spec.facts(), stored_document(run.folder), state).save(run.folder)
        if self._state is State.TRAINING:
            # The evaluation is that of the weights which are about to be replaced.
            (run.folder / EVALUATION).unlink(missing_ok=True)
            if agent.stored:
                agent.stored.save(run.policy_path, steps, finished=steps == self._total)
        self._write_metrics()
        self._saved_at = time.monotonic()

    def _write_metrics(self) -> None:
        """Write the curve's rows, unless `metrics.csv` may have later ones, as while lost steps are trained again."""
        if self._kept is None or self._trainer.steps >= self._kept.steps:
            write_metrics(self._run.folder, [row for row in self._curve.metrics if row["steps"] <= self._total])

    def _warn_of_what_is_lost(self) -> None:
        run, steps, doubts = self._run, self._trainer.steps, []
        if self._learner.resumes and self._kept and steps < self._kept.steps:
            doubts.append(
                f"{run.folder} has no checkpoint after step {steps:,}, so training goes over its steps again from "
                f"there. Its policy, from step {self._kept.steps:,}, is kept until it is passed."
            )
        if steps == 0 and self._kept is None and run.policy_path.exists():
            doubts.append(f"{run.policy_path} is damaged and there is no checkpoint, so training starts again.")
        if 0 < steps < self._total:
            now = versions()
            if changed := {name: was for name, was in run.description().versions.items() if now.get(name, was) != was}:
                doubts.append(
                    f"{run.folder} began with {software(changed)}, so its result may not be that of an unbroken run."
                )
            doubts += self._learner.doubts_on_resuming()
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
