"""One learner's results, from the table of its runs: those of a benchmark, or of any other folder."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ballyhoo.agents.naming.builtin import baselines, builtin, usual_opponent
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.names import agent_factory, sampling
from ballyhoo.core.errors import InputError
from ballyhoo.core.options import settings_text
from ballyhoo.core.versions import software
from ballyhoo.core.wording import listed
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.engine.meter import Help
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.regret import RegretSample, usual_sample
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.protocol import LEVEL, PROTOCOL, WEAK, measure_condition
from ballyhoo.experiments.benchmark.results import Point, Results, TaskResults
from ballyhoo.experiments.runs.table import Seeds, by_settings, cost_json, help_in, taught
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.metrics import Metrics, decisions_in, with_gaps_named
from ballyhoo.training.run.origin import how_to_go_on
from ballyhoo.training.run.schedule import Schedule

_SETS_NAMED = 3


def results_of(label: str, sets: Sequence[Seeds], version: int | None = None, command: str = "") -> Results:
    """Finished runs with one budget. Each set of seeds is a task."""
    runs = [run for seeds in sets for run in seeds.runs]
    tasks = {_task_name(seeds.runs[0].rules, len(sets) == 1): _task_results(seeds.runs) for seeds in sets}
    made_with = {
        "software": " and ".join(dict.fromkeys(software(run.description().versions) for run in runs)),
        "command": command or " && ".join(command for seeds in sets for command in seeds.commands),
    }
    arguments = {role: known.arguments for role, known in runs[0].spec.inputs.items() if known.arguments}
    helped = help_in(runs)
    if any(run.spec.kind.edits_games(run.recipe) for run in runs):
        helped.append(Help.EDITED_GAMES)
    draws_moves, deeds = cost_json(runs)["draws_moves"], [kind.value for kind in helped]
    return Results(label, runs[0].recipe.steps, version, tasks, made_with, draws_moves, arguments, outside_help=deeds)


def results_in(folder: Path, runs: Sequence[Run]) -> Results:
    """The runs of any folder, if they are one learner's: one setting for each set of rules, and one budget."""
    for run in runs:
        if not run.finished:
            raise InputError(f"{run.folder} is not finished. {how_to_go_on(run.spec, run.folder)}")
    sets = by_settings(runs)
    learners = {(run.origin.name, run.spec.input_names.get("learner"), run.spec.kind, run.recipe.steps) for run in runs}
    if len(learners) > 1 or len({run.rules for run in runs}) < len(sets):
        labels = [seeds.label for seeds in sets[:_SETS_NAMED]] + (["more"] if len(sets) > _SETS_NAMED else [])
        raise InputError(
            f"{folder} has runs with different settings ({listed(labels)}), so they are not one result. Give each "
            f"setting a folder of its own, or see them side by side: ballyhoo report {folder}"
        )
    return results_of(taught(runs[0].origin.name or folder, runs[0]), sets)


def _task_name(rules: Rules, is_alone: bool) -> str:
    if names := [name for name, task in PROTOCOL.tasks.items() if task.rules == rules]:
        return names[0]
    return game_id(rules) if is_alone else " ".join([game_id(rules), settings_text(rules.changed())]).strip()


def _task_results(runs: Sequence[Run]) -> TaskResults:
    rules, recipe, schedule = runs[0].rules, runs[0].recipe, runs[0].spec.schedule
    sample = schedule.sample if schedule else usual_sample(rules, 0, may_solve=True)
    if sample is None:
        raise InputError(
            f"Nothing can value the moves of {rules.summary()}, so {runs[0].folder} has no regret to compare. "
            "`ballyhoo tournament` compares agents without one."
        )
    if sample.takes_out_luck and any(map(_has_only_gaps, runs)):
        sample = replace(sample, measured="gaps")
    yardstick = sample.yardstick.identity
    conditions = rules.to_dict(changed_only=True) | {"yardstick": yardstick}
    conditions |= measure_condition(yardstick, sample.measured)
    if schedule:
        marks = list(schedule.regret_marks)
        conditions |= {"games": sample.games, "deals": sample.deals}
    else:
        usual = Schedule.even(recipe.total_steps, sample).regret_marks[:-1]
        marks = sorted({mark for mark in usual if mark < recipe.steps} | {recipe.steps})
    return TaskResults(conditions, _baseline_regrets(sample), {run.seed: _curve(run, marks, sample) for run in runs})


def _has_only_gaps(run: Run) -> bool:
    """Whether its last figure is a fitted expert's sum of gaps, and it has no stored agent to measure again."""
    rows = with_gaps_named(run.read_metrics())
    return bool(rows) and "sum_of_gaps" in rows[-1] and "regret" not in rows[-1] and not run.policy_path.exists()


def _metrics_of(run: Run, sample: RegretSample) -> tuple[Metrics, str]:
    """Its rows, and the column that holds what the sample measures."""
    if sample.yardstick.exact:
        return run.read_metrics(), "regret"
    return with_gaps_named(run.read_metrics()), "regret" if sample.takes_out_luck else "sum_of_gaps"


# A search reads many results on the same games.
@lru_cache(maxsize=len(PROTOCOL.tasks))
def _baseline_regrets(sample: RegretSample) -> dict[str, Estimate]:
    """The regrets of `heuristic` and `greedy`. In a game with no `heuristic`, its usual opponent stands in."""
    rules = sample.rules
    names = {LEVEL: usual_opponent(rules)} | ({WEAK: WEAK} if WEAK in baselines(rules) else {})
    return {role: sample.figure(builtin(name, rules)) for role, name in names.items()}


def _curve(run: Run, marks: Sequence[int], sample: RegretSample) -> list[Point]:
    """The regrets in its metrics, each under the last mark that it had passed. A last one that it lacks is measured."""
    rows, name = _metrics_of(run, sample)
    points, low, high = {}, f"{name}_low", f"{name}_high"
    for row in rows:
        if low in row and (passed := [mark for mark in marks if mark <= row["steps"]]):
            points[passed[-1]] = _point(passed[-1], row, Estimate(row[name], row[low], row[high]))
    if not rows or rows[-1]["steps"] < marks[-1]:
        raise InputError(f"{run.folder} has lost its curve. Move it away, and it will be trained again.")
    if low not in rows[-1]:
        points[marks[-1]] = _point(marks[-1], rows[-1], _measured_now(run, sample))
    return list(points.values())


def _measured_now(run: Run, sample: RegretSample) -> Estimate:
    if not run.policy_path.exists():
        raise InputError(
            f"{run.folder} has no regret, and no stored agent to measure. Run `ballyhoo solve` for its rules, "
            "and train it again."
        )
    return replace(sample, seed=run.seed).figure(agent_of(run))


def agent_of(run: Run) -> AgentFactory:
    """The agent that the run stored, which plays as it did when it was measured."""
    agent = agent_factory(run.folder, run.rules)
    return sampling(agent) if run.description().draws_moves else agent


def _point(mark: int, row: dict[str, float], regret: Estimate) -> Point:
    return Point(mark, decisions_in(row), row.get("imagined", 0), row.get("cpu_seconds", row["seconds"]), regret)
