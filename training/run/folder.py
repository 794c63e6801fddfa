"""A run folder: what was trained and how."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from shlex import join
from typing import Any

import tomli_w

from ballyhoo.agents.learned.stored import load_stored
from ballyhoo.agents.naming.builtin import usual_opponent
from ballyhoo.configs import config_file
from ballyhoo.configs.recipe import RunRecipe, frozen_opponent
from ballyhoo.configs.settings import LEARNER, PPO, code_named_by
from ballyhoo.core.errors import InputError, as_list, brief, choose, whole_number
from ballyhoo.core.files import LOCK, check_format, locked, parse_json, read_text, write_atomically, write_json
from ballyhoo.core.versions import versions
from ballyhoo.envs.catalog import game_id, rules_from_dict
from ballyhoo.envs.engine.loops import kernel_identity
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.stats.seeds import Figures, evaluation_figures
from ballyhoo.solvers.weights_file import how_to_resume
from ballyhoo.training.catalog import KINDS, kind_of
from ballyhoo.training.learner import Learner
from ballyhoo.training.run import migration
from ballyhoo.training.run.checkpoint import CHECKPOINTS, Metrics, newest_checkpoint
from ballyhoo.training.run.state import Kept, State, state_of

FORMAT = 3
EVALUATION = "evaluation.json"
# A key of the evaluation, which is there if the learner's agent was not one that can be stored.
NOT_STORED = "agent_not_stored"
# Keys of a recipe that change how a run is saved or judged, and not what it learns.
INCIDENTAL = {"checkpoint_seconds", "eval_games"}
# Keys that name code. The code may move, so it is known by its outputs or its fingerprint.
NAMES_OF_CODE = {"network", LEARNER}
_MAX_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Run:
    """All that fixes what is learned, and the folder that it goes in.

    Attributes:
        flags: The words of `ballyhoo train` that give these rules and this recipe, with no file of the user's.
        totals: Each new total of steps that the run was given when it was resumed.
    """

    folder: Path
    rules: Rules
    recipe: RunRecipe
    seed: int = 0
    flags: tuple[str, ...] = ()
    totals: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0)

    @property
    def kind(self) -> type[Learner]:
        return kind_of(self.recipe)

    @property
    def learner(self) -> str:
        """What `--learner` calls its learner."""
        return self.kind.name_in(self.recipe)

    @property
    def command(self) -> str:
        """The command that repeats it."""
        return self.command_with("--seed", str(self.seed))

    def command_with(self, *more_flags: str) -> str:
        train = ["ballyhoo", "train", game_id(self.rules)]
        resumes = [[*train, "--resume", "--steps", str(total)] for total in self.totals]
        return " && ".join(map(join, [[*train, *self.flags, *more_flags], *resumes]))

    def how_to_go_on(self, folder: Path) -> str:
        """A sentence with the command that resumes its folder, or its folder of seeds. Code must be named again."""
        flags = (word for key, text in code_named_by(self.recipe).items() for word in (f"--{key}", text))
        return how_to_resume(game_id(self.rules), folder, *flags)

    @property
    def train_table(self) -> dict[str, Any]:
        """Its recipe as a config file's `[train]` table, which names the learner unless that is PPO."""
        named = {} if self.learner == PPO else {LEARNER: self.learner}
        return named | self.recipe.model_dump(mode="json")

    @property
    def policy_path(self) -> Path:
        return self.folder / self.kind.weights_file.name

    @property
    def teacher(self) -> str | None:
        """Who taught its policy, or the one that it started from, if anyone did."""
        with suppress(InputError):
            return self.kind.weights_file.header(self.policy_path).get("teacher")
        return None

    def labelled(self, name: object) -> str:
        """A name for it, or for the folder of its seeds, with any `teacher`."""
        return f"{name} (taught by {self.teacher})" if self.teacher else str(name)

    @property
    def eval_opponent(self) -> str:
        """The name of the agent against which progress is scored."""
        return frozen_opponent(self.recipe.opponent) or usual_opponent(self.rules)

    def identity(self) -> dict[str, Any]:
        """The settings that must stay the same for training to go on."""
        recipe = self.recipe.model_dump(mode="json", exclude={"steps", *NAMES_OF_CODE, *INCIDENTAL})
        return self.rules.to_dict()["rules"] | recipe | kernel_identity(self.rules) | {"seed": self.seed}

    @property
    def finished(self) -> bool:
        """Whether it has trained to the end and been evaluated, and its files are whole."""
        total = self.recipe.total_steps
        with suppress(InputError):
            self.final_figures()
            is_trained = self.read_evaluation().get(NOT_STORED) or state_of(self.kept(), total, total) is State.TRAINED
            is_logged = read_text(self.folder / "metrics.csv", "metrics file", _MAX_BYTES).endswith("\n")
            return bool(is_trained) and is_logged and self.last_step() == total
        return False

    def kept(self) -> Kept | None:
        """The weights in the folder, if they are whole."""
        file = self.kind.weights_file
        try:
            weights, header = load_stored(self.policy_path), file.header(self.policy_path)
        except InputError:
            return None
        if "finished" in header and isinstance(header.get("steps"), int):
            return Kept(weights, header["steps"], bool(header["finished"]))
        stored = self._stored_description() or {}
        total = self.recipe.changed_to(steps=stored.get("train", {}).get("steps", self.recipe.steps)).total_steps
        ended = (self.folder / EVALUATION).exists() or self.last_step() == total
        final_at = total if ended else 0
        return Kept(weights, *migration.older_weights(file, self.folder, stored.get("finished_at"), final_at))

    def with_total(self, steps: int) -> "Run":
        """This run with another end: any that it has not passed, or that of its finished weights.

        Its folder changes when it is next described.
        """
        if steps == self.recipe.steps:
            return self
        changed = replace(self, recipe=self.recipe.changed_to(steps=steps), totals=(*self.totals, steps))
        changed.check_not_passed()
        return changed

    def check_not_passed(self) -> None:
        """Refuse an end that would throw training away."""
        kept, checkpoint, total = self.kept(), newest_checkpoint(self.folder), self.recipe.total_steps
        reached = max(kept.steps if kept else 0, checkpoint.steps if checkpoint else 0)
        if reached > total and state_of(kept, reached, total) is not State.TRAINED:
            way_back = f", or {kept.steps:,} to go back to its finished policy" if kept and kept.final else ""
            raise InputError(
                f"{self.folder} has trained for {reached:,} steps, so it cannot end at {total:,}. --steps is the new "
                f"total: give {reached:,} or more{way_back if kept and kept.steps < reached else ''}."
            )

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
        if document["format"] < FORMAT:
            document = migration.upgraded(document)
        try:
            if not isinstance(document.get("train"), dict):
                raise InputError(f"Its recipe should be a table, not {brief(document.get('train'))}.")
            recipe = KINDS[choose("learner", document.get("learner"), KINDS)].recipe_class.parse(document["train"])
            flags = tuple(map(str, as_list("Its flags", document.get("flags"))))
            totals = tuple(whole_number("A total", it, 1) for it in as_list("Its totals", document.get("totals")))
            return cls(folder, rules_from_dict(document), recipe, document.get("seed", -1), flags, totals)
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
    def held(self) -> Iterator[None]:
        """Make the folder if need be, and hold it against other processes."""
        with locked(self.folder, f"Another process is training in {self.folder}"):
            yield

    def describe(self) -> None:
        """Write run.json and config.toml, if they are missing, cut short or of another total. Hold the folder."""
        before = Run.load(self.folder) if self._stored_description() else None
        has_new_total = before is not None and before.recipe.steps != self.recipe.steps
        if before and has_new_total:
            if len(self.totals) <= len(before.totals):
                raise InputError(
                    f"{self.folder} has since been made a run of {before.recipe.steps:,} steps. Go on with that run "
                    "by `ballyhoo train --resume`, or move it away."
                )
            # Older weights say whether they are final only through the run.json that is about to be replaced.
            if (kept := before.kept()) and "finished" not in self.kind.weights_file.header(self.folder):
                kept.weights.save(self.policy_path, kept.steps, kept.final)
        for draft in self.folder.glob(".*.tmp"):
            draft.unlink()

        config, path = self._config_text(), self.folder / "config.toml"
        if has_new_total or not path.exists() or config[:-1].startswith(path.read_bytes()):
            write_atomically(path, config)
        stored = self._stored_description()
        if stored is None or has_new_total:
            write_json(self.folder / "run.json", self._description((stored or {}).get("versions") or versions()))
        elif _read_run_file(self.folder) is None:
            write_json(self.folder / "run.json", stored)

    def _description(self, software: dict[str, str]) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "learner": self.kind.kind,
            **self.rules.to_dict(),
            "train": self.recipe.model_dump(mode="json"),
            "seed": self.seed,
            "flags": list(self.flags),
            "totals": list(self.totals),
            "command": self.command,
            "versions": software,
        }

    def _config_text(self) -> bytes:
        # TOML has no None, which a function's argument may be.
        train = {key: value for key, value in self.train_table.items() if value is not None}
        config = {"format": config_file.FORMAT, "game": game_id(self.rules), "rules": self.rules.to_dict()["rules"]}
        return tomli_w.dumps(config | {"train": train}).encode(errors="replace")

    def _stored_description(self) -> dict[str, Any] | None:
        with suppress(InputError):
            return description(self.folder)
        return None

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


def seeds_command(runs: Sequence[Run]) -> list[str]:
    """One command for all these runs, if they differ only in their seeds; or else each one's own."""
    if len(runs) == 1 or len({(run.flags, run.totals) for run in runs}) > 1:
        return [run.command for run in runs]
    return [runs[0].command_with("--seeds", ",".join(str(run.seed) for run in runs))]


def description(folder: Path) -> dict[str, Any]:
    """What run.json holds. If that is lost, each checkpoint has a copy."""
    try:
        return _read_json(folder / "run.json", "run file")
    except InputError as error:
        if (checkpoint := newest_checkpoint(folder)) and checkpoint.description:
            return checkpoint.description
        raise InputError(
            f"{error} Any policy in {folder} can still play. To train, restore the file, or move the folder away."
        ) from None


def _read_run_file(folder: Path) -> dict[str, Any] | None:
    with suppress(InputError):
        return _read_json(folder / "run.json", "run file")
    return None


def _read_json(path: Path, what: str) -> dict[str, Any]:
    return parse_json(read_text(path, what, _MAX_BYTES), f"The {what} {path}")
