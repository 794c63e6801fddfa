import re

import pytest

from docs.generate import DOCS, refreshed

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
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
        exec(compile(snippet, page.name, "exec"), names)
    assert "ballyhoo" in names
