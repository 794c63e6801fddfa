"""Results from run folders: those of a benchmark, or a folder of seeds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ballyhoo.agents.naming.builtin import baselines, builtin, usual_opponent
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.core.errors import InputError
from ballyhoo.core.versions import software
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.regret import RegretSample, usual_sample
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark import protocol
from ballyhoo.experiments.benchmark.results import Point, Results, TaskResults
from ballyhoo.solvers.yardsticks import Yardsticks
from ballyhoo.training.run.curve import Schedule
from ballyhoo.training.run.folder import INCIDENTAL, NAMES_OF_CODE, Run, seeds_command


def logged_points(run: Run, marks: Sequence[int]) -> list[Point]:
    """The regrets in its metrics, each under the last mark that it had passed."""
    points = {}
    for row in run.read_metrics():
        if "regret_low" in row and (passed := [mark for mark in marks if mark <= row["steps"]]):
            regret = Estimate(row["regret"], row["regret_low"], row["regret_high"])
            costs = row.get("decisions", row["steps"]), row.get("imagined", 0), row["cpu_seconds"]
            points[passed[-1]] = Point(passed[-1], *costs, regret)
    return list(points.values())


def baseline_regrets(sample: RegretSample) -> dict[str, Estimate]:
    """Those of `heuristic` and `greedy`. In a game with no `heuristic`, its usual opponent stands in."""
    rules = sample.rules
    names = {protocol.LEVEL: usual_opponent(rules)} | {it: it for it in baselines(rules) if it == protocol.WEAK}
    return {role: sample.measure(builtin(name, rules)).per_game for role, name in names.items()}


def results_of_seeds(folder: Path, runs: Sequence[Run]) -> Results:
    """Finished runs that differ only in their seeds, as one task. A regret that a run lacks is measured now."""
    rules, recipe = runs[0].rules, runs[0].recipe
    for run in runs:
        if not run.finished:
            raise InputError(f"{run.folder} is not finished. {run.how_to_go_on(folder)}")
        settings = (each.recipe.model_dump(exclude=INCIDENTAL | NAMES_OF_CODE) for each in (run, runs[0]))
        if run.rules != rules or next(settings) != next(settings):
            raise InputError(f"{run.folder} has other settings than {runs[0].folder}, so they are not one result.")
    yardstick, sample = Yardsticks(rules).find(), usual_sample(rules, 0, may_solve=True)
    assert sample
    marks = [*Schedule.even(recipe.total_steps, sample).regret_marks[:-1], recipe.steps]
    curves = {
        run.seed: _whole_curve(run, sorted(it for it in set(marks) if it <= recipe.steps), sample) for run in runs
    }
    conditions = rules.to_dict(changed_only=True) | {"yardstick": yardstick.identity}
    name = next((task.name for task in protocol.TASKS.values() if task.rules == rules), game_id(rules))
    made_with = {"software": software(runs[0].read_versions()), "command": " && ".join(seeds_command(runs))}
    task = TaskResults(conditions, baseline_regrets(sample), curves)
    return Results(runs[0].labelled(folder), recipe.steps, None, {name: task}, made_with)


def _whole_curve(run: Run, marks: Sequence[int], sample: RegretSample) -> list[Point]:
    points, last = logged_points(run, marks), run.read_metrics()[-1]
    if "regret_low" in last:
        return points
    if not run.policy_path.exists():
        raise InputError(
            f"{run.folder} has no regret, and no stored agent to measure. Run `ballyhoo solve` for its rules, "
            "and train it again."
        )
    regret = replace(sample, seed=run.seed).measure(agent_factory(run.folder, run.rules)).per_game
    seconds = last.get("cpu_seconds", last["seconds"])
    final = Point(marks[-1], last.get("decisions", last["steps"]), last.get("imagined", 0), seconds, regret)
    return [*(point for point in points if point.mark < final.mark), final]
