"""Training by name: one run, several seeds, a best response or a sweep."""

import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ballyhoo.agents.factory import AgentSpec
from ballyhoo.agents.own_network import NetworkClass
from ballyhoo.agents.pools import PoolSpec
from ballyhoo.api.specs import agent_factory, own_rules, start_of
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.settings import keyword_source, resolve, sources_of
from ballyhoo.core.errors import InputError, choose, whole_number
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import MAX_GAMES
from ballyhoo.experiments.best_response import GAMES, RECIPE, Exploit, respond
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.run_inputs import Given
from ballyhoo.experiments.runs import RunPlan, Trained, open_run, run_folder
from ballyhoo.experiments.seeds import TrainedSeeds, plan_seeds
from ballyhoo.experiments.sweeps.grids import Axes, Seeds
from ballyhoo.experiments.sweeps.jobs import TASKS, Job
from ballyhoo.experiments.sweeps.results import Sweep
from ballyhoo.experiments.sweeps.sweep import run_sweep

_given = partial(Given, agent_factory, start_of)


def train(
    game: str | Rules,
    out: str | Path | None = None,
    *,
    seed: int | None = None,
    steps: int | str | None = None,
    opponent: PoolSpec | None = None,
    network: NetworkClass | str | None = None,
    init: AgentSpec | None = None,
    expert: bool = False,
    resume: bool = False,
    device: str = "cpu",
    recipe: Mapping[str, Any] | None = None,
    callbacks: Sequence[Any] = (),
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Trained:
    """Train with masked PPO, or fit an `expert`, and write a run folder. Needs the `train` extra.

    `recipe` holds `[train]` settings, `options` the game's, and `callbacks` Stable-Baselines3 callbacks.

    Args:
        steps: With `resume`, a larger total makes the run longer.
        opponent: An agent, or a list or a dict of weights, in which `self` and `past` can be.
        network: A torch module's class. It is built as `Net(rules)`, and returns (N, actions) logits and (N,) values.
        init: `pretrained`, a run folder or a policy to start from.
    """
    sources = [*sources_of(game, preset, config), keyword_source(options, recipe, steps)]
    return _plan(game, sources, out, seed, _given(opponent, network, init), resume, device, expert).execute(
        callbacks=callbacks
    )


def train_seeds(
    game: str | Rules,
    seeds: Seeds | None = None,
    out: str | Path | None = None,
    *,
    steps: int | str | None = None,
    opponent: PoolSpec | None = None,
    network: NetworkClass | str | None = None,
    init: AgentSpec | None = None,
    expert: bool = False,
    resume: bool = False,
    device: str = "cpu",
    jobs: int | None = 1,
    scheduler: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> TrainedSeeds:
    """As `train`, once for each of `seeds` such as `"0-4"` or `range(5)`, in `out/seed-N`.

    `jobs` is the number of local processes, or None for one a core; `scheduler` is the address of a Dask cluster.
    """
    sources = [*sources_of(game, preset, config), keyword_source(options, recipe, steps)]
    given = _given(opponent, network, init)
    plan_in = partial(_plan, game, sources, seed=None, given=given, resume=resume, device=device, expert=expert)
    return plan_seeds(run_folder(game, out, resume), seeds, resume, plan_in).execute(Workers(jobs, scheduler))


def exploit(
    game: str | Rules,
    agent: AgentSpec,
    *,
    steps: int | str | None = None,
    games: int = GAMES,
    seed: int = 0,
    out: str | Path | None = None,
    device: str = "cpu",
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Exploit:
    """Train a best response to `agent`, which takes all the other seats, and score it. Needs the `train` extra.

    The response's run folder is kept only if `out` names one.
    """
    base, (agent,) = own_rules(game, agent)
    whole_number("games", games, 1, MAX_GAMES)
    sources = [*sources_of(base, preset), Source("", train=RECIPE), *sources_of(game_id(base), None, config)]
    sources += [keyword_source(options, recipe, steps), Source("", train={"eval_games": 0})]
    rules, _ = resolve(game_id(base), sources)
    if rules.players == 1:
        raise InputError("Solitaire has no opponent to exploit. `ballyhoo eval --regret` measures a solitaire agent.")
    if rules.pays_money:
        raise InputError("A best response plays to win, so it needs the `win` reward. Add --set reward=win.")
    with tempfile.TemporaryDirectory() as scratch:
        return respond(
            _plan(base, sources, scratch if out is None else out, seed, _given([agent]), False, device), games
        )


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
    network: NetworkClass | str | None = None,
    init: AgentSpec | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    recipe: Mapping[str, Any] | None = None,
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Sweep:
    """Run `train`, `eval` or `balance` at every point of `grid`, with each seed. Cells already in `out` are kept.

    `grid` maps rule options, `train.KEY` settings or `preset` to their values. `recipe` and `options` hold throughout.
    """
    given = _given(network=network, init=init)
    job = Job(own_rules(game, agent)[0], choose("task", task, TASKS), agent, vs, games, deals, given)
    sources = [*sources_of(job.game, preset, config), keyword_source(options, recipe), *given.sources()]
    if fixed := [key for source in given.sources() for key in source.train if f"train.{key}" in grid]:
        raise InputError(f"The grid varies train.{fixed[0]}, so leave out --{fixed[0]}.")
    return run_sweep(job, sources, grid, seeds, out, Workers(jobs, scheduler))


def _plan(
    game: str | Rules,
    sources: Sequence[Source],
    out: str | Path | None,
    seed: int | None,
    given: Given,
    resume: bool,
    device: str,
    expert: bool = False,
) -> RunPlan:
    """Check everything about a run, before any work starts."""
    if expert and (flags := given.sources()):
        raise InputError(
            f"An expert is fitted by self-play, from nothing, with its own networks. Leave out {flags[0].name}."
        )
    sources = [*sources, *given.sources()]
    run = open_run(game, sources, run_folder(game, out, resume), seed, resume, expert)
    if run.fits_expert and device != "cpu":
        raise InputError("An expert is fitted on the processor. Leave out --device.")
    return RunPlan(*given.inputs(run, sources), resume, device)
