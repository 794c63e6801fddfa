"""A run folder: the files of one spec, and how to read and mend them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ballyhoo.agents.learned.stored import load_stored
from ballyhoo.configs.recipe import RunRecipe
from ballyhoo.core.errors import InputError
from ballyhoo.core.files import LOCK, locked, write_atomically, write_json
from ballyhoo.core.versions import versions
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.stats.seeds import Figures, evaluation_figures
from ballyhoo.training.run import migration
from ballyhoo.training.run.checkpoint import CHECKPOINTS, newest_checkpoint
from ballyhoo.training.run.description import CONFIG, RUN_FILE, Description, config_text, read_json, stored_document
from ballyhoo.training.run.metrics import METRICS, Metrics, decisions_in, ends_with_a_whole_row, read_metrics
from ballyhoo.training.run.origin import Origin
from ballyhoo.training.run.sources import SOURCE
from ballyhoo.training.run.spec import Spec
from ballyhoo.training.run.state import Kept, State, state_of

EVALUATION = "evaluation.json"
# A key of the evaluation, which is there if the learner's agent was not one that can be stored.
NOT_STORED = "agent_not_stored"


@dataclass(frozen=True)
class Run:
    """A spec, and the folder that it goes in. The folder need not exist yet."""

    folder: Path
    spec: Spec
    origin: Origin = field(default_factory=Origin)

    @classmethod
    def exists(cls, folder: Path) -> bool:
        """Whether the folder holds a run, finished or not."""
        return any((folder / name).is_file() for name in (RUN_FILE, *CHECKPOINTS))

    @classmethod
    def load(cls, folder: Path) -> "Run":
        """The run in that folder."""
        if not cls.exists(folder):
            raise InputError(f"{folder} is not a run folder: it has no {RUN_FILE}.")
        stored = Description.read(folder)
        return cls(folder, stored.spec, stored.origin)

    @property
    def rules(self) -> Rules:
        return self.spec.rules

    @property
    def recipe(self) -> RunRecipe:
        return self.spec.recipe

    @property
    def seed(self) -> int:
        return self.spec.seed

    @property
    def command(self) -> str:
        """The command that repeats it."""
        return self.origin.command(self.spec)

    @property
    def policy_path(self) -> Path:
        return self.folder / self.spec.kind.weights_file.name

    @property
    def teacher(self) -> str | None:
        """Who taught its policy, or the one that it started from, if anyone did."""
        with suppress(InputError):
            return self.spec.kind.weights_file.header(self.policy_path).get("teacher")
        return None

    @property
    def has_learned(self) -> bool:
        """Whether its folder holds anything that training gave. Until then, another run may take its place."""
        names = (*CHECKPOINTS, self.policy_path.name, EVALUATION)
        return self.last_step() > 0 or any((self.folder / name).exists() for name in names)

    @property
    def finished(self) -> bool:
        """Whether it has trained to the end and been evaluated, and its files are whole."""
        total = self.recipe.total_steps
        with suppress(InputError):
            self.final_figures()
            is_trained = self.read_evaluation().get(NOT_STORED) or state_of(self.kept(), total, total) is State.TRAINED
            return bool(is_trained) and ends_with_a_whole_row(self.folder) and self.last_step() == total
        return False

    def kept(self) -> Kept | None:
        """The weights in the folder, if they are whole."""
        file = self.spec.kind.weights_file
        try:
            weights, header = load_stored(self.policy_path), file.header(self.policy_path)
        except InputError:
            return None
        if "finished" in header and isinstance(header.get("steps"), int):
            return Kept(weights, header["steps"], bool(header["finished"]))
        total = self.description().spec.recipe.total_steps
        has_ended = (self.folder / EVALUATION).exists() or self.last_step() == total
        return Kept(
            weights, *migration.older_weights(file, self.folder, stored_document(self.folder), has_ended, total)
        )

    def description(self) -> Description:
        """What its folder says now."""
        return Description.read(self.folder)

    def read_metrics(self) -> Metrics:
        """The rows of its curve."""
        return read_metrics(self.folder)

    def last_step(self) -> int:
        """The step of the last row of metrics, or 0."""
        with suppress(InputError, IndexError, KeyError):
            return round(self.read_metrics()[-1]["steps"])
        return 0

    def decisions(self) -> int:
        """The decisions that had really been made by the last row of metrics."""
        return round(decisions_in(self.read_metrics()[-1])) if self.last_step() else 0

    def read_evaluation(self) -> dict[str, Any]:
        """A finished run's results against the baselines, as `eval --json` gives them."""
        return read_json(self.folder / EVALUATION, "evaluation")

    def final_figures(self) -> Figures:
        """The headline figures of its evaluation."""
        return evaluation_figures(self.read_evaluation(), f"The evaluation {self.folder / EVALUATION}")

    def with_total(self, steps: int) -> "Run":
        """This run with another end: any that it has not passed, or that of its finished weights.

        Its folder changes when it is next described.
        """
        if steps == self.recipe.steps:
            return self
        spec = replace(self.spec, recipe=self.recipe.changed_to(steps=steps), schedule=None)
        changed = Run(self.folder, spec, replace(self.origin, totals=(*self.origin.totals, steps)))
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

    def check_unused(self) -> None:
        """Refuse a folder that has anything in it but a run which never learned anything."""
        folder = self.folder
        if self.exists(folder):
            with suppress(InputError):
                if not Run.load(folder).has_learned:
                    return
            raise InputError(f"{folder} already holds a run. Add --resume to go on with it, or choose another --out.")
        if folder.exists() and (not folder.is_dir() or any(entry.name != LOCK for entry in folder.iterdir())):
            raise InputError(f"{folder} exists and is not an empty folder. Choose another --out, or move it away.")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Make the folder if need be, and hold it against other processes."""
        with locked(self.folder, f"Another process is training in {self.folder}"):
            yield

    def clear(self) -> None:
        """Remove what Ballyhoo wrote for a run that never learned anything. Hold the folder."""
        for name in SOURCE, "tensorboard":
            shutil.rmtree(self.folder / name, ignore_errors=True)
        for pattern in METRICS, CONFIG, "init.safetensors", "teacher.safetensors", "opponent-*.safetensors", RUN_FILE:
            for path in self.folder.glob(pattern):
                path.unlink()

    def describe(self, draws_moves: bool | None = None) -> None:
        """Write `run.json` and `config.toml`, if they are lost or no longer say all that is so. Hold the folder."""
        for draft in self.folder.glob(".*.tmp"):
            draft.unlink()
        stored = self.description() if self.exists(self.folder) else None
        has_new_total = stored is not None and stored.spec.recipe.steps != self.recipe.steps
        if stored and has_new_total and len(self.origin.totals) <= len(stored.origin.totals):
            raise InputError(
                f"{self.folder} has since been made a run of {stored.spec.recipe.steps:,} steps. Go on with that run "
                "by `ballyhoo train --resume`, or move it away."
            )
        config, path = config_text(self.spec), self.folder / CONFIG
        if has_new_total or not path.exists() or _is_cut_short(path, config):
            write_atomically(path, config)

        now = self._described(stored, draws_moves)
        if now != stored:
            self._say_whether_weights_are_final()
            write_json(self.folder / RUN_FILE, now.to_json())
        elif _is_lost(self.folder / RUN_FILE):
            write_json(self.folder / RUN_FILE, stored_document(self.folder))

    def _described(self, stored: Description | None, draws_moves: bool | None) -> Description:
        if stored is None:
            return Description(self.spec, self.origin, versions(), bool(draws_moves))
        # What made a finished run is on record, and today's code did not.
        is_over = stored.spec.recipe.steps == self.recipe.steps and (self.folder / EVALUATION).exists()
        origin = replace(stored.origin, totals=self.origin.totals, name=self.origin.name or stored.origin.name)
        draws_moves = stored.draws_moves if draws_moves is None else draws_moves
        spec = stored.spec.vouched_for_by(self.spec) if is_over else self.spec
        return Description(spec, origin, stored.versions or versions(), draws_moves)

    def _say_whether_weights_are_final(self) -> None:
        """Older weights say so only through the `run.json` that is about to be replaced."""
        if (kept := self.kept()) and "finished" not in self.spec.kind.weights_file.header(self.folder):
            kept.weights.save(self.policy_path, kept.steps, kept.final)


def _is_cut_short(path: Path, whole: bytes) -> bool:
    text = path.read_bytes()
    return len(text) < len(whole) and whole.startswith(text)


def _is_lost(path: Path) -> bool:
    try:
        read_json(path, "run file")
    except InputError:
        return True
    return False
