"""Train many runs on some workers, as a folder of seeds and the benchmark do."""

from collections.abc import Sequence

from ballyhoo.core import progress
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import make_folder
from ballyhoo.core.interruption import resumable, uninterrupted
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs import RunPlan, fetch
from ballyhoo.training.run.folder import Run

_FAILURES_SHOWN = 5


def train_all(plans: Sequence[RunPlan], workers: Workers, label: str, how_to_go_on: str) -> None:
    """Train those that are not finished. If one fails, the others go on, and then an error names it.

    Args:
        plans: Runs that may resume.
        workers: Where they train. They are entered here.
        label: For the progress bar.
        how_to_go_on: A sentence for whoever must start the work again.
    """
    for plan in plans:
        plan.check()
    runs, unfinished = [plan.run for plan in plans], [plan for plan in plans if not plan.is_done]
    failures: list[tuple[Run, Exception]] = []
    bar = progress.bar(label, sum(run.recipe.total_steps for run in runs))
    with resumable(f"Stopped. Finished runs and checkpoints are kept. {how_to_go_on}"), workers, bar as update:

        def show_progress() -> None:
            update(completed=sum(run.last_step() for run in runs))

        if unfinished:
            workers.check_can_send(unfinished[0].task(workers))
        _describe_all(runs)
        for number, files in workers.as_done((plan.task(workers) for plan in unfinished), show_progress):
            if isinstance(files, InputError | ChildProcessError):
                failures.append((unfinished[number].run, files))
            elif isinstance(files, Exception):
                raise files
            else:
                fetch(unfinished[number].run, files)
            show_progress()
    if failures:
        failures.sort(key=lambda failure: runs.index(failure[0]))
        lines = [f"{run.folder} (seed {run.seed}): {error}" for run, error in failures[:_FAILURES_SHOWN]]
        others = ""
        if len(failures) < len(runs):
            others = f" The others are finished, and are kept. An edited learner needs another --out. {how_to_go_on}"
        summary = f"{len(failures):,} of {len(runs):,} runs failed.{others}"
        raise InputError("\n".join([summary, *lines])) from failures[0][1]


def _describe_all(runs: Sequence[Run]) -> None:
    # The folders' names say which seeds were asked for, and any one run says how, so resuming needs no more than this.
    with uninterrupted():
        for run in runs:
            make_folder(run.folder)
        _describe(runs[0])
    for run in runs[1:]:
        _describe(run)


def _describe(run: Run) -> None:
    with run.held():
        run.describe()
