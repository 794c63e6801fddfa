"""What one cell of a sweep does: train, eval or balance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ballyhoo.agents.builtin import available, builtin_names, policy_identity
from ballyhoo.agents.factory import AgentFactory, AgentSpec
from ballyhoo.agents.own_network import network_identity
from ballyhoo.configs.config_file import Source
from ballyhoo.configs.recipe import Recipe
from ballyhoo.configs.settings import resolve, resolve_rules
from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.engine.loops import kernel_identity
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.study import MIN_GAMES, balance
from ballyhoo.evaluation.evaluate import DEFAULT_GAMES, evaluate, opponents_of
from ballyhoo.evaluation.match import MAX_DEALS, MAX_GAMES
from ballyhoo.evaluation.stats.seeds import evaluation_figures
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.experiments.run_inputs import Given, require_training
from ballyhoo.experiments.runs import Files, RunPlan, fetch, training_command
from ballyhoo.experiments.sweeps.cells import Found, Work, fingerprint, key_of, unknown_identity
from ballyhoo.training.run_folder import Run

TASKS = ("train", "eval", "balance")
# Figures of a balance study that stay out of a sweep's table. Its cells have them.
_MINOR = ("decisions", "truncations")


@dataclass(frozen=True)
class Job:
    """What is the same in every cell."""

    #: The game's defaults, or the rules that a stored policy brings with it.
    rules: Rules
    task: str
    agent: AgentSpec | None
    vs: Sequence[AgentSpec] | str | None
    games: int | None
    deals: int | None
    given: Given

    @property
    def game(self) -> str:
        return game_id(self.rules)

    def __post_init__(self) -> None:
        unused = {"train": ("agent", "vs", "games", "deals"), "balance": ("vs",)}.get(self.task, ())
        if given := [name for name in unused if getattr(self, name) is not None]:
            hint = " Use --set train.opponent= and train.eval_games=." * (self.task == "train")
            raise InputError(f"A sweep of {self.task} takes no --{given[0]}.{hint}")
        if self.task != "train" and (flags := self.given.sources()):
            raise InputError(f"A sweep of {self.task} takes no {flags[0].name}.")
        if self.task == "eval" and self.agent is None:
            raise InputError("A sweep of eval needs an agent, as in --agent heuristic.")
        if self.task == "train":
            require_training()
        if self.games is not None:
            whole_number("games", self.games, MIN_GAMES if self.task == "balance" else 1, MAX_GAMES)
        if self.deals is not None:
            whole_number("deals", self.deals, 1, MAX_DEALS)

    def work(self, sources: Sequence[Source], seeds: Sequence[int], folder: Path, workers: Workers) -> list[Work]:
        """The cells of one point of the grid, one for each seed. Raises `InputError` if its settings cannot be run."""
        if self.task == "train":
            return self._training(sources, seeds, folder, workers)
        rules, games = resolve_rules(self.game, sources), self.games or DEFAULT_GAMES
        agent = None if self.agent is None else self.given.load(self.agent, rules)
        if agent and self.task == "eval":
            others: list[Any] = [self.given.load(spec, rules) for spec in opponents_of(rules, self.vs)]
            run: Any = partial(_evaluated, rules, agent, others, games, self.deals)
        else:
            # Which agent is the strongest depends on all the built-in ones.
            others = [] if agent else [available(name, rules) for name in builtin_names(rules)]
            run = partial(_balanced, rules, agent, games, self.deals)
        agents = [fingerprint(each, rules) for each in (agent, *others)]
        identity = {"task": self.task, **rules.to_dict(), "agents": agents, "games": games, "deals": self.deals}
        identity |= kernel_identity(rules)
        return [Work(identity | {"seed": seed}, partial(partial, run, seed), lambda found: found) for seed in seeds]

    def _training(self, sources: Sequence[Source], seeds: Sequence[int], folder: Path, workers: Workers) -> list[Work]:
        rules, recipe = resolve(self.game, sources)
        run, inputs = self.given.inputs(Run(folder, rules, recipe), sources)
        assert isinstance(run.recipe, Recipe)
        settings = {"task": self.task, **rules.to_dict(), "train": run.recipe._settings()} | kernel_identity(rules)
        agents, works = [fingerprint(it, rules) for it in inputs.opponents.agents] or [None], []
        if inputs.network:
            settings["network"] = network_identity(inputs.network) or unknown_identity()
        if inputs.init:
            settings["init"] = policy_identity(inputs.init) or unknown_identity()
        for seed in seeds:
            identity = settings | {"agents": agents, "seed": seed}
            command = training_command(self.game, sources, seed)
            plan = RunPlan(
                Run(folder / "runs" / key_of(identity), rules, run.recipe, seed, command), inputs, True, "cpu"
            )
            works.append(Work(identity, partial(plan.task, workers), partial(_trained, plan.run)))
        return works


def _trained(run: Run, files: Files) -> Found:
    fetch(run, files)
    return run.final_figures(), {"folder": str(run.folder), **run.read_evaluation()}


def _evaluated(
    rules: Rules, agent: AgentFactory, opponents: Sequence[AgentFactory], games: int, deals: int | None, seed: int
) -> Found:
    document = evaluate(rules, agent, opponents, games, seed, deals).to_json()
    return evaluation_figures(document), document


def _balanced(rules: Rules, agent: AgentFactory | None, games: int, deals: int | None, seed: int) -> Found:
    study = balance(rules, agent, games, seed, deals)
    figures = {"score of seat 1": study.seats[0]} if study.seats else {}
    figures |= {name.replace("_", " "): figure for name, figure in study.figures.items() if name not in _MINOR}
    figures |= {f"{worth.name} ({study.unit_name})": study.loss(worth) for worth in study.choices}
    return figures, study.to_json()
