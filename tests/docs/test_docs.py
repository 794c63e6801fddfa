import json
import re
import subprocess
import sys
import textwrap

import pytest
import yaml

import ballyhoo
from docs.generate import DOCS, refreshed

PAGES = [DOCS.parent / "README.md", DOCS.parent / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_generated_tables_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert refreshed(text) == text, "run: python -m docs.generate"


def test_a_stale_table_is_noticed():
    assert "`hire d20`" in refreshed("<!-- table: actions circus-divas -->\nstale\n<!-- end -->")


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_python_snippets_run(page, tmp_path, monkeypatch):
    """A page's snippets run in order, as a reader would paste them."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "snippet"}
    for snippet in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        exec(compile(textwrap.dedent(snippet), page.name, "exec"), names)
    assert "ballyhoo" in names


def test_every_page_is_in_the_readme_and_in_the_sites_navigation():
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    navigation = str(yaml.safe_load((DOCS.parent / "mkdocs.yml").read_text(encoding="utf-8"))["nav"])
    pages = [f"docs/{page.name}" for page in DOCS.glob("*.md")]
    assert [page for page in pages if page not in readme or page not in navigation] == []


@each_page
def test_no_install_line_replaces_the_readers_torch(page):
    """A pin swaps a CPU build of any other version for a CUDA one."""
    pinning = re.findall(r".*pip install.*torch==.*", page.read_text(encoding="utf-8"))
    assert [line for line in pinning if not line.startswith("pip show --quiet torch || ")] == []


def test_the_changelog_and_the_citation_have_this_version():
    assert f"\n## {ballyhoo.__version__}\n" in (DOCS.parent / "CHANGELOG.md").read_text(encoding="utf-8")
    assert yaml.safe_load((DOCS.parent / "CITATION.cff").read_text(encoding="utf-8"))["version"] == ballyhoo.__version__


@pytest.mark.slow
def test_the_manuals_learner_is_short_and_gets_a_report_in_one_command(tmp_path):
    page = (DOCS / "your-own-learner.md").read_text(encoding="utf-8")
    code = re.search(r"<!-- learner -->\n```python\n(.*?)```", page, re.DOTALL)[1]
    assert len(code.splitlines()) <= 40
    (tmp_path / "mine.py").write_text(code)
    command = "benchmark mine:linear --tasks step-right-up --seeds 0 --steps 200k --jobs 1 --json".split()  # noqa: SIM905
    found = json.loads(subprocess.check_output([sys.executable, "-m", "ballyhoo", *command], cwd=tmp_path))
    task = found["tasks"]["step-right-up"]
    assert task["regret"] < task["baselines"]["greedy"]["regret"]
    assert "mine:linear" in (tmp_path / "runs/benchmark-mine-linear/report.html").read_text(encoding="utf-8")
