"""Training by name: one run, several seeds or a sweep."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.agents.naming.factory import AgentSpec
from ballyhoo.agents.naming.pools import PoolSpec
from ballyhoo.api.specs import own_rules
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import keyword_source, sources_of
from ballyhoo.core.errors import InputError, choose
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.rules import Rules
from ballyhoo.experiments import seeds as many_seeds
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.runs.planning import (
    agent_source,
    code_source,
    device_source,
    new_plan,
    resumed_plan,
    run_folder,
)
from ballyhoo.experiments.runs.trained import Trained
from ballyhoo.experiments.seeds import TrainedSeeds
from ballyhoo.experiments.sweeps.grids import Axes, Seeds
from ballyhoo.experiments.sweeps.results import Sweep
from ballyhoo.experiments.sweeps.sweep import JOBS, run_sweep
from ballyhoo.training.function.task import LearnerFunction
from ballyhoo.training.run.origin import checked_name


def train(
    game: str | Rules,
    out: str | Path | None = None,
    *,
    seed: int | None = None,
    steps: int | str | None = None,
    learner: LearnerFunction | str | None = None,
    opponent: PoolSpec | None = None,
    network: NetworkClass | str | None = None,
    init: AgentSpec | None = None,
    imitate: AgentSpec | None = None,
    expert: bool = False,
    resume: bool = False,
    name: str | None = None,
    device: str = "cpu",
    callbacks: Sequence[Any] = (),
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Trained:
    """Train an agent, write a run folder, and play the baselines. All but your own learner need the `train` extra.

    Args:
        game: A game's name, or its rules.
        out: The run folder. By default it is a new one in `runs/`.
        seed: On the CPU, the same seed gives the same agent. By default it is 0.
        steps: Decisions to learn from, such as `"2M"`. With `resume` it is the run's new total.
        learner: `ppo`, a reference learner's name, or a function that takes a task and yields its agent.
        opponent: For PPO: an agent, or a list or a dict of weights, in which `self` and `past` can be.
        network: For PPO or a pupil: a torch module's class. Built as `Net(rules)`, it gives logits and values.
        init: For PPO: a policy to start from, as `pretrained`, a run folder, a file or an object.
        imitate: A teacher, which can be any agent. The policy then learns from it, and not by PPO.
        expert: Fit an expert for these rules, and not a policy.
        resume: Go on from the folder's last checkpoint, with the settings that it has.
        name: The learner's label in its tables, and in those of `report` and `compare`.
        device: For PPO or a pupil: the torch device.
        callbacks: For PPO: Stable-Baselines3 callbacks.
        recipe: Settings of the `[train]` table. For a function, they are its own keyword arguments.
        preset: One of the game's presets, for the rules and PPO's recipe.
        config: A TOML file with `[rules]` and `[train]`.
        **options: The game's own options.

    Returns:
        The run, its `policy` and its `evaluation`.

    Raises:
        InputError: If a setting is not valid, the folder is in use, or the learner fails. A refusal changes no file.
    """
    sources = [*sources_of(game, preset, config), keyword_source(options, recipe, steps)]
    sources += _given(_learner(learner, expert), network, init, imitate, opponent, device, callbacks)
    folder = run_folder(game, out, resume)
    if resume:
        plan = resumed_plan(game, sources, folder, seed, checked_name(name))
        plan.warn_if_it_starts_again()
    else:
        plan = new_plan(game_id(game), sources, folder, 0 if seed is None else seed, checked_name(name))
    return plan.execute(resume)


def train_seeds(
    game: str | Rules,
    seeds: Seeds | None = None,
    out: str | Path | None = None,
    *,
    steps: int | str | None = None,
    learner: LearnerFunction | str | None = None,
    opponent: PoolSpec | None = None,
    network: NetworkClass | str | None = None,
    init: AgentSpec | None = None,
    imitate: AgentSpec | None = None,
    expert: bool = False,
    resume: bool = False,
    name: str | None = None,
    device: str = "cpu",
    jobs: int | None = 1,
    scheduler: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> TrainedSeeds:
    """As `train`, once for each of several seeds.

    Args:
        game: A game's name, or its rules.
        seeds: Such as `"0-4"` or `range(5)`. With `resume` they are by default those in the folder.
        out: The folder, which gets a run `seed-N` for each. By default it is a new one in `runs/`.
        steps: Decisions to learn from, such as `"2M"`. With `resume` it is the run's new total.
        learner: `ppo`, a reference learner's name, or a function that takes a task and yields its agent.
        opponent: For PPO: an agent, or a list or a dict of weights, in which `self` and `past` can be.
        network: For PPO or a pupil: a torch module's class. Built as `Net(rules)`, it gives logits and values.
        init: For PPO: a policy to start from, as `pretrained`, a run folder, a file or an object.
        imitate: A teacher, which can be any agent. The policy then learns from it, and not by PPO.
        expert: Fit an expert for these rules, and not a policy.
        resume: Go on from the folder's last checkpoint, with the settings that it has.
        name: The learner's label in its tables, and in those of `report` and `compare`.
        device: For PPO or a pupil: the torch device.
        jobs: The number of local processes, or None for one a core. The results are the same for any.
        scheduler: The address of a Dask cluster to run on.
        recipe: Settings of the `[train]` table. For a function, they are its own keyword arguments.
        preset: One of the game's presets, for the rules and PPO's recipe.
        config: A TOML file with `[rules]` and `[train]`.
        **options: The game's own options.

    Returns:
        The runs, and each figure's mean across them with its interval.

    Raises:
        InputError: If a setting is not valid or the folder is in use; or, once the other seeds are done, if any failed.
    """
    sources = [*sources_of(game, preset, config), keyword_source(options, recipe, steps)]
    sources += _given(_learner(learner, expert), network, init, imitate, opponent, device)
    folder, workers = run_folder(game, out, resume), Workers(jobs, scheduler)
    return many_seeds.train_seeds(game, sources, folder, seeds, resume, checked_name(name), workers)


def sweep(
    game: str | Rules,
    task: str,
    grid: Axes,
    out: str | Path | None = None,
    *,
    seeds: Seeds = 0,
    agent: AgentSpec | None = None,
    vs: Sequence[AgentSpec] | str | None = None,
    games: int | None = None,
    deals: int | None = None,
    learner: LearnerFunction | str | None = None,
    network: NetworkClass | str | None = None,
    init: AgentSpec | None = None,
    imitate: AgentSpec | None = None,
    resume: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Sweep:
    """Run a task at every point of a grid, with each seed. Cells that the folder already has are kept.

    Args:
        game: A game's name, or its rules.
        task: `train`, `eval` or `balance`.
        grid: Rule options, `train.KEY` settings or `preset`, each with its values.
        out: The sweep's folder. By default it is `runs/sweep-GAME-TASK`.
        seeds: The seeds of every point, such as `"0-4"`.
        agent: Who plays, in a sweep of `eval` or `balance`.
        vs: The opponents in a sweep of `eval`. By default they are the baselines.
        games: Games in each match of `eval` or `balance`.
        deals: The size of a fixed set of deals for those.
        learner: `ppo`, a reference learner's name, or a function that takes a task and yields its agent.
        network: For PPO or a pupil: a torch module's class.
        init: For PPO: a policy to start from.
        imitate: A teacher for a sweep of `train` to learn from, in place of PPO.
        resume: Vouch that your learner or network has not changed, and so keep its runs though it has no `identity`.
        jobs: The number of local processes, or None for one a core. The results are the same for any.
        scheduler: The address of a Dask cluster to run on.
        recipe: Settings of the `[train]` table. For a function, they are its own keyword arguments.
        preset: One of the game's presets, for the rules and PPO's recipe.
        config: A TOML file with `[rules]` and `[train]`.
        **options: The game's own options.

    Returns:
        Every cell, and each point's figures across its seeds. A cell that failed is among its `failures`.

    Raises:
        InputError: If the grid is not valid or has over 10,000 cells, no cell can be run, or the folder is in use.
    """
    job = JOBS[choose("task", task, JOBS)](own_rules(game, agent)[0], agent, vs, games, deals)
    given = _given(learner, network, init, imitate)
    if fixed := [key for source in given for key in source.train if f"train.{key}" in grid]:
        raise InputError(f"The grid varies train.{fixed[0]}, so leave out --{fixed[0]}.")
    sources = [*sources_of(job.game, preset, config), keyword_source(options, recipe), *given]
    return run_sweep(job, sources, grid, seeds, out, resume, Workers(jobs, scheduler))


def _given(
    learner: LearnerFunction | str | None,
    network: NetworkClass | str | None,
    init: AgentSpec | None,
    imitate: AgentSpec | None,
    opponent: PoolSpec | None = None,
    device: str = "cpu",
    callbacks: Any = (),
) -> list[Source]:
    """The caller's keywords as sources of settings. A learner takes its own, and any other is refused."""
    sources = [
        agent_source("opponent", opponent),
        code_source("network", network),
        agent_source("init", init),
        code_source("learner", learner),
        agent_source("imitate", imitate),
        device_source(device),
    ]
    if callbacks:
        sources.append(Source("callbacks", objects={"callbacks": callbacks}))
    return sources


def _learner(learner: LearnerFunction | str | None, expert: bool) -> LearnerFunction | str | None:
    if expert and learner is not None:
        raise InputError("An expert has its own learner. Give --expert or --learner, not both.")
    return "expert" if expert else learner
