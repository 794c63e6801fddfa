"""The built manual works from disk, with no network."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from docs.generate import DOCS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--site-dir", folder], cwd=DOCS.parent, check=True)
    return folder


@pytest.fixture
def page(site, browser):
    """The home page, in a browser that is offline. An error, or a request for anything else, fails the test."""
    page, faults = browser.new_context(offline=True).new_page(), []

    def check(request):
        if not request.url.startswith((site.as_uri(), "blob:", "data:")):
            faults.append(request.url)

    page.on("request", check)
    page.on("pageerror", lambda error: faults.append(error))
    page.goto((site / "index.html").as_uri())
    yield page
    assert faults == []


def test_search_finds_a_function_in_the_reference(page):
    page.get_by_role("textbox", name="Search").press_sequentially("per_player_gae")
    page.locator('.md-search-result a[href*="#ballyhoo.per_player_gae"]').click()
    expect(page.locator("article.md-content__inner")).to_contain_text("gae_lambda")


@pytest.mark.parametrize(
    ("start", "link", "words"),
    [
        ("index", "the notebook", "A tour of Ballyhoo"),
        ("docs/results", "Budgets", "benchmarks.budgets"),
        ("docs/integrations", "lookahead.py", "import ballyhoo"),
        ("docs/formats", "The compatibility tests", "test_pins.py"),
    ],
)
def test_links_out_of_the_manual_open_as_pages(site, page, start, link, words):
    page.goto((site / f"{start}.html").as_uri())
    article = page.locator("article.md-content__inner")
    article.get_by_role("link", name=link, exact=True).first.click()
    expect(article).to_contain_text(words)
