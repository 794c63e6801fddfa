"""Tournaments, balance, sweeps and reports by name: what those commands do, for Python."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ballyhoo.agents.entrant import Entrant
from ballyhoo.command_lines import command_line, option_words
from ballyhoo.envs.catalog import game_name
from ballyhoo.envs.errors import InputError, as_list, brief, choose
from ballyhoo.envs.files import File, user_path
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation import balance as balancing
from ballyhoo.evaluation import tournament as competing
from ballyhoo.evaluation.balance_results import Balance
from ballyhoo.evaluation.evaluate import DEFAULT_GAMES, Evaluation
from ballyhoo.evaluation.reports.balance import balance_page
from ballyhoo.evaluation.reports.contests import evaluation_page, tournament_page
from ballyhoo.evaluation.reports.learning import Learning
from ballyhoo.evaluation.reports.page import Page, check_destination
from ballyhoo.evaluation.reports.sweep import sweep_page
from ballyhoo.evaluation.sweep_results import Sweep
from ballyhoo.evaluation.tournament import Tournament
from ballyhoo.evaluation.workers import Workers
from ballyhoo.grids import Axes, Seeds
from ballyhoo.naming import AgentSpec, entrant
from ballyhoo.run_sets import TrainedSeeds, runs_in
from ballyhoo.runs import Trained, keyword_layers
from ballyhoo.settings import make_rules, own_rules
from ballyhoo.sweep_tasks import TASKS, Job
from ballyhoo.sweeps import run_sweep
from ballyhoo.training.curves import learning

Result = Evaluation | Tournament | Balance | Sweep | Learning


def tournament(
    game: str | Rules,
    agents: Sequence[AgentSpec] | Mapping[str, AgentSpec],
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    advance: Callable[[int], object] = lambda games: None,
    **options: Any,
) -> Tournament:
    """Play every pairing of `agents`, which a dict can name. Given a game's name, a stored policy brings its rules.

    `jobs` is the number of local processes, or None for one a core; `scheduler` is the address of a Dask cluster.
    """
    specs = as_list("agents", list(agents.values()) if isinstance(agents, Mapping) else agents)
    rules = make_rules(own_rules(game, *specs), **options)
    competing.pairings(rules, len(specs))
    entrants = [entrant(spec, rules) for spec in specs]
    if isinstance(agents, Mapping):
        entrants = [Entrant(str(name), each.make) for name, each in zip(agents, entrants, strict=True)]
    return competing.tournament(rules, entrants, games, seed, deals, Workers(jobs, scheduler), advance)


def balance(
    game: str | Rules,
    agent: AgentSpec | None = None,
    *,
    games: int = DEFAULT_GAMES,
    seed: int = 0,
    deals: int | None = None,
    **options: Any,
) -> Balance:
    """Find whether the game is fair and which choices matter, as `agent` plays it or else the strongest that fits."""
    rules = make_rules(own_rules(game, agent), **options)
    return balancing.balance(rules, None if agent is None else entrant(agent, rules), games, seed, deals)


def sweep(
    game: str,
    task: str,
    grid: Axes,
    out: str | Path | None = None,
    *,
    seeds: Seeds = 0,
    agent: AgentSpec | None = None,
    vs: Sequence[AgentSpec] | str | None = None,
    games: int | None = None,
    deals: int | None = None,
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
    job = Job(game_name(game), choose("task", task, TASKS), agent, vs, games, deals)
    layers = keyword_layers(game, preset, config, options, recipe, None)
    return run_sweep(job, layers, grid, seeds, out, Workers(jobs, scheduler))


def report(
    subject: Result | Trained | TrainedSeeds | File | Sequence[File],
    out: File | None = None,
    *,
    charts: File | None = None,
    regret: bool = True,
) -> Result:
    """Write a page to `out`, and its charts as SVG and PNG into the folder `charts`. Needs the `plots` extra.

    `subject` is a result, or run folders for their learning curves. Returns what the page shows. Without `regret`, the
    report of an evaluation or a tournament does not call the solver.
    """
    file, folder = (None if path is None else user_path(path) for path in (out, charts))
    if file is None and folder is None:
        raise InputError("A report needs a file to go in, or a folder for its charts.")
    check_destination(file, folder)
    if isinstance(subject, Trained | TrainedSeeds):
        subject = learning([subject.run] if isinstance(subject, Trained) else subject.runs)
    elif not isinstance(subject, Result):
        folders = [subject] if isinstance(subject, str | os.PathLike) else as_list("The subject of a report", subject)
        if strays := [each for each in folders if not isinstance(each, str | os.PathLike)]:
            raise InputError(f"A report is of one result or of run folders, not of a list with {brief(strays[0])}.")
        subject = learning(runs_in(folders))
    _page(subject, regret).write(file, folder)
    return subject


def command_of(result: Evaluation | Tournament | Balance) -> str:
    """The command that gives this result again."""
    words = option_words(games=result.games, seed=result.seed, deals=result.deals)
    if isinstance(result, Balance):
        agents = [result.agent.entrant.name] * result.agent.asked
        return command_line("balance", result.rules, ["--agent"] * len(agents) + agents + words, agents)
    agents = [each.name for each in result.entrants]
    if isinstance(result, Tournament):
        return command_line("tournament", result.rules, [*agents, *words], agents)
    words += ["--regret"] * bool(result.regret)
    return command_line("eval", result.rules, [agents[0], "--vs", ",".join(agents[1:]), *words], agents[:1])


def _page(result: Result, regret: bool) -> Page:
    if isinstance(result, Learning):
        return result.page()
    if isinstance(result, Sweep):
        return sweep_page(result)
    command = f"{command_of(result)} --report report.html"
    if isinstance(result, Balance):
        return balance_page(result, command)
    command += " --no-solver" * (not regret)
    if isinstance(result, Tournament):
        return tournament_page(result, command, regret)
    return evaluation_page(result, command, regret)
