"""The cells of a sweep of `train`. Each is a spec, for the sweep's store to train."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ballyhoo.configs.config_file import Source
from ballyhoo.core.errors import InputError
from ballyhoo.core.user_code import bound_arguments
from ballyhoo.envs.engine.loops import kernel_identity
from ballyhoo.evaluation.regret import worth_solving
from ballyhoo.experiments.runs.plan import RunPlan
from ballyhoo.experiments.runs.planning import earlier_plan, new_plan
from ballyhoo.experiments.runs.store import stored_runs
from ballyhoo.experiments.sweeps.cells import LAYOUT, UNKNOWN, Found, Work, key_of, named_identity
from ballyhoo.experiments.sweeps.jobs import Job
from ballyhoo.training.catalog import train_table
from ballyhoo.training.run import migration
from ballyhoo.training.run.folder import Run


class _Point(NamedTuple):
    plan: RunPlan
    sources: Sequence[Source]


class Training(Job[_Point]):
    task = "train"
    unused = ("agent", "vs", "games", "deals")

    def checked(self, sources: Sequence[Source], folder: Path) -> _Point:
        return _Point(new_plan(self.game, sources, folder), sources)

    def cells(self, points: Sequence[_Point], seeds: Sequence[int]) -> list[list[Work]]:
        plans = _with_stored_recipes(points)
        steps = len(seeds) * sum(plan.run.recipe.total_steps for plan in plans)
        may_solve = worth_solving([plan.run.rules for plan in plans], steps)
        cells = []
        for plan in plans:
            plan = replace(plan, may_solve=may_solve and plan.run.recipe.eval_games > 0)
            identities = [_identity(plan) | {"seed": seed} for seed in seeds]
            cells.append(
                [Work(it, plan.at(plan.run.folder / "runs" / key_of(it), seed=it["seed"])) for it in identities]
            )
        return cells


def _with_stored_recipes(points: Sequence[_Point]) -> list[RunPlan]:
    """Each point's plan. One that an earlier release began keeps the recipe that it had then, for new seeds too."""
    runs = stored_runs(points[0].plan.run.folder, LAYOUT)
    stored = [run.spec.settings() for run in runs if migration.is_earlier_release(run.description().versions)]
    plans = []
    for plan, sources in points:
        earlier = earlier_plan(plan, sources) if stored else plan
        plans.append(earlier if earlier.run.spec.settings() in stored else plan)
    return plans


def _identity(plan: RunPlan) -> dict[str, Any]:
    """Its spec in the form whose key names a cell. That form is stored, so it cannot change."""
    spec = plan.run.spec
    table = migration.without_later_keys(train_table(spec.recipe))
    identity = {"task": Training.task, **spec.rules.to_dict(), "train": table, **kernel_identity(spec.rules)}
    inputs = {role: known.identity or UNKNOWN for role, known in spec.inputs.items()}
    agents = [
        named_identity(it, inputs.get(f"opponent {it.name}") or inputs["opponent"]) for it in plan.learner.opponents
    ]
    identity["agents"] = agents or [None]
    identity |= {role: text for role, text in inputs.items() if not role.startswith("opponent")}
    if any(bound := [bound_arguments(code) for code in plan.learner.users_code]):
        identity["arguments"] = bound
    return identity


def in_its_stored_place(work: Work, stored: Sequence[Run]) -> Work:
    """To resume unknown code: the cell, in the folder of the stored run that has its settings, if there is one.

    A key cannot find that run, since the code may have moved, and 0.2.0 made such keys in another way.
    """
    plan = work.action
    if work.is_known or not isinstance(plan, RunPlan):
        return work
    spec = plan.run.spec
    same = [run.folder for run in stored if run.seed == spec.seed and run.spec.settings() == spec.settings()]
    if not same or plan.run.folder in same:
        return work
    if len(same) > 1:
        raise InputError(
            f"{same[0]} and {same[1]} were made by different versions of {min(spec.unknown)}, and either could be "
            "today's. Move the other away, or leave out --resume to train again."
        )
    return replace(work, action=plan.at(same[0]))


def result_of(run: Run) -> Found:
    """A finished run, as its cell keeps it."""
    result = {"folder": str(run.folder), **run.read_evaluation()}
    if run.teacher:
        others = [note for note in result.get("notes", ()) if "was taught by" not in note]
        result["notes"] = [f"The policy was taught by {run.teacher}.", *others]
    if imagined := result.get("imagined_decisions"):
        result["notes"] = [*result.get("notes", ()), f"The learner also imagined {imagined:,} decisions."]
    if result.get("draws_moves"):
        result["notes"] = [*result.get("notes", ()), "Its agent draws its moves."]
    return run.final_figures(), result
