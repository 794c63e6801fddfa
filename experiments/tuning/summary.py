"""A finished search for a reader, and the file that keeps it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path
from statistics import median
from typing import Any

from ballyhoo.core.errors import InputError, brief
from ballyhoo.core.files import check_format, parse_json, read_text
from ballyhoo.core.options import settings_text, value_text
from ballyhoo.core.wording import counted
from ballyhoo.evaluation.reports.log_curves import Panels
from ballyhoo.evaluation.reports.page import Page, Section
from ballyhoo.evaluation.reports.scatter import Scatter
from ballyhoo.evaluation.stats.display import Shown
from ballyhoo.evaluation.stats.tables import Cell, Table, Worded
from ballyhoo.experiments.benchmark.protocol import OVERRUN, PROTOCOL
from ballyhoo.experiments.benchmark.search import Search, Trial
from ballyhoo.experiments.benchmark.summary import RELATIVE_REGRET
from ballyhoo.experiments.tuning.space import Choices, Range, space_from_json

FORMAT = 1
TUNING_FILE = "tuning.json"
_MAX_BYTES = 16 * 2**20
_NOTES = (
    f"Lower is better, but trials with a second seed come first. {RELATIVE_REGRET}",
    "These seeds and games are not the benchmark's. So few seeds give no interval, and the best was chosen by these "
    "figures, so they flatter it: report the benchmark's.",
)


@dataclass(frozen=True, repr=False)
class Tuning(Shown):
    """The result of a search for a learner's settings.

    Attributes:
        search: All that was tried, as a benchmark records it.
        folder: Where its runs and its report are. `benchmark` takes it as `tuned`.
        made_with: The software, and the command.
        runs: How many runs this call asked for.
        kept: How many of them had finished before.
    """

    search: Search
    folder: Path
    made_with: Mapping[str, str]
    runs: int = 0
    kept: int = 0

    @property
    def best(self) -> dict[str, Any]:
        """The setting that won: of the best three with the first seed, the best over both seeds."""
        return dict(self.search.best.settings)

    @property
    def trials(self) -> Sequence[Trial]:
        """In the order drawn: each one's `settings`, its `relative_regret`, that `by_seed`, and any `error`."""
        return self.search.trials

    @property
    def median(self) -> float | None:
        """The median trial's relative regret with the first seed, or None if half of the trials failed."""
        middle = median(trial.first_result for trial in self.trials)
        return middle if isfinite(middle) else None

    @property
    def edges(self) -> dict[str, str]:
        """For each key whose best value lies at the edge of its range or of all those tried: `low` or `high`."""
        ends = {}
        for key, values in space_from_json(self.search.space).items():
            tried = Choices(list({repr(it.settings[key]): it.settings[key] for it in self.trials}.values()))
            ends[key] = values.edge_at(self.best[key]) or tried.edge_at(self.best[key])
        return {key: end for key, end in ends.items() if end}

    @property
    def finding(self) -> str:
        """The best and the median, and then whatever should be put right."""
        best, space = self.search.best, space_from_json(self.search.space)
        sentences = [
            f"The best setting of {self.search.learner} is {settings_text(self.best)}, with a relative regret of "
            f"{best.relative_regret:.3f} over {counted(len(best.by_seed), 'seed')}."
        ]
        if self.median is not None and len(self.trials) > 1:
            least = min(trial.first_result for trial in self.trials)
            sentences.append(
                f"With the first seed, the median trial has {self.median:.3f}, which is {self.median / least:.2f} "
                "times the lowest."
            )
        for key, end in self.edges.items():
            if space[key].edge_at(self.best[key]):
                sentences.append(
                    f"The best {key} lies at the {end} edge of {space[key].text()}: widen that, if you can."
                )
            else:
                sentences.append(f"The best {key} is the {end}est that was tried: add trials beyond it.")
        if failed := sum(1 for trial in self.trials if trial.error):
            sentences.append(f"{failed:,} of {len(self.trials):,} trials failed.")
        if best.decisions and best.decisions > self.search.steps * (1 + OVERRUN):
            sentences.append(f"The best ran well past its budget, to {best.decisions:,} decisions, which flatters it.")
        return " ".join(sentences)

    def table(self) -> Table:
        """A row for each trial, with the best first."""
        seeds = self.search.seeds
        rows: list[list[Cell]] = []
        failures = []
        for number, trial in sorted(enumerate(self.trials, 1), key=lambda item: item[1].rank):
            settings = [_cell(trial.settings[key]) for key in self.search.space]
            by_seed = [*trial.by_seed, *[None] * (len(seeds) - len(trial.by_seed))]
            rows.append([str(number), *settings, *by_seed, trial.relative_regret])
            failures.append([f"This trial failed. {trial.error}"] if trial.error else [])
        headings = ["trial", *self.search.space, *(f"seed {seed}" for seed in seeds), "relative regret"]
        return Table(headings, rows, notes=_NOTES, row_notes=failures)

    def blocks(self) -> list[str | Table]:
        """Paragraphs and tables for a reader, in order. The last is the answer."""
        table, head = self.table(), f"Tuning {self.search.learner}: {self.search.effort}."
        return [head, replace(table, notes=(), row_notes=()), "\n".join(table.all_notes), self.finding]

    def page(self) -> Page:
        """A chart of each setting against the result, and the table."""
        panels = [self._panel(key, values) for key, values in space_from_json(self.search.space).items()]
        chart = Panels("Relative regret against each setting", "Relative regret", panels, "setting")
        text = "Each point is a trial, with the first seed. Lower is better. In a flat cloud, the setting did little."
        return Page(
            f"Tuning {self.search.learner}",
            self.finding,
            [Section("Each setting", text, charts=[chart]), Section("The trials", table=self.table())],
            [task.rules for name, task in PROTOCOL.tasks.items() if name in self.search.tasks],
            self.search.effort,
            [self.made_with["command"]],
            self.table().all_notes,
            [self.made_with["software"]],
            intervals=False,
            for_print=True,
        )

    def to_json(self) -> dict[str, Any]:
        """What `tune --json` prints, and `tuning.json` holds."""
        summaries = {"median": self.median, "edges": self.edges, "finding": self.finding}
        return {"format": FORMAT, **self.search.to_json(), **summaries, "made_with": dict(self.made_with)}

    @classmethod
    def load(cls, path: Path) -> "Tuning":
        """Read a search's file. Every summary is worked out again from its trials."""
        source = f"The tuning file {path}"
        document = parse_json(read_text(path, "tuning file", _MAX_BYTES), source)
        check_format(document.get("format"), FORMAT, source)
        try:
            made_with = {key: str(document["made_with"][key]) for key in ("software", "command")}
            found = cls(Search.from_json(document), path.parent, made_with)
            found.to_json()
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f"{source} is damaged ({brief(error)}). Run its search again to rewrite it.") from None
        return found

    def _panel(self, key: str, values: Range | Choices) -> Scatter:
        def point(trial: Trial) -> tuple[Any, float]:
            value = trial.settings[key]
            return (value if isinstance(values, Range) else value_text(value)), trial.first_result

        others = [point(trial) for trial in self.trials if not trial.error and trial is not self.search.best]
        series = {"the best": [point(self.search.best)], "other trials": others}
        if isinstance(values, Range):
            return Scatter(key, "Relative regret", series, (values.low, values.high), values.is_log, self.median)
        return Scatter(key, "Relative regret", series, list(map(value_text, values.values)), False, self.median)


def _cell(value: Any) -> Cell:
    """A number stays one in a CSV file, and keeps its own digits in a table."""
    return Worded.of(value, "") if type(value) in (int, float) else value_text(value)
