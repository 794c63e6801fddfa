"""A run's `run.json`, which says what made it, and its `config.toml`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast

import tomli_w

from ballyhoo.configs import config_file
from ballyhoo.core.errors import InputError, as_list, brief, choose, whole_number
from ballyhoo.core.files import check_format, parse_json, read_text
from ballyhoo.envs.catalog import game_id, rules_from_dict
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.regret import REGRET_MEASURES, RegretMeasure, RegretSample
from ballyhoo.training.catalog import KINDS, train_table
from ballyhoo.training.learner import Input
from ballyhoo.training.run import migration
from ballyhoo.training.run.checkpoint import newest_checkpoint
from ballyhoo.training.run.origin import Origin, checked_name
from ballyhoo.training.run.schedule import Schedule
from ballyhoo.training.run.spec import Spec

FORMAT = 4
RUN_FILE, CONFIG = "run.json", "config.toml"
_MAX_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Description:
    """All of `run.json`.

    Attributes:
        versions: The software with which the run began.
        draws_moves: Whether the agent that was measured draws its moves.
    """

    spec: Spec
    origin: Origin
    versions: Mapping[str, str]
    draws_moves: bool = False

    def to_json(self) -> dict[str, Any]:
        spec = self.spec
        inputs = {
            role: {
                key: value for key, value in asdict(known).items() if key == "identity" or value not in (None, False)
            }
            for role, known in spec.inputs.items()
        }
        return {
            "format": FORMAT,
            "learner": spec.kind.kind,
            "name": self.origin.name or None,
            **spec.rules.to_dict(),
            "train": spec.recipe.model_dump(mode="json"),
            "seed": spec.seed,
            "inputs": inputs,
            "measured": _schedule_json(spec.schedule) if spec.schedule else None,
            "draws_moves": self.draws_moves,
            "flags": list(self.origin.flags),
            "totals": list(self.origin.totals),
            "command": self.origin.command(spec),
            "versions": dict(self.versions),
        }

    @classmethod
    def read(cls, folder: Path) -> "Description":
        """The description of the run in a folder of any format. No file is changed."""
        document, source = stored_document(folder), f"The run file {folder / RUN_FILE}"
        check_format(document.get("format"), FORMAT, source)
        document = migration.with_origin(document)
        try:
            if not isinstance(document.get("train"), dict):
                raise InputError(f"Its recipe should be a table, not {brief(document.get('train'))}.")
            recipe = KINDS[choose("learner", document.get("learner"), KINDS)].recipe_class.parse(document["train"])
            document = migration.with_inputs(document, recipe, folder)
            rules = rules_from_dict(document)
            inputs, schedule = _inputs_from(document.get("inputs")), _schedule_from(document.get("measured"), rules)
            spec = Spec(rules, recipe, document.get("seed", -1), inputs, schedule)
            flags = tuple(map(str, as_list("Its flags", document.get("flags"))))
            totals = tuple(whole_number("A total", it, 1) for it in as_list("Its totals", document.get("totals")))
            origin = Origin(flags, totals, checked_name(document.get("name")))
        except InputError as error:
            raise InputError(f"{source} cannot be used. {error}") from None
        versions = document["versions"] if isinstance(document.get("versions"), dict) else {}
        return cls(spec, origin, versions, document.get("draws_moves") is True)


def stored_document(folder: Path) -> dict[str, Any]:
    """What `run.json` holds, in its own format. If that is lost, each checkpoint has a copy."""
    try:
        return read_json(folder / RUN_FILE, "run file")
    except InputError as error:
        if (checkpoint := newest_checkpoint(folder)) and checkpoint.description:
            return checkpoint.description
        raise InputError(
            f"{error} Any policy in {folder} can still play. To train, restore the file, or move the folder away."
        ) from None


def read_json(path: Path, what: str) -> dict[str, Any]:
    """One of a run's JSON files. `what` names it in errors."""
    return parse_json(read_text(path, what, _MAX_BYTES), f"The {what} {path}")


def config_text(spec: Spec) -> bytes:
    """The rules and the recipe, for `--config`."""
    config = {"format": config_file.FORMAT, "game": game_id(spec.rules), "rules": spec.rules.to_dict()["rules"]}
    # TOML has no None, which a function's argument may be.
    train = {key: value for key, value in train_table(spec.recipe).items() if value is not None}
    return tomli_w.dumps(config | {"train": train}).encode(errors="replace")


def _inputs_from(table: Any) -> dict[str, Input]:
    try:
        return {role: Input(**known) for role, known in table.items()}
    except (TypeError, AttributeError):
        raise InputError(f"Its inputs should be a table of what is known of each, not {brief(table)}.") from None


def _schedule_json(schedule: Schedule) -> dict[str, Any]:
    sample = schedule.sample
    assert sample
    games = {"games": sample.games, "early_games": schedule.early_games, "seed": sample.seed, "deals": sample.deals}
    return {"at": list(schedule.regret_marks), **games, "measure": sample.measured}


def _schedule_from(table: Any, rules: Rules) -> Schedule | None:
    if table is None:
        return None
    if not isinstance(table, dict):
        raise InputError(f"Where it is measured should be a table, not {brief(table)}.")
    marks = [whole_number("A point to measure", it, 0) for it in as_list("The points to measure", table.get("at"))]
    games, seed = whole_number("games", table.get("games"), 1), whole_number("seed", table.get("seed"), 0)
    deals, early_games = (
        None if table.get(key) is None else whole_number(key, table[key], 1) for key in ("deals", "early_games")
    )
    measured = cast(RegretMeasure, choose("measure", table.get("measure", "gaps"), REGRET_MEASURES))
    return Schedule(marks, marks, RegretSample(rules, games, seed, deals, measured), early_games)
