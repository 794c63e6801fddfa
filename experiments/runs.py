"""One training run: its folder, its plan, and its execution here or on a worker that shares no disk."""

import shlex
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from ballyhoo.agents.builtin import baselines, builtin, stored_agent
from ballyhoo.agents.policy import Policy
from ballyhoo.configs.config_file import Source, flag_words
from ballyhoo.configs.settings import resolve, resolve_expert
from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import user_path, write_atomically, write_json
from ballyhoo.envs.catalog import game_id, is_of
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.evaluate import Evaluation, evaluate
from ballyhoo.evaluation.regret import regret_if_ready
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Table
from ballyhoo.experiments.curves import draw_curve
from ballyhoo.experiments.execution.processes import Task
from ballyhoo.experiments.execution.workers import Workers
from ballyhoo.solvers.expert import Expert, ValueNetworks
from ballyhoo.training.inputs import Inputs
from ballyhoo.training.run_folder import EVALUATION, Run

RUNS = Path("runs")
# Regret has little noise, so a closing table needs few games.
REGRET_GAMES = 1200
Files = dict[str, bytes]
# torch's seed and thread count belong to the process, so a worker with several threads trains one run at a time.
_ONE_RUN = threading.Lock()


@dataclass(frozen=True, repr=False)
class Trained(Shown):
    """A finished run, its policy or expert, and its results against the baselines unless `eval_games` was 0."""

    run: Run
    policy: Policy | ValueNetworks
    evaluation: Evaluation | None
    #: How far it got, which is short of the recipe's if a callback stopped it.
    steps: int

    def table(self) -> Table:
        """Its results against the baselines, if it played them."""
        return self.evaluation.table() if self.evaluation else Table(["against"], [])

    def blocks(self) -> list[str | Table]:
        """All of it for a reader, as paragraphs and tables."""
        head = f"Trained for {self.steps:,} steps. The run is in {self.run.folder}."
        return [head, *(self.evaluation.blocks(by_seat=False) if self.evaluation else ())]

    def to_json(self) -> dict[str, Any]:
        facts = {"folder": str(self.run.folder), "train_seed": self.run.seed, "steps": self.steps}
        return facts | (self.evaluation.to_json() if self.evaluation else {"matches": []})


@dataclass(frozen=True)
class RunPlan:
    """A run whose input has all been checked."""

    run: Run
    inputs: Inputs
    resume: bool
    device: str

    def execute(self, callbacks: Sequence[Any] = (), name: str | None = None) -> Trained:
        """Train, and then play every baseline under `name`, which is by default the folder's."""
        from ballyhoo.training.session import train_run

        run = self.run
        policy, steps = train_run(run, self.inputs, self.resume, self.device, callbacks)
        draw_curve([run], run.folder)
        evaluation = None
        if games := run.recipe.eval_games:
            opponents = [builtin(baseline, run.rules) for baseline in baselines(run.rules)]
            opponents += [it for it in self.inputs.opponents.agents if it.name not in baselines(run.rules)]
            # Each seed plays games of its own, so that an interval across seeds also takes in the luck of the dice.
            agent = stored_agent(name or str(run.folder), policy)
            regret = None if run.fits_expert else regret_if_ready(run.rules, agent, min(games, REGRET_GAMES), run.seed)
            evaluation = evaluate(run.rules, agent, opponents, games, run.seed).with_regret(regret)
        write_json(run.folder / EVALUATION, evaluation.to_json() if evaluation else {"matches": []})
        return Trained(run, policy, evaluation, steps)

    def task(self, workers: Workers) -> Task[Files]:
        """What one of the workers must run. Give its result to `fetch`."""
        if workers.scheduler:
            return partial(_execute_remotely, self, files_of(self.run.folder))
        return self._in_place

    def _in_place(self) -> Files:
        self.execute()
        return {}


def open_run(
    game: str | Rules, sources: Sequence[Source], folder: Path, seed: int | None, resume: bool, expert: bool
) -> Run:
    """The run that these settings describe, or that the folder holds."""
    if resume:
        return _resumed(game, sources, folder, seed, expert)
    rules, recipe = (resolve_expert if expert else resolve)(game_id(game), sources)
    if expert:
        Expert.of(rules)
        sources = [replace(source, train={}) if source.from_file else source for source in sources]
    run = Run(folder, rules, recipe, seed or 0, training_command(game_id(game), sources, seed or 0, expert))
    if not Run.exists(folder):
        run.check_unused()
    return run


def run_folder(game: str | Rules, out: str | Path | None, resume: bool) -> Path:
    """`out`; or else the first free one of runs/GAME, runs/GAME-2, ...; or, to resume, the one before it."""
    if out is not None:
        return user_path(out)
    folders = [RUNS / game_id(game)]
    while folders[-1].exists():
        folders.append(RUNS / f"{game_id(game)}-{len(folders) + 1}")
    return folders[-2] if resume and len(folders) > 1 else folders[-1]


def _resumed(game: str | Rules, sources: Sequence[Source], folder: Path, seed: int | None, expert: bool) -> Run:
    run = Run.load(folder)
    if not is_of(run.rules, game):
        raise InputError(f"{folder} is a run of {game_id(run.rules)}, not {game_id(game)}.")
    if expert and not run.fits_expert:
        raise InputError(f"{folder} is a run of PPO, not of an expert. Leave out --expert.")
    stored = Source(
        str(folder / "run.json"), run.rules.model_dump(), run.recipe.model_dump(), from_file=not run.fits_expert
    )
    given = Source("", game.model_dump() if isinstance(game, Rules) else {})
    rules, recipe = (resolve_expert if run.fits_expert else resolve)(game_id(run.rules), [stored, given, *sources])
    before = {**stored.rules, **stored.train, "seed": run.seed}
    after = {**rules.model_dump(), **recipe.model_dump(), "seed": run.seed if seed is None else seed}
    # A network's class may have moved. It is known by its outputs.
    free = {"steps", "network"} if before.get("network") and after["network"] else {"steps"}
    if changed := [name for name in before if before[name] != after[name] and name not in free]:
        raise InputError(
            f"A resumed run keeps its settings, but {changed[0]} would change from {before[changed[0]]} to "
            f"{after[changed[0]]}. Give only --resume and --out, or start a new run."
        )
    return run.extended(recipe.steps)


def training_command(game: str, sources: Sequence[Source], seed: int, expert: bool = False) -> str:
    """A command that repeats the run, with no file of the user's in it."""
    return shlex.join(["ballyhoo", "train", game, *["--expert"] * expert, *flag_words(sources), "--seed", str(seed)])


def files_of(folder: Path) -> Files:
    """A run folder's files by relative path, without its lock and drafts."""
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _execute_remotely(plan: RunPlan, files: Files) -> Files:
    """On a worker: go on from these files in a scratch folder, and return all that it then holds."""
    with _ONE_RUN, tempfile.TemporaryDirectory(prefix="ballyhoo-") as scratch:
        _unpack(files, Path(scratch))
        replace(plan, run=replace(plan.run, folder=Path(scratch))).execute(name=str(plan.run.folder))
        return files_of(Path(scratch))


def fetch(run: Run, files: Files) -> None:
    """Write what a worker returned, if anything, into the run's own folder."""
    if files:
        with run.claim(resume=True):
            _unpack(files, run.folder)


def _unpack(files: Files, folder: Path) -> None:
    # The evaluation marks a run as finished, so it goes last.
    for name in sorted(files, key=lambda name: name == EVALUATION):
        if PurePath(name).anchor or ".." in PurePath(name).parts:
            raise InputError(f"A worker sent the file {brief(name)}, which is outside the run folder.")
        (folder / name).parent.mkdir(exist_ok=True)
        write_atomically(folder / name, files[name])
