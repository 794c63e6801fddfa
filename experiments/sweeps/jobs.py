"""What the cells of a sweep have in common, and those that play matches: `eval` and `balance`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from ballyhoo.agents.naming.factory import AgentFactory, AgentSpec
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.agents.naming.pools import name_of
from ballyhoo.configs.config_file import Source, option_words
from ballyhoo.core.errors import InputError, whole_number
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.engine.loops import kernel_identity
from ballyhoo.envs.rules import Rules
from ballyhoo.envs.text.prompts import PROMPT_VERSION
from ballyhoo.evaluation.balance.design import Design, design_studies
from ballyhoo.evaluation.balance.study import MIN_GAMES, run_study
from ballyhoo.evaluation.conditions import is_text_agent
from ballyhoo.evaluation.evaluate import DEFAULT_GAMES, evaluate, opponents_of
from ballyhoo.evaluation.match import MAX_DEALS, MAX_GAMES
from ballyhoo.evaluation.regret import RegretSample, usual_sample, worth_solving
from ballyhoo.evaluation.stats.seeds import evaluation_figures
from ballyhoo.evaluation.text_costs import TEXT_GAMES
from ballyhoo.experiments.sweeps.cells import Found, Work, identity_in_a_match
from ballyhoo.training.catalog import resolve_rules

# What a point of the grid comes to, once its settings have been checked.
Point = TypeVar("Point")
# Figures of a balance study that stay out of a sweep's table. Its cells have them.
_MINOR = ("decisions", "truncations")


@dataclass(frozen=True)
class Job(ABC, Generic[Point]):
    """What is the same in every cell. `rules` are the game's defaults, or those that a stored policy brings."""

    task: ClassVar[str]
    #: The attributes that this task has no use for.
    unused: ClassVar[tuple[str, ...]] = ()

    rules: Rules
    agent: AgentSpec | None
    vs: Sequence[AgentSpec] | str | None
    games: int | None
    deals: int | None

    def __post_init__(self) -> None:
        for name in self.unused:
            if getattr(self, name) is not None:
                hint = " Use --set train.opponent= and train.eval_games=." if self.task == "train" else ""
                raise InputError(f"A sweep of {self.task} takes no --{name}.{hint}")
        if self.task == "eval" and self.agent is None:
            raise InputError("A sweep of eval needs an agent, as in --agent heuristic.")
        if self.games is not None:
            whole_number("games", self.games, MIN_GAMES if self.task == "balance" else 1, MAX_GAMES)
        if self.deals is not None:
            whole_number("deals", self.deals, 1, MAX_DEALS)

    @property
    def game(self) -> str:
        return game_id(self.rules)

    @property
    def flags(self) -> list[str]:
        """Its own words in the command."""
        vs = None if self.vs is None else ",".join(map(name_of, opponents_of(self.rules, self.vs)))
        agent = None if self.agent is None else name_of(self.agent)
        return option_words(agent=agent, vs=vs, games=self.games, deals=self.deals)

    @abstractmethod
    def checked(self, sources: Sequence[Source], folder: Path) -> Point:
        """One point of the grid. Raises `InputError` if its settings cannot be run."""

    @abstractmethod
    def cells(self, points: Sequence[Point], seeds: Sequence[int]) -> list[list[Work]]:
        """For each point, a cell for each seed. The points come together, since they are to be compared."""

    def _for_each_seed(
        self, rules: Rules, identity: dict[str, Any], run: Callable[[int], Found], seeds: Sequence[int], **more: Any
    ) -> list[Work]:
        sample = {"games": self.games or DEFAULT_GAMES, "deals": self.deals}
        identity = {"task": self.task, **rules.to_dict(), **sample, **kernel_identity(rules), **identity}
        return [Work(identity | {"seed": seed}, partial(run, seed), **more) for seed in seeds]


class Evaluating(Job[tuple[Rules, list[AgentFactory]]]):
    task = "eval"

    def checked(self, sources: Sequence[Source], folder: Path) -> tuple[Rules, list[AgentFactory]]:
        rules = resolve_rules(self.game, sources)
        assert self.agent is not None
        agent = agent_factory(self.agent, rules)
        opponents = opponents_of(rules, self.vs, is_text_agent(agent, rules))
        return rules, [agent, *(agent_factory(spec, rules) for spec in opponents)]

    def cells(self, points: Sequence[tuple[Rules, list[AgentFactory]]], seeds: Sequence[int]) -> list[list[Work]]:
        may_solve, cells = worth_solving([rules for rules, _ in points]), []
        for rules, (agent, *opponents) in points:
            has_text = any(is_text_agent(each, rules) for each in (agent, *opponents))
            games = self.games or (TEXT_GAMES if has_text else int(DEFAULT_GAMES))
            # A text agent's replies cost money, so it plays no game that was not asked for.
            sample = None if is_text_agent(agent, rules) else usual_sample(rules, 0, may_solve)
            agents = [identity_in_a_match(each, rules) for each in (agent, *opponents)]
            identity: dict[str, Any] = {"games": games, "agents": agents}
            if has_text:
                identity["prompt_version"] = PROMPT_VERSION
            if sample:
                deals = sample.deals and (self.deals or min(sample.deals, games))
                sample = replace(sample, games=min(games, sample.games), deals=deals)
                identity["regret"] = sample.yardstick.identity
                if sample.takes_out_luck:
                    identity["measure"] = [sample.measured, sample.games]
            run = partial(_evaluated, rules, agent, opponents, games, self.deals, sample)
            notes = [f"The opponent {each.name} is {each.label}." for each in opponents if each.stands_for]
            cells.append(self._for_each_seed(rules, identity, run, seeds, agent=agent.label, notes=notes))
        return cells


def _evaluated(
    rules: Rules,
    agent: AgentFactory,
    opponents: Sequence[AgentFactory],
    games: int,
    deals: int | None,
    sample: RegretSample | None,
    seed: int,
) -> Found:
    played = evaluate(rules, agent, opponents, games, seed, deals)
    document = played.with_regret(replace(sample, seed=seed).measure(agent) if sample else None).to_json()
    return evaluation_figures(document), document


class Balancing(Job[tuple[Rules, AgentFactory | None]]):
    task = "balance"
    unused = ("vs",)

    def checked(self, sources: Sequence[Source], folder: Path) -> tuple[Rules, AgentFactory | None]:
        rules = resolve_rules(self.game, sources)
        return rules, None if self.agent is None else agent_factory(self.agent, rules)

    def cells(self, points: Sequence[tuple[Rules, AgentFactory | None]], seeds: Sequence[int]) -> list[list[Work]]:
        cells = []
        for design in design_studies([rules for rules, _ in points], [agent for _, agent in points if agent] or None):
            rules, player = design.rules, design.player
            identity = {
                "agents": [identity_in_a_match(each, rules) for each in (player.entrant, design.card_player)],
                "design": [player.reason, design.objective, design.valued],
            }
            run = partial(_balanced, design, self.games or DEFAULT_GAMES, self.deals)
            notes = [f"Every seat is played by {player.entrant.name}, {player.reason}."]
            cells.append(self._for_each_seed(rules, identity, run, seeds, agent=player.entrant.label, notes=notes))
        return cells


def _balanced(design: Design, games: int, deals: int | None, seed: int) -> Found:
    study = run_study(design, games, seed, deals)
    figures = {"score of seat 1": study.seats[0]} if study.seats else {}
    figures |= {name.replace("_", " "): figure for name, figure in study.figures.items() if name not in _MINOR}
    figures |= {f"{worth.name} ({study.unit_name})": study.loss(worth) for worth in study.choices}
    # The cards are not in the table, and so nor is their method.
    return figures, study.to_json() | {"notes": [note for note in (study.choices_method, *study.notes) if note]}
