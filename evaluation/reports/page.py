"""A report: one HTML file with no script and no outside link, so that it works offline."""

import base64
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from ballyhoo.core.errors import InputError, printable, require_extra
from ballyhoo.core.files import write_atomically
from ballyhoo.core.options import toml_value
from ballyhoo.core.versions import software, versions
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.reports.charts import Chart
from ballyhoo.evaluation.stats.tables import Table

_MEDIA = {"svg": "image/svg+xml", "png": "image/png"}


@dataclass(frozen=True)
class Section:
    """A heading, and then whichever of these it has, in this order."""

    heading: str
    text: str = ""
    points: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    table: Table | None = None
    #: Captions, each with text that keeps its layout.
    exhibits: Sequence[tuple[str, str]] = ()
    #: The same, hidden until the caption is clicked.
    folded: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Page:
    """A finding, what shows it, and what repeats it."""

    title: str
    finding: str
    sections: Sequence[Section]
    rules: Sequence[Rules]
    sample: str
    commands: Sequence[str]
    notes: Sequence[str] = ()
    #: The software that made the results, if it was not this.
    made_with: Sequence[str] = ()
    intervals: bool = True
    #: Whether charts that are saved as files are saved as PDF too.
    for_print: bool = False

    def write(self, file: Path | None, folder: Path | None = None) -> None:
        """Write the page to `file`, and each chart as SVG and PNG into `folder`."""
        check_destination(file, folder)
        from ballyhoo.evaluation.reports.pictures import pictures

        charts = [chart for section in self.sections for chart in section.charts]
        drawn = {id(chart): dict(zip(_MEDIA, pictures([chart], list(_MEDIA)), strict=True)) for chart in charts}
        names = {id(chart): _file_name(number, chart.title) for number, chart in enumerate(charts, 1)}
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            for key, kinds in drawn.items():
                for kind, picture in kinds.items():
                    write_atomically(folder / f"{names[key]}.{kind}", picture)
            for chart in charts if self.for_print else ():
                write_atomically(folder / f"{names[id(chart)]}.pdf", *pictures([chart], ["pdf"]))
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, self._html(drawn, names))

    def _html(self, drawn: dict[int, dict[str, bytes]], names: dict[int, str]) -> str:
        from jinja2 import Environment, StrictUndefined

        from ballyhoo.evaluation.reports.pictures import NARROW, pictures

        def embedded(chart: Chart) -> dict[str, str]:
            links = {kind: _data_link(kind, picture) for kind, picture in drawn[id(chart)].items()}
            narrow = _data_link("svg", *pictures([chart], ["svg"], NARROW))
            return {**links, "narrow": narrow, "name": names[id(chart)]}

        environment = Environment(
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            finalize=lambda value: printable(value) if type(value) is str else value,
        )
        source = (files(__package__) / "templates" / "page.html").read_text(encoding="utf-8")
        return environment.from_string(source).render(
            page=self, embedded=embedded, toml=_toml, software=self.made_with or [software(versions())]
        )


def check_destination(file: Path | None, folder: Path | None = None) -> None:
    """Refuse a report that could not be written, before the work that it would describe."""
    if file is None and folder is None:
        return
    require_extra("plots", "A report", "matplotlib", "jinja2")
    if file is not None and file.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A report is a web page, so its name should end in .html, not {file}.")
    places = [] if file is None else [file.parent]
    if folder is not None:
        places.append(folder)
    try:
        if file is not None and file.is_dir():
            raise InputError(f"Cannot write the report to {file}: it is a folder.")
        for place in places:
            nearest = next(parent for parent in (place, *place.absolute().parents) if parent.exists())
            if not nearest.is_dir() or not os.access(nearest, os.W_OK):
                raise InputError(f"Cannot write in {place}: {nearest} is not a folder that can be written.")
    except OSError as error:
        raise InputError(f"Cannot write to {error.filename}: {error.strerror}.") from None


def is_a_report(file: Path) -> bool:
    """Whether a file's head is that of these pages."""
    with file.open("rb") as stream:
        return b"""content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">""" in stream.read(1000)


def _file_name(number: int, title: str) -> str:
    return f"{number:02}-{'-'.join(re.findall('[a-z0-9]+', title.lower()))[:60]}"


def _data_link(kind: str, picture: bytes) -> str:
    return f"data:{_MEDIA[kind]};base64,{base64.b64encode(picture).decode()}"


def _toml(rules: Rules) -> str:
    options = (f"{name} = {toml_value(value)}" for name, value in rules.to_dict()["rules"].items())
    return "\n".join([f'game = "{game_id(rules)}"', "", "[rules]", *options])
