"""Write the Markdown pages of results/."""

import platform
from pathlib import Path

from ballyhoo.core.threads import cores
from ballyhoo.core.versions import software, versions

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "results"
GAMES = ("circus-divas", "step-right-up")
BASELINES = ("random", "greedy", "cautious", "heuristic")


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def hardware():
    info = Path("/proc/cpuinfo")
    names = (
        [line.partition(": ")[2] for line in info.read_text().splitlines() if "model name" in line]
        if info.exists()
        else []
    )
    return f"{cores()} cores of {names[0] if names else platform.machine()}; {software(versions())}"


def publish(name, title, command, *paragraphs):
    """Write results/NAME.md, saying what made it."""
    text = "\n\n".join([f"# {title}", f"Made by `{command}`, on {hardware()}.", *paragraphs]) + "\n"
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)
