"""One training run, whose input has all been checked: its execution, here or on a worker, and its result."""

import tempfile
import threading
import warnings
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.learned.stored import stored_agent
from ballyhoo.agents.naming.builtin import baselines, builtin
from ballyhoo.agents.naming.factory import SAMPLE, AgentFactory
from ballyhoo.agents.naming.names import draws_moves
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import write_atomically, write_json
from ballyhoo.evaluation.evaluate import evaluate
from ballyhoo.evaluation.regret import usual_sample
from ballyhoo.evaluation.results import Evaluation
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.seeds import figures_table
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.experiments.curves import draw_curve, lacks_curve
from ballyhoo.experiments.execution.processes import Task
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.solvers.expert import ValueNetworks
from ballyhoo.training.learner import Learner
from ballyhoo.training.run.checkpoint import newest_checkpoint
from ballyhoo.training.run.curve import Schedule
from ballyhoo.training.run.folder import EVALUATION, NOT_STORED, Run
from ballyhoo.training.run.session import run_identity, train_run

Files = dict[str, bytes]
# torch's seed and thread count belong to the process, so a worker with several threads trains one run at a time.
_ONE_RUN = threading.Lock()


@dataclass(frozen=True, repr=False)
class Trained(Shown):
    """A run that has trained.

    Attributes:
        run: Its `folder`, `rules`, `recipe` and `seed`.
        agent: What it learned, to enter in any match. None if that was not stored, and the run had finished before.
        evaluation: Its results against the baselines, if it played them now.
        steps: How far it got, which is short of the recipe's if a callback stopped it.
    """

    run: Run
    agent: AgentFactory | None
    evaluation: Evaluation | None
    steps: int

    @property
    def policy(self) -> Policy | ValueNetworks | None:
        """Its policy or expert; or None if its learner's agent is not one that can be stored."""
        return self.agent.stored if self.agent else None

    def table(self) -> Table:
        """The figures.

        Returns:
            Its results against the baselines, if it played them.
        """
        return self.evaluation.table() if self.evaluation else figures_table(self.run.final_figures(), "mean [95%]")

    def blocks(self) -> list[str | Table]:
        """All of it for a reader.

        Returns:
            Paragraphs and tables, in order.
        """
        head = f"Trained for {self.steps:,} steps. The run is in {self.run.labelled(self.run.folder)}."
        if self.policy is None:
            head += " Its agent is not a `ballyhoo.Policy`, so it is not stored."
        if self.evaluation:
            return [head, *self.evaluation.blocks(by_seat=False)]
        return [head, self.table()] if self.table().rows else [head]

    def to_json(self) -> dict[str, Any]:
        """As `train --json` prints it.

        Returns:
            Plain values.
        """
        facts = {"folder": str(self.run.folder), "train_seed": self.run.seed, "steps": self.steps}
        facts |= {"teacher": self.run.teacher} if self.run.teacher else {}
        return facts | (self.evaluation.to_json() if self.evaluation else self.run.read_evaluation())


@dataclass(frozen=True)
class RunPlan:
    """A run and its learner.

    Attributes:
        may_solve: Whether to solve the game first, if its regret needs that.
        schedule: The points of its curve, if they are not the usual ones. Whoever sets them also draws the curve.
    """

    run: Run
    learner: Learner
    resume: bool
    device: str = "cpu"
    may_solve: bool = False
    schedule: Schedule | None = None

    @property
    def is_done(self) -> bool:
        """Whether its folder is finished and whole."""
        return self.run.finished and (self.schedule is not None or not lacks_curve(self.run.folder))

    def check(self) -> None:
        """Refuse a folder that was trained with other code or opponents, and say if its work is to be done again."""
        run = self.run
        if not self.resume:
            return
        if checkpoint := newest_checkpoint(run.folder):
            checkpoint.check_identity(run_identity(run, self.learner), run.folder)
        if not self.learner.resumes and run.last_step() and not (run.finished or self._is_trained):
            warnings.warn(
                f"{run.folder} is unfinished, and the learner {run.learner} has no checkpoints, so it starts again.",
                stacklevel=2,
            )

    @property
    def _is_trained(self) -> bool:
        kept = self.run.kept()
        return kept is not None and kept.steps == self.run.recipe.total_steps

    def execute(self, callbacks: Any = (), name: str | None = None) -> Trained:
        """Train, and then play every baseline under `name`, which is by default the folder's."""
        run = self.run
        if callbacks and not self.learner.takes_callbacks:
            raise InputError(f"Callbacks are for PPO. The learner {run.learner} does not run on Stable-Baselines3.")
        if self.resume and not self.learner.resumes and run.finished:
            return self._as_it_finished()
        sample = usual_sample(run.rules, run.seed, self.may_solve) if self.learner.shows_regret else None
        schedule = self.schedule or Schedule.even(run.recipe.total_steps, sample)
        agent, steps = train_run(run, self.learner, schedule, self.resume, self.device, callbacks)
        if self.schedule is None:
            draw_curve([run], run.folder)
        if agent.stored:
            agent = replace(agent, name=(name or str(run.folder)) + (SAMPLE if draws_moves(agent) else ""))
        evaluation = None
        if run.recipe.eval_games:
            opponents = [builtin(baseline, run.rules) for baseline in baselines(run.rules)]
            opponents += [it for it in self.learner.opponents if it.name not in baselines(run.rules)]
            # Each seed plays games of its own, so that an interval across seeds also takes in the luck of the dice.
            evaluation = evaluate(run.rules, agent, opponents, run.recipe.eval_games, run.seed)
            evaluation = evaluation.with_regret(schedule.sample.measure(agent) if schedule.sample else None)
        document = evaluation.to_json() if evaluation else {"matches": []}
        write_json(run.folder / EVALUATION, document if agent.stored else document | {NOT_STORED: True})
        return Trained(run, agent, evaluation, steps)

    def _as_it_finished(self) -> Trained:
        """Only the learner had the very agent that was measured, so its figures are read and not made again."""
        run = self.run
        with run.held():
            run.describe()
        if lacks_curve(run.folder):
            draw_curve([run], run.folder)
        kept = run.kept()
        agent = stored_agent(str(run.folder), kept.weights) if kept else None
        return Trained(run, agent, None, run.recipe.total_steps)

    def task(self, workers: Workers) -> Task[Files]:
        """What one of the workers must run. Give its result to `fetch`."""
        if workers.scheduler:
            return partial(_execute_remotely, self, files_of(self.run.folder))
        return self._in_place

    def _in_place(self) -> Files:
        self.execute()
        return {}


def files_of(folder: Path) -> Files:
    """A run folder's files by relative path, without its lock and drafts."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _execute_remotely(plan: RunPlan, files: Files) -> Files:
    """On a worker: go on from these files in a scratch folder, and return all that it then holds."""
    with _ONE_RUN, tempfile.TemporaryDirectory(prefix="ballyhoo-") as scratch:
        _unpack(files, Path(scratch))
        replace(plan, run=replace(plan.run, folder=Path(scratch))).execute(name=str(plan.run.folder))
        return files_of(Path(scratch))


def fetch(run: Run, files: Files) -> None:
    """Write what a worker returned, if anything, into the run's own folder."""
    if files:
        with run.held():
            _unpack(files, run.folder)


def _unpack(files: Files, folder: Path) -> None:
    # The evaluation marks a run as finished, so it goes last.
    for name in sorted(files, key=lambda name: name == EVALUATION):
        if PurePath(name).anchor or ".." in PurePath(name).parts:
            raise InputError(f"A worker sent the file {brief(name)}, which is outside the run folder.")
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, files[name])
