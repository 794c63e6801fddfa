"""Run a learner that is a function: give it its task, count its decisions, and stop it at the budget."""

import sys
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np

from ballyhoo.agents.learned.stored import stored_agent
from ballyhoo.agents.naming.builtin import builtin
from ballyhoo.agents.naming.factory import AgentFactory
from ballyhoo.agents.naming.names import agent_factory, draws_moves, policy_of, sampling
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.global_seeds import seeded_globals
from ballyhoo.core.interruption import Interrupted, interruptible
from ballyhoo.core.user_code import all_arguments
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.meter import IN_ANOTHER_PROCESS, BudgetSpent, Help, Meter, counted_by
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.match import Match, versus
from ballyhoo.training.function.recipe import FunctionRecipe
from ballyhoo.training.function.task import LearnerFunction, Task
from ballyhoo.training.learner import Setting, Trainer
from ballyhoo.training.run.metrics import HELP_COLUMNS
from ballyhoo.training.run.tensorboard import EventFile

# A learner may finish the rollout that it is in. That may take it this far past its budget, or a twentieth of it.
LEAST_OVERRUN = 200_000
# A learner that yields this often in a row, with no decision between, is taken never to play.
MOST_IDLE_YIELDS = 1000
# At each point of the curve, the agent is watched for help in this many games.
WATCHED_GAMES = 100


class FunctionTrainer(Trainer):
    """Its `steps` stop at the budget, and reach it if the function returns. The true counts are in its log."""

    def __init__(self, function: LearnerFunction, rules: Rules, recipe: FunctionRecipe, setting: Setting) -> None:
        self._function, self._rules, self._recipe, self._setting = function, rules, recipe, setting
        self._meter = Meter(limit=recipe.steps + max(LEAST_OVERRUN, recipe.steps // 20), rules=rules)
        self._yielded: Any = None
        self._logged: dict[str, float] = {}
        self._events = EventFile(setting.folder / "tensorboard")

    def learn(self, go_on: Callable[[], bool]) -> int:
        meter, budget, idle_yields = self._meter, self._recipe.steps, 0
        # It has nothing to save, so a signal need not wait for its next yield.
        stopped = f"Stopped. The learner {self._recipe.learner} has no checkpoints, so it will start again."
        with self._counted(), interruptible(stopped), self._seeded(), self._blamed(), closing(self._agents()) as agents:
            while self.steps < budget and self._take_next(agents) and not meter.was_evaded:
                idle_yields = idle_yields + 1 if meter.decisions == self.steps else 0
                if idle_yields == MOST_IDLE_YIELDS:
                    raise self._fault(f"yielded {idle_yields:,} times in a row, and never stepped a game between")
                self.steps = min(meter.decisions, budget)
                if 0 < self.steps < budget:
                    with counted_by(None), self._own_generator_kept():
                        go_on()
            if not meter.decisions:
                raise self._fault("never stepped a game. Play on `task.batch(...)`, in its own process")
            if self._yielded is None:
                raise self._fault(f"made {meter.decisions:,} decisions, and never yielded its agent")
            self.steps = budget
            with counted_by(None):
                go_on()
        return meter.decisions

    def agent(self) -> AgentFactory:
        factory = replace(agent_factory(self._yielded, self._rules), name=self._recipe.learner)
        policy = policy_of(factory)
        if policy is None or not policy.is_within_limits:
            return replace(factory, stored=None)
        if not all(np.isfinite(part).all() for layer in policy.layers for part in layer):
            raise self._fault("yielded a policy with NaN or infinite weights")
        stored = stored_agent(factory.name, replace(policy, command=self._setting.command))
        return sampling(stored) if draws_moves(factory) else stored

    def log(self, scores: dict[str, float]) -> dict[str, float]:
        logged = self._logged.copy()
        self._logged.clear()
        if logged and find_spec("tensorboard"):
            self._events.add_scalars("train", logged, self.steps)
            self._events.add_scalars("eval", scores, self.steps)
            self._events.flush()
        self._meter.help |= self._agents_help()
        helped = {column: 1 for kind, column in HELP_COLUMNS.items() if kind in self._meter.help}
        return {"decisions": self._meter.decisions, "imagined": self._meter.imagined, **helped, **logged}

    def _agents_help(self) -> set[Help]:
        """The help that the agent has as it plays. Its measures cannot show that, since they use a solver too."""
        rules, watcher = self._rules, Meter()
        with counted_by(watcher):
            agent = agent_factory(self._yielded, rules)
            if policy := policy_of(agent):
                return {Help.PRETRAINED} if policy.command else set()
            lineup = versus(rules, agent, builtin("random", rules))
            Match(rules, lineup, WATCHED_GAMES, derive_seed(self._setting.seed, "watched", self.steps)).play()
        return watcher.help - {Help.EDITED_GAMES}

    def _agents(self) -> Generator[Any, None, None]:
        seed, folder = self._setting.seed, self._setting.folder.absolute()
        task = Task(self._rules, seed, self._recipe.steps, folder, self._meter, self._logged)
        agents = self._function(task, **self._recipe.arguments)
        if not isinstance(agents, Iterator):
            raise self._fault(f"must `yield` its agent, but it returned {brief(agents)}")
        yield from agents

    def _take_next(self, agents: Iterator[Any]) -> bool:
        """Let the function run to its next yield. Returns False if it ends, or passes the limit, before that."""
        try:
            agent = next(agents)
        except (StopIteration, BudgetSpent):
            return False
        if agent is None:
            raise self._fault("yielded None. Yield its agent")
        if isinstance(agent, tuple | list | dict):
            raise self._fault(
                f"yielded a {type(agent).__name__}. Yield its agent alone, and give figures to `task.log`"
            )
        is_first, self._yielded = self._yielded is None, agent
        if is_first:
            # The first point of its curve may be a long way off.
            self.agent()
        return True

    @contextmanager
    def _counted(self) -> Iterator[None]:
        """Run the meter. If another process tried to play, that is the cause of whatever then went wrong."""
        with self._meter.running():
            try:
                yield
            except (Exception, Interrupted):
                if not self._meter.was_evaded:
                    raise
            if self._meter.was_evaded:
                raise self._fault(IN_ANOTHER_PROCESS) from None

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        """So that a function which draws from a global generator gives the same result in any process."""
        seed = derive_seed(self._setting.seed, "globals")
        with ExitStack() as contexts:
            contexts.enter_context(seeded_globals(seed))
            if sys.modules.get("torch"):
                from ballyhoo.agents.learned.modules import seeded, torch_threads

                contexts.enter_context(seeded(seed))
                contexts.enter_context(torch_threads(self._recipe.threads))
            yield

    @contextmanager
    def _own_generator_kept(self) -> Iterator[None]:
        """A match gives an agent a new `rng`, but the function may be exploring with the one that it has."""
        generator = getattr(self._yielded, "rng", None)
        yield
        if isinstance(generator, np.random.Generator):
            self._yielded.rng = generator

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        """Name the learner in any error of its own, or of its agent's."""
        try:
            yield
        except (LearnerError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            frames = [frame for frame in traceback.walk_tb(error.__traceback__) if not _is_ours(frame[0])]
            if isinstance(error, OSError) and not frames:
                raise
            where = f" (line {frames[-1][1]} of {frames[-1][0].f_code.co_filename})" if frames else ""
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            raise self._fault(f"failed{where}: {cause.rstrip('.')}{self._odd_settings()}") from error

    def _odd_settings(self) -> str:
        """For the end of an error: any setting that is text where the function's default is a number."""
        defaults, given = all_arguments(self._function), self._recipe.arguments
        odd = [key for key in given if isinstance(given[key], str) and isinstance(defaults.get(key), int | float)]
        return "".join(
            f". Its {key} is the text {brief(given[key])}, where the default is {defaults[key]}" for key in odd
        )

    def _fault(self, deed: str) -> "LearnerError":
        return LearnerError(f"The learner {self._recipe.learner} {deed}.")


class LearnerError(InputError):
    """A learner that is a function raised, or did not do as a learner must."""


def _is_ours(frame: Any) -> bool:
    """Whether the frame is of Ballyhoo or a library, and so not where a user would look first."""
    module = frame.f_globals.get("__name__", "").partition(".")[0]
    return module == "ballyhoo" or module in sys.stdlib_module_names or "site-packages" in frame.f_code.co_filename
