"""A run folder: what was trained and how. Reading one needs no torch."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from ballyhoo.agents.builtin import load_stored, usual_opponent
from ballyhoo.agents.policy import POLICY_FILE, Policy
from ballyhoo.configs import config_file
from ballyhoo.configs.recipe import ExpertRecipe, Recipe, frozen_opponent
from ballyhoo.core.errors import InputError, brief, whole_number
from ballyhoo.core.files import LOCK, check_format, locked, parse_json, read_text, write_atomically, write_json
from ballyhoo.core.options import read_count
from ballyhoo.core.tensors import read_tensors
from ballyhoo.core.versions import versions
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import game_id, rules_from_dict
from ballyhoo.envs.engine.loops import kernel_identity
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.stats.seeds import Figures, evaluation_figures
from ballyhoo.solvers.expert import EXPERT_FILE, ValueNetworks

FORMAT = 2
EVALUATION, INIT = "evaluation.json", "init.safetensors"
# Newest first.
CHECKPOINTS = ("checkpoint.safetensors", "checkpoint-before.safetensors")
# They change how a run is saved or judged, and not what it learns.
INCIDENTAL = {"checkpoint_seconds", "eval_games"}
_MAX_BYTES = 16 * 2**20

Metrics = list[dict[str, float]]


@dataclass(frozen=True)
class Run:
    """All that fixes a trained policy, and the folder that it goes in."""

    folder: Path
    rules: Rules
    recipe: Recipe | ExpertRecipe
    seed: int = 0
    command: str = ""
    #: In a run that was made longer: the step at which it had finished. That policy stays until the new end.
    finished_at: int = 0

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0)
        whole_number("finished_at", self.finished_at, 0)

    @property
    def fits_expert(self) -> bool:
        return isinstance(self.recipe, ExpertRecipe)

    @property
    def policy_path(self) -> Path:
        return self.folder / (EXPERT_FILE if self.fits_expert else POLICY_FILE).name

    @property
    def eval_opponent(self) -> str:
        """The name of the agent against which progress is scored."""
        return frozen_opponent(self.recipe.opponent) or usual_opponent(self.rules)

    @property
    def finished(self) -> bool:
        """Whether it has trained to the end and been evaluated, and its files are whole."""
        with suppress(InputError):
            self.final_figures()
            logged = read_text(self.folder / "metrics.csv", "metrics file", _MAX_BYTES).endswith("\n")
            return logged and self.kept_policy()[1] == self.last_step() == self.recipe.total_steps
        return False

    def kept_policy(self) -> tuple[Policy | ValueNetworks | None, int]:
        """The policy or expert in the folder, if it is whole, and the step at which it was saved."""
        file = EXPERT_FILE if self.fits_expert else POLICY_FILE
        try:
            kept, steps = load_stored(self.policy_path), file.load(self.policy_path, lambda *read: read[2].get("steps"))
        except InputError:
            return None, 0
        if not isinstance(steps, int):
            # A file that does not say is final if the run was evaluated, or logged its last step.
            ended = (self.folder / EVALUATION).exists() or self.last_step() == self.recipe.total_steps
            steps = self.finished_at or self.recipe.total_steps * ended
        return kept, steps

    def identity(self) -> dict[str, Any]:
        """The settings that must stay the same for training to go on. A network is known by its outputs."""
        recipe = self.recipe.model_dump(mode="json", exclude={"steps", "network", *INCIDENTAL})
        return self.rules.to_dict()["rules"] | recipe | kernel_identity(self.rules) | {"seed": self.seed}

    def extended(self, steps: int) -> "Run":
        """This run with a later end. Its folder changes when it is next claimed."""
        if steps == self.recipe.steps:
            return self
        if steps < self.recipe.steps:
            raise InputError(
                f"{self.folder} is a run of {self.recipe.steps:,} steps, and a run can only be made longer. "
                f"--steps is the new total, so give more than that, not {steps:,}."
            )
        recipe, (_, kept_until) = self.recipe.model_copy(update={"steps": steps}), self.kept_policy()
        command = f"{self.command} && ballyhoo train {game_id(self.rules)} --resume --steps {steps}"
        finished_at = kept_until if kept_until == self.recipe.total_steps else self.finished_at
        return replace(self, recipe=recipe, command=command, finished_at=finished_at)

    def last_step(self) -> int:
        """That of the last row of metrics, or 0."""
        with suppress(InputError, IndexError, KeyError):
            return round(self.read_metrics()[-1]["steps"])
        return 0

    @classmethod
    def exists(cls, folder: Path) -> bool:
        """Whether the folder holds a run, finished or not."""
        return any((folder / name).is_file() for name in ("run.json", *CHECKPOINTS))

    @classmethod
    def load(cls, folder: Path) -> "Run":
        """The run in that folder."""
        path = folder / "run.json"
        if not cls.exists(folder):
            raise InputError(f"{folder} is not a run folder: it has no run.json.")
        document = description(folder)
        check_format(document.get("format"), FORMAT, f"The run file {path}")
        try:
            if not isinstance(document.get("train"), dict):
                raise InputError(f"Its recipe should be a table, not {brief(document.get('train'))}.")
            recipe = (ExpertRecipe if document.get("learner") == "expert" else Recipe).parse(document["train"])
            command, finished_at = str(document.get("command")), document.get("finished_at", 0)
            return cls(folder, rules_from_dict(document), recipe, document.get("seed", -1), command, finished_at)
        except InputError as error:
            raise InputError(f"The run file {path} cannot be used. {error}") from None

    def check_unused(self) -> None:
        """Refuse a folder that has anything in it."""
        folder = self.folder
        if self.exists(folder):
            raise InputError(f"{folder} already holds a run. Add --resume to go on with it, or choose another --out.")
        if folder.exists() and (not folder.is_dir() or any(entry.name != LOCK for entry in folder.iterdir())):
            raise InputError(f"{folder} exists and is not an empty folder. Choose another --out, or move it away.")

    @contextmanager
    def claim(self, resume: bool) -> Iterator[None]:
        """Hold the folder against other processes, and describe the run in it."""
        if not resume and not self.exists(self.folder):
            self.check_unused()
        with locked(self.folder, f"Another process is training in {self.folder}"):
            if not resume:
                self.check_unused()
            for draft in self.folder.glob(".*.tmp"):
                draft.unlink()
            self._describe()
            yield

    def write_metrics(self, metrics: Metrics) -> None:
        """Replace metrics.csv."""
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(key for row in metrics for key in row)), lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: f"{value:.12g}" for key, value in row.items()} for row in metrics)
        write_atomically(self.folder / "metrics.csv", text.getvalue())

    def read_metrics(self) -> Metrics:
        """The rows of metrics.csv, without their empty cells."""
        path = self.folder / "metrics.csv"
        lines = read_text(path, "metrics file", _MAX_BYTES).splitlines()
        try:
            return [{key: float(cell) for key, cell in row.items() if cell} for row in csv.DictReader(lines)]
        except (ValueError, TypeError, csv.Error) as error:
            raise InputError(f"The metrics file {path} should hold only numbers under its header: {error}.") from None

    def read_evaluation(self) -> dict[str, Any]:
        """A finished run's results against the baselines, as `eval --json` gives them."""
        return _read_json(self.folder / EVALUATION, "evaluation")

    def final_figures(self) -> Figures:
        """The headline figures among those."""
        return evaluation_figures(self.read_evaluation(), f"The evaluation {self.folder / EVALUATION}")

    def read_versions(self) -> dict[str, str]:
        """The software with which the run began."""
        found = description(self.folder).get("versions")
        return found if isinstance(found, dict) else {}

    def _describe(self) -> None:
        """Write run.json and config.toml, if they are missing, cut short, or from before the run was extended."""
        stored, recipe = self.rules.to_dict(), self.recipe.model_dump(mode="json")
        new = {"format": FORMAT, "learner": "expert" if self.fits_expert else "ppo", **stored, "train": recipe}
        new |= {"seed": self.seed, "command": self.command, "finished_at": self.finished_at}
        try:
            found, lost = _read_json(self.folder / "run.json", "run file"), False
        except InputError:
            found, lost = _checkpointed(self.folder) or new | {"versions": versions()}, True
        # Never the other way, so a plan made before another process extended the run cannot shorten it.
        longer = read_count(found["train"].get("steps", 0)) < self.recipe.steps
        config = {"format": config_file.FORMAT, "game": game_id(self.rules), "rules": stored["rules"]}
        whole = tomli_w.dumps(config | ({} if self.fits_expert else {"train": recipe})).encode(errors="replace")
        if longer or not (path := self.folder / "config.toml").exists() or whole[:-1].startswith(path.read_bytes()):
            write_atomically(self.folder / "config.toml", whole)
        if lost or longer:
            write_json(self.folder / "run.json", found | new if longer else found)


def description(folder: Path) -> dict[str, Any]:
    """What run.json holds. If that is lost, each checkpoint has a copy."""
    try:
        return _read_json(folder / "run.json", "run file")
    except InputError as error:
        if copy := _checkpointed(folder):
            return copy
        raise InputError(
            f"{error} Any policy in {folder} can still play. To train, restore the file, or move the folder away."
        ) from None


def _checkpointed(folder: Path) -> dict[str, Any] | None:
    found = (read_tensors(folder / name) or {} for name in CHECKPOINTS if (folder / name).is_file())
    return next((json.loads(it["progress"].tobytes()).get("run") for it in found if "progress" in it), None)


def _read_json(path: Path, what: str) -> dict[str, Any]:
    return parse_json(read_text(path, what, _MAX_BYTES), f"The {what} {path}")


def how_to_resume(game: str, folder: Path) -> str:
    """A sentence with the command that goes on with a run, or with a folder of seeds."""
    return f"To go on: ballyhoo train {game} --resume --out {command_line([str(folder)])}"
