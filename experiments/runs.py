"""Training by name: what `ballyhoo train` does, for Python."""

import json
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ballyhoo.agents.builtin import BASELINES
from ballyhoo.agents.entrant import Entrant
from ballyhoo.agents.learned import learned
from ballyhoo.agents.policy import Policy
from ballyhoo.command_lines import layer_words
from ballyhoo.configs.config_file import Layer
from ballyhoo.envs.catalog import game_name
from ballyhoo.envs.errors import InputError, fold, require_extra
from ballyhoo.envs.files import user_path, write_atomically
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.evaluate import Evaluation, evaluate
from ballyhoo.evaluation.tasks import Task
from ballyhoo.evaluation.workers import Workers
from ballyhoo.naming import AgentSpec, entrant
from ballyhoo.remote_runs import Files, files_of, train_elsewhere
from ballyhoo.settings import layers_of, resolve
from ballyhoo.training.recipe import SELF_PLAY
from ballyhoo.training.run_folder import EVALUATION, Run

RUNS = Path("runs")


@dataclass(frozen=True)
class Trained:
    """A finished run, its policy, and its results against the baselines unless `eval_games` was 0."""

    run: Run
    policy: Policy
    evaluation: Evaluation | None

    def to_json(self) -> dict[str, Any]:
        facts = {"folder": str(self.run.folder), "train_seed": self.run.seed, "steps": self.run.recipe.total_steps}
        return facts | (self.evaluation.to_json() if self.evaluation else {"matches": []})


@dataclass(frozen=True)
class Plan:
    """A run whose input has all been checked."""

    run: Run
    opponent: Entrant | None
    resume: bool
    device: str

    def carry_out(
        self,
        progress: Callable[[int, dict[str, float]], object] = lambda steps, metrics: None,
        callbacks: Sequence[Any] = (),
        name: str | None = None,
    ) -> Trained:
        """Train, and then play every baseline under `name`, which is by default the folder's."""
        from ballyhoo.training.session import train_run

        run = self.run
        policy = train_run(run, self.opponent, self.resume, self.device, progress, callbacks)
        evaluation = None
        if games := run.recipe.eval_games:
            opponents = [entrant(baseline, run.rules) for baseline in BASELINES]
            if self.opponent and self.opponent.name not in BASELINES:
                opponents.append(self.opponent)
            # Each seed plays games of its own, so that an interval across seeds also takes in the luck of the dice.
            agent = learned(name or str(run.folder), policy, run.rules)
            evaluation = evaluate(run.rules, agent, opponents, games, run.seed)
        document = evaluation.to_json() if evaluation else {"matches": []}
        write_atomically(run.folder / EVALUATION, json.dumps(document, indent=1) + "\n")
        return Trained(run, policy, evaluation)

    def task(self, workers: Workers, waiting: Callable[[], object] = lambda: None) -> Task[Files]:
        """What one of the workers must run. Give its result to `bring_home`."""
        if workers.scheduler:
            return partial(train_elsewhere, self, files_of(self.run.folder))
        return partial(self._in_place, waiting if workers.here else None)

    def _in_place(self, waiting: Callable[[], object] | None) -> Files:
        self.carry_out(lambda steps, metrics: waiting and waiting())
        return {}


def rival_of(rules: Rules, opponent: AgentSpec) -> Entrant | None:
    """The agent to train against, or None for self-play."""
    if isinstance(opponent, str) and fold(opponent) == SELF_PLAY:
        return None
    rival = entrant(opponent, rules)
    if rules.players == 1:
        raise InputError("Solitaire has no opponent. Leave out --opponent.")
    return rival


def require_training() -> None:
    """Refuse at once without the `train` extra."""
    require_extra("train", "Training", "torch", "stable_baselines3", "tensorboard", "matplotlib")


def plan_run(
    game: str,
    layers: Sequence[Layer],
    out: str | Path | None = None,
    seed: int | None = None,
    opponent: AgentSpec | None = None,
    resume: bool = False,
    device: str = "cpu",
) -> Plan:
    """Check everything about a run, before any work starts."""
    game = game_name(game)
    folder = run_folder(game, out, resume)
    if opponent is not None:
        name = opponent if isinstance(opponent, str) else getattr(opponent, "__name__", type(opponent).__name__)
        layers = [
            *layers,
            Layer("--opponent", train={"opponent": str(opponent if isinstance(opponent, Path) else name)}),
        ]
    if resume:
        run = _resumed(game, layers, folder, seed)
    else:
        rules, recipe = resolve(game, layers)
        run = Run(folder, rules, recipe, seed or 0, training_command(game, layers, seed or 0))
        if not Run.exists(folder):
            run.check_unused()
    rival = rival_of(run.rules, opponent or run.recipe.opponent)
    require_training()
    return Plan(run, rival, resume, device)


def train(
    game: str,
    out: str | Path | None = None,
    *,
    seed: int | None = None,
    steps: int | str | None = None,
    opponent: AgentSpec | None = None,
    resume: bool = False,
    device: str = "cpu",
    recipe: Mapping[str, Any] | None = None,
    callbacks: Sequence[Any] = (),
    preset: str | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> Trained:
    """Train with masked PPO and write a run folder. Needs the `train` extra.

    `recipe` holds `[train]` settings, `options` the game's, and `callbacks` Stable-Baselines3 callbacks.
    """
    layers = keyword_layers(game, preset, config, options, recipe, steps)
    return plan_run(game, layers, out, seed, opponent, resume, device).carry_out(callbacks=callbacks)


def keyword_layers(
    game: str,
    preset: str | None,
    config: str | Path | None,
    options: dict[str, Any],
    recipe: Mapping[str, Any] | None,
    steps: int | str | None,
) -> list[Layer]:
    """The layers that a Python caller's keywords give."""
    settings = dict(recipe or {}) | ({} if steps is None else {"steps": steps})
    return [*layers_of(game_name(game), preset, config), Layer("", options, settings)]


def run_folder(game: str, out: str | Path | None, resume: bool) -> Path:
    """`out`, or else the default folder."""
    return user_path(out) if out is not None else default_folder(game_name(game), resume)


def default_folder(game: str, resume: bool) -> Path:
    """The first free one of runs/GAME, runs/GAME-2, ...; or, to resume, the one before it."""
    folders = [RUNS / game]
    for number in count(2):
        if not folders[-1].exists():
            break
        folders.append(RUNS / f"{game}-{number}")
    return folders[-2] if resume and len(folders) > 1 else folders[-1]


def _resumed(game: str, layers: Sequence[Layer], folder: Path, seed: int | None) -> Run:
    run = Run.load(folder)
    if run.rules.game != game:
        raise InputError(f"{folder} is a run of {run.rules.game}, not {game}.")
    stored = Layer(str(folder / "run.json"), run.rules.model_dump(), run.recipe.model_dump(), from_file=True)
    rules, recipe = resolve(game, [stored, *layers])
    before = {**stored.rules, **stored.train, "seed": run.seed}
    after = {**rules.model_dump(), **recipe.model_dump(), "seed": run.seed if seed is None else seed}
    if changed := [name for name in before if before[name] != after[name]]:
        raise InputError(
            f"A resumed run keeps its settings, but {changed[0]} would change from {before[changed[0]]} to "
            f"{after[changed[0]]}. Give only --resume and --out, or start a new run."
        )
    return run


def training_command(game: str, layers: Sequence[Layer], seed: int) -> str:
    """A command that repeats the run, with no file of the user's in it."""
    return shlex.join(["ballyhoo", "train", game, *layer_words(layers), "--seed", str(seed)])
