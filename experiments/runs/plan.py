"""One training run whose input has all been checked, and its execution, here or on a worker."""

import tempfile
import threading
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from ballyhoo.agents.learned.stored import stored_agent
from ballyhoo.agents.naming.builtin import baselines, builtin
from ballyhoo.agents.naming.factory import SAMPLE
from ballyhoo.agents.naming.names import draws_moves, sampling
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import write_atomically, write_json
from ballyhoo.core.user_code import Files, check_worker_has
from ballyhoo.evaluation.conditions import conditions, is_text_agent
from ballyhoo.evaluation.evaluate import evaluate
from ballyhoo.evaluation.regret import usual_sample
from ballyhoo.experiments.execution.processes import Call
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.curves import draw_curve, lacks_curve
from ballyhoo.experiments.runs.table import cost_json
from ballyhoo.experiments.runs.trained import Trained
from ballyhoo.training.learner import Learner
from ballyhoo.training.run.folder import EVALUATION, NOT_STORED, Run
from ballyhoo.training.run.schedule import Schedule
from ballyhoo.training.run.session import train_run

# torch's seed and thread count belong to the process, so a worker with several threads trains one run at a time.
_ONE_RUN = threading.Lock()


@dataclass(frozen=True)
class RunPlan:
    """A run and its learner.

    Attributes:
        sources: The user's files as they were when the run was planned, if it runs any code of the user's.
        may_solve: Whether to solve the game first, if its regret needs that.
    """

    run: Run
    learner: Learner
    sources: Files
    may_solve: bool = False

    def at(self, folder: Path, **changes: Any) -> "RunPlan":
        """This plan in another folder, with some changes to its spec, such as its `seed`."""
        return replace(self, run=replace(self.run, folder=folder, spec=replace(self.run.spec, **changes)))

    @property
    def is_done(self) -> bool:
        """Whether its folder is finished and whole."""
        return self.run.finished and not self._lacks_curve

    @property
    def is_trained(self) -> bool:
        """Whether its folder needs no more training, though it may need mending."""
        kept = self.run.kept()
        return self.run.finished or (kept is not None and kept.final and kept.steps == self.run.recipe.total_steps)

    def warn_if_it_starts_again(self) -> None:
        run = self.run
        if not self.learner.resumes and run.last_step() and not self.is_trained:
            warnings.warn(
                f"{run.folder} is unfinished, and the learner {run.spec.learner} has no checkpoints, so it starts "
                "again.",
                stacklevel=2,
            )

    def execute(self, resume: bool = False, shown_as: Path | None = None) -> Trained:
        """Train, and then play every baseline.

        Args:
            resume: Whether to go on with what the folder holds, which `reuse.check_same` has found to be this run.
            shown_as: The folder by which to name its agent, if that is not the one that it trains in.
        """
        run, kept = self.run, resume and self.is_trained
        name = run.origin.name or str(shown_as or run.folder)
        if resume and not self.learner.resumes and run.finished:
            return self._as_it_finished(name)
        sample = usual_sample(run.rules, run.seed, self.may_solve) if self.learner.shows_regret else None
        schedule = run.spec.schedule or Schedule.even(run.recipe.total_steps, sample)
        agent, steps = train_run(run, self.learner, schedule, self.sources, resume)
        if run.spec.schedule is None:
            draw_curve([run], run.folder)
        if agent.stored or run.origin.name:
            agent = replace(agent, name=name + (SAMPLE if draws_moves(agent) else ""))
        evaluation = None
        if run.recipe.eval_games:
            opponents = [builtin(baseline, run.rules) for baseline in baselines(run.rules)]
            rivals = [it for it in self.learner.opponents if not is_text_agent(it, run.rules)]
            opponents += [it for it in rivals if it.name not in baselines(run.rules)]
            # Each seed plays games of its own, so that an interval across seeds also takes in the luck of the dice.
            evaluation = evaluate(run.rules, agent, opponents, run.recipe.eval_games, run.seed)
            evaluation = evaluation.with_regret(schedule.sample.measure(agent) if schedule.sample else None)
        document = (evaluation.to_json() if evaluation else {"matches": []}) | cost_json([run])
        if deals := conditions(run.rules, self.learner.partners, None)[0]:
            document["training_deals"] = deals
        write_json(run.folder / EVALUATION, document if agent.stored else document | {NOT_STORED: True})
        return Trained(run, agent, evaluation, steps, kept)

    def call(self, workers: Workers) -> Call[Files]:
        """What one of the workers must run. Give its result to `fetch`."""
        if workers.scheduler:
            return partial(self._execute_remotely, _files_of(self.run.folder))
        return partial(self._execute_in_place, workers.jobs > 1)

    def fetch(self, files: Files) -> None:
        """Write what a worker returned, if anything, into the run's own folder."""
        if files:
            with self.run.held():
                _unpack(files, self.run.folder)

    @property
    def _lacks_curve(self) -> bool:
        """Whoever sets the points of a run's curve also draws it."""
        return self.run.spec.schedule is None and lacks_curve(self.run.folder)

    def _as_it_finished(self, name: str) -> Trained:
        """Only the learner had the very agent that was measured, so its figures are read and not made again."""
        run = self.run
        with run.held():
            run.describe()
        if self._lacks_curve:
            draw_curve([run], run.folder)
        agent = None
        if kept := run.kept():
            agent = stored_agent(name, kept.weights)
            agent = sampling(agent) if run.description().draws_moves else agent
        return Trained(run, agent, None, run.decisions(), kept=True)

    def _execute_in_place(self, is_in_a_worker: bool) -> Files:
        if is_in_a_worker:
            check_worker_has(self.sources)
        self.execute(resume=True)
        return {}

    def _execute_remotely(self, files: Files) -> Files:
        """On a worker: go on from these files in a scratch folder, and return all that it then holds."""
        check_worker_has(self.sources)
        with _ONE_RUN, tempfile.TemporaryDirectory(prefix="ballyhoo-") as scratch:
            _unpack(files, Path(scratch))
            self.at(Path(scratch)).execute(resume=True, shown_as=self.run.folder)
            return _files_of(Path(scratch))


def _files_of(folder: Path) -> Files:
    """A run folder's files by relative path, without its lock and drafts."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _unpack(files: Files, folder: Path) -> None:
    # The evaluation marks a run as finished, so it goes last.
    for name in sorted(files, key=lambda name: name == EVALUATION):
        if PurePath(name).anchor or ".." in PurePath(name).parts:
            raise InputError(f"A worker sent the file {brief(name)}, which is outside the run folder.")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])
