"""Run a search: draw its settings, have the store train them, and give the best few a second seed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ballyhoo.configs.config_file import Source, flag_words, option_words
from ballyhoo.core.errors import InputError, fold, whole_number
from ballyhoo.core.files import File, user_path, write_atomically, write_json
from ballyhoo.core.interruption import resumable
from ballyhoo.core.options import plain_value, settings_text
from ballyhoo.core.user_code import all_arguments
from ballyhoo.core.wording import command_line, counted
from ballyhoo.experiments.benchmark.from_runs import results_of
from ballyhoo.experiments.benchmark.planning import (
    chosen_budget,
    chosen_tasks,
    code_keys,
    default_folder,
    own_settings,
    task_plans,
)
from ballyhoo.experiments.benchmark.results import Results
from ballyhoo.experiments.benchmark.running import REPORT
from ballyhoo.experiments.benchmark.search import Search, Trial
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.store import Layout, Store, open_store
from ballyhoo.experiments.runs.table import Seeds
from ballyhoo.experiments.tuning.space import Space, checked_space, draws, space_from_json, spanning, with_real_ranges
from ballyhoo.experiments.tuning.summary import TUNING_FILE, Tuning
from ballyhoo.training.catalog import named_learner, train_table
from ballyhoo.training.function.learner import FunctionLearner

# Far from the benchmark's own seeds, and from any that are added to them.
SEEDS = (10_000, 10_001)
FINALISTS = 3
MOST_TRIALS = 1000
LAYOUT = Layout("search", "trials/*/*/seed-*", (TUNING_FILE, "trials.csv", REPORT, "charts"), lambda folder: False)


@dataclass
class _Candidate:
    """A setting, and how far it has come.

    Attributes:
        plans: For each task, a run for each of `SEEDS`.
        seeds: How many of those seeds it has been given.
    """

    settings: dict[str, Any]
    plans: dict[str, list[RunPlan]]
    seeds: int = 0
    error: str = ""

    @property
    def asked_for(self) -> list[RunPlan]:
        return [plan for plans in self.plans.values() for plan in plans[: self.seeds]]

    def results(self, seeds: slice) -> Results:
        return results_of("", [Seeds(task, [it.run for it in plans[seeds]]) for task, plans in self.plans.items()])

    def trial(self) -> Trial:
        if self.error:
            return Trial(self.settings, error=self.error)
        by_seed = [self.results(slice(place, place + 1)).relative_regret.mean for place in range(self.seeds)]
        decisions = max(plan.run.decisions() for plan in self.asked_for)
        return Trial(self.settings, self.results(slice(self.seeds)).relative_regret.mean, by_seed, decisions)


def run_tuning(
    sources: Sequence[Source],
    given_space: Any,
    out: File | None,
    trials: int,
    task_names: Sequence[str] | str | None,
    steps: int | str | None,
    resume: bool,
    workers: Workers,
) -> Tuning:
    """Train whichever runs the folder lacks, and write its results. `sources` hold the learner and fixed settings."""
    count, tasks = whole_number("trials", trials, 1, MOST_TRIALS), chosen_tasks(task_names)
    budget, fixed = chosen_budget(steps), own_settings(sources)
    folder = default_folder("tune", named_learner(sources)) if out is None else user_path(out)

    def candidate(number: int, settings: dict[str, Any]) -> _Candidate:
        own, place = [*sources, Source("--space", train=settings)], folder / "trials" / str(number)
        own_settings(own)
        return _Candidate(settings, {it: task_plans(it, own, place, SEEDS, budget, is_trial=True) for it in tasks})

    space = checked_space(given_space)
    _check_keys(space, sources)
    model = candidate(1, draws(space, 1)[0]).plans[tasks[0]][0]
    space, spec = with_real_ranges(space, _defaults(model)), model.run.spec
    earlier = _earlier_search(folder, space)
    drawn = draws(space, count, [trial.settings for trial in earlier.trials] if earlier else [])
    candidates = [candidate(number, settings) for number, settings in enumerate(drawn, 1)]
    command = _command(spec.learner, space, len(drawn), tasks, budget, fixed)
    if earlier:
        space, command = _added_to(earlier, space, drawn, command)

    again = "with --resume" if spec.unknown and not resume else "again"
    stopped = f"Stopped. Finished runs and checkpoints are kept. Run the same command {again} to go on in {folder}."
    with resumable(stopped), workers, open_store(folder, LAYOUT) as store:
        _check_one_search(store, candidates)
        kept = _train(store, candidates, 1, resume, workers, f"Tuning {spec.learner}")
        # A finalist that fails gives its place to the next best.
        while waiting := [it for it in _finalists(candidates) if it.seeds < len(SEEDS)]:
            # The first round has vouched for any unknown code, or set its older runs aside.
            kept |= _train(Store(folder, LAYOUT), waiting, len(SEEDS), True, workers, "A second seed for the best")
        if all(it.error for it in candidates):
            first = candidates[0]
            raise InputError(f"Every trial failed. The first had {settings_text(first.settings)}. {first.error}")

        settings = {key: plain_value(value) for key, value in fixed.items() if fold(key) not in code_keys(sources)}
        ranges, tried = {key: it.to_json() for key, it in space.items()}, [it.trial() for it in candidates]
        search = Search(spec.learner, spec.input_names, settings, ranges, tasks, budget, SEEDS, tried)
        made_with = _finalists(candidates)[0].results(slice(1)).made_with
        runs = sum(len(it.asked_for) for it in candidates)
        found = Tuning(search, folder, {**made_with, "command": command}, runs, len(kept))
        _write(found)
    return found


def _check_keys(space: Space, sources: Sequence[Source]) -> None:
    for key in space:
        if fold(key) in code_keys(sources):
            raise InputError(f"A search is of one {fold(key)}. Tune each in a folder of its own.")
        if any(source.sets(fold(key)) for source in sources):
            raise InputError(f"{key} is both searched and set. Leave it out of --space, or of --set.")


def _defaults(plan: RunPlan) -> dict[str, Any]:
    """A value for each of the learner's settings, of the type that the learner itself gives it."""
    learner = plan.learner
    return all_arguments(learner.function) if isinstance(learner, FunctionLearner) else train_table(plan.run.recipe)


def _earlier_search(folder: Path, space: Space) -> Tuning | None:
    """The finished search in the folder, if it was of these keys."""
    with suppress(InputError):
        earlier = Tuning.load(folder / TUNING_FILE)
        return earlier if earlier.search.space.keys() == space.keys() else None
    return None


def _added_to(earlier: Tuning, space: Space, drawn: Sequence[dict[str, Any]], command: str) -> tuple[Space, str]:
    """The space and the command on record, for a search whose first trials are those of an earlier one."""
    own = draws(space, len(drawn))
    if drawn == own:
        return space, command
    was, first_command = space_from_json(earlier.search.space), earlier.made_with["command"]
    if len(drawn) > len(earlier.trials):
        return spanning(was, space), f"{first_command} && {command}"
    if drawn[-1] not in own:
        raise InputError(
            f"{earlier.folder} holds {counted(len(earlier.trials), 'trial')} of another space. To add some from this "
            "one, ask for more --trials. Or choose another --out."
        )
    return was, first_command


def _check_one_search(store: Store, candidates: Sequence[_Candidate]) -> None:
    """A folder holds one search, which may only grow, so that its record leaves out nothing that was tried there."""
    planned = {plan.run.folder: plan.run.spec for it in candidates for plans in it.plans.values() for plan in plans}
    if not store.runs and (store.folder / TUNING_FILE).exists():
        raise InputError(f"{store.folder} has results, but no longer their runs. Choose another --out.")
    if any(run.folder in planned and run.spec.settings() != planned[run.folder].settings() for run in store.runs):
        raise InputError(
            f"{store.folder} holds a search of another learner, space, budget or settings. Choose another --out."
        )
    if any(run.folder not in planned for run in store.runs):
        raise InputError(
            f"{store.folder} has trials or tasks that this search would leave out. Ask for at least as many as "
            "before, or choose another --out."
        )


def _train(
    store: Store, candidates: Sequence[_Candidate], seeds: int, resume: bool, workers: Workers, label: str
) -> set[Path]:
    """Give each candidate that many seeds, and note any failure. Returns the runs that had finished before."""
    owners: dict[Path, tuple[RunPlan, _Candidate]] = {}
    for it in candidates:
        new_plans = [plan for plans in it.plans.values() for plan in plans[it.seeds : seeds]]
        owners |= {plan.run.folder: (plan, it) for plan in new_plans}
        it.seeds = seeds
    store.take([plan for plan, _ in owners.values()], resume)
    errors = {plan.run.folder: error for plan, error in store.train(workers, label)}
    # In the order of the plans, so that a trial names the same failure on any workers.
    for folder, (plan, it) in owners.items():
        if isinstance(error := errors[folder], InputError | ChildProcessError):
            it.error = it.error or f"On {folder.parent.name}, with seed {plan.run.seed}: {error}"
        elif error:
            raise error
    return store.kept


def _finalists(candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """The best few with the first seed."""
    working = [it for it in candidates if not it.error]
    return sorted(working, key=lambda it: it.results(slice(1)).relative_regret.mean)[:FINALISTS]


def _command(learner: str, space: Space, trials: int, tasks: Sequence[str], steps: int, fixed: dict[str, Any]) -> str:
    words = [word for key, values in space.items() for word in ("--space", f"{key}={values.text()}")]
    words += option_words(trials=trials, tasks=",".join(tasks), steps=steps)
    return command_line(["ballyhoo", "tune", learner, *words, *flag_words([Source("", train=fixed)])])


def _write(found: Tuning) -> None:
    write_json(found.folder / TUNING_FILE, found.to_json())
    write_atomically(found.folder / "trials.csv", found.table().csv())
    if find_spec("matplotlib") and find_spec("jinja2"):
        found.page().write(found.folder / REPORT, found.folder / "charts")
