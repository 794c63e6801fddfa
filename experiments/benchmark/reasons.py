"""Why one learner has less regret than another, from the agents that their runs stored."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.core import progress
from ballyhoo.core.errors import InputError
from ballyhoo.evaluation.contrast import Side, contrast
from ballyhoo.evaluation.regret import EXPERTS_ERROR, usual_sample
from ballyhoo.evaluation.reports.page import Section
from ballyhoo.evaluation.reports.situations import situation_section
from ballyhoo.evaluation.stats.differences import mean_of
from ballyhoo.evaluation.stats.tables import Cell, Table
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.from_runs import agent_of
from ballyhoo.experiments.benchmark.results import Results, TaskResults
from ballyhoo.experiments.runs.table import runs_in
from ballyhoo.solvers.yardsticks import Yardsticks
from ballyhoo.training.run.folder import Run

_HEADING, _SITUATIONS = "Where they differ", 4
_NOTHING_LOST = Estimate(0.0, 0.0, 0.0)


class _Stored(NamedTuple):
    """A learner's results and, by the task's name, each seed's run with its agent."""

    results: Results
    seeds: Mapping[str, Sequence[tuple[Run, AgentFactory]]]


def reason_sections(ranked: Sequence[Results], folders: Mapping[str, Path]) -> list[Section]:
    """For the first two that have stored agents: their regret by kind of decision, and the leading situations."""
    found = (_stored(it, folders[it.learner]) for it in ranked if it.learner in folders)
    stored = [it for it in found if it]
    if len(stored) < 2:
        text = (
            "This takes the folders of two learners whose runs stored a policy of the stock kind. A reference "
            "learner's published results have no agents, but `ballyhoo benchmark NAME` makes them."
        )
        return [Section(_HEADING, text)]
    first, second, *_ = stored
    return [_split(first, second), _situations(first, second)]


def _stored(results: Results, folder: Path) -> _Stored | None:
    """Its agents, if the folder still has one for every run, and they can play with no code of the user's."""
    try:
        runs = {(run.rules, run.seed): run for run in runs_in([folder])}
        by_task = {name: [runs[task.rules, seed] for seed in task.curves] for name, task in results.tasks.items()}
        return _Stored(results, {name: [(run, agent_of(run)) for run in own] for name, own in by_task.items()})
    except (InputError, KeyError):
        return None


def _split(first: _Stored, second: _Stored) -> Section:
    rows: list[list[Cell]] = []
    with progress.bar("Playing the stored agents", len(first.seeds)) as update:
        for name, task in first.results.tasks.items():
            sides = [[_by_kind(task, run, agent) for run, agent in side.seeds[name]] for side in (first, second)]
            for kind in dict.fromkeys(kind for side in sides for seed in side for kind in seed):
                own, other = (mean_of([seed.get(kind, _NOTHING_LOST) for seed in side]) for side in sides)
                rows.append([f"{name} ({task.unit})", kind, own.estimate(), other.estimate(), (own - other).estimate()])
            update(advance=1)
    text = (
        f"A is {first.results.learner}, and B is {second.results.learner}. Each task's regret is split by the kind of "
        "decision, with 95% intervals across seeds. Each stands alone, so take them as leads, and not as verdicts."
    )
    return Section(_HEADING, text, table=Table(["task", "decision", "A", "B", "A - B"], rows, left=2, digits=4))


def _by_kind(task: TaskResults, run: Run, agent: AgentFactory) -> dict[str, Estimate]:
    """Parts that add up to the task's measure. A benchmark's run is played on the games that measured it."""
    schedule = run.spec.schedule
    sample = schedule.sample if schedule else usual_sample(run.rules, run.seed, may_solve=True)
    assert sample
    parts = sample.measure(agent).by_kind
    if task.sums_fitted_gaps:
        del parts[EXPERTS_ERROR]
    return parts


def _situations(first: _Stored, second: _Stored) -> Section:
    """On the task where the ratio of their regrets is furthest from 1."""

    def gap(name: str) -> float:
        own, other = (it.results.tasks[name].log_relative_regret(it.results.steps).value for it in (first, second))
        return abs(own - other)

    widest = max(first.seeds, key=gap)
    sides = [Side(it.results.learner, [agent for _, agent in it.seeds[widest]]) for it in (first, second)]
    yardsticks = Yardsticks(first.results.tasks[widest].rules)
    found = contrast(yardsticks, yardsticks.find(), sides, games=None, seed=0)
    sentences = ["Their regrets are furthest apart on this task."] if len(first.seeds) > 1 else []
    sentences += found.notes if found.situations else ["No situation stands out from chance."]
    return situation_section(f"The leading situations in {widest}", found.situations[:_SITUATIONS], " ".join(sentences))
