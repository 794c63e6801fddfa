import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import ballyhoo

NAME = "<img src=x onerror=alert(1)>$\\frac{猫$"
WORD = "<script>alert(1)</script>"
TINY = "--steps 1024 --set train.num_games=64 --set train.rollout_steps=16 --set train.eval_games=20"

# For each report: the command, and words that its page must show.
REPORTS = {
    "eval": ("eval step-right-up heuristic --vs greedy --games 60 --set rounds=2", ["rolls on", "--seed 0"]),
    "tournament": (f"tournament circus-divas random --games 60 --jobs 1 --set target=20 -- {NAME}", [NAME, "tantrum"]),
    "balance": ("balance step-right-up --agent greedy --games 100 --config cards.toml", [WORD, "Verdicts", "numpy"]),
    "sweep": ("sweep circus-divas eval --agent greedy --vs random --grid target=20..22 --games 20 --jobs 1", ["22"]),
    "curves": ("report seeds", ["across 2 seeds", "--seeds 0,1", "torch"]),
    "circus": ("replay circus-divas.json", [NAME[:20], "Luck and skill", "exact", "Better: "]),
    "sellers": ("replay step-right-up.json", [NAME[:20], "luckiest", "expert's estimate", "Better: "]),
}


@pytest.mark.parametrize("kind", REPORTS)
def test_a_report_opens_offline_with_no_error(kind, cli, browser):
    ballyhoo.agent("pretrained", "circus-divas").policy.save(NAME)
    Path("cards.toml").write_text(f"[rules]\nnoun_deck = {[[WORD, [1]]] * 4 + [['Owl', [1, 2]]] * 4}")
    if kind == "curves":
        cli(f"train circus-divas {TINY} --seeds 0-1 --jobs 1 --out seeds")
    command, words = REPORTS[kind]
    command, _, name = command.partition(" -- ")
    if replayed := command.startswith("replay"):
        file = Path(command.split()[1])
        cli(f"watch {file.stem} random --seed 1 --save {file}" + " --set target=20" * (kind == "circus"))
        record = json.loads(file.read_text())
        record["players"][0]["name"] = NAME[:20]
        file.write_text(json.dumps(record))
    ran = cli(f"{command} --report new/page.html" + " --charts charts" * (not replayed), *filter(None, [name]))
    assert ran.status == 0, ran.err

    address, heard = Path("new/page.html").resolve().as_uri(), []
    page = browser.new_page()
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda what: heard.append(what))
    page.on("request", lambda request: request.url.startswith((address, "data:")) or heard.append(request.url))
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("document.images.length && [...document.images].every(image => image.naturalWidth)")
    text = page.content() + page.text_content("body")
    assert [word for word in words if word not in text] == []
    assert page.locator("script, img[src=x]").count() == 0
    with page.expect_download() as download:
        page.get_by_role("link", name="PNG").first.click()
    assert (picture := download.value.path().read_bytes()).startswith(b"\x89PNG")
    if not replayed:
        assert picture == (Path("charts") / download.value.suggested_filename).read_bytes()
        roots = [ElementTree.parse(file).getroot().tag[-3:] for file in Path("charts").glob("*.svg")]
        assert roots == ["svg"] * page.locator("figure").count()
    assert heard == []
    page.close()


def test_a_report_names_its_extra_before_any_game(cli, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda module: None)
    ran = cli("eval circus-divas random --games 1000M --report page.html")
    assert (ran.status, "'plots' extra" in ran.err) == (2, True)


def test_a_report_says_why_it_has_no_regret(cli):
    cli("eval circus-divas greedy --vs random --games 2 --set dice_sets=3 --report page.html")
    assert "too large to solve" in Path("page.html").read_text()


def test_a_report_leaves_out_an_unmeasured_seed_and_replaces_only_a_report(cli):
    cli(f"train circus-divas {TINY} --set target=20 --seeds 0-1 --jobs 1 --out runs")
    for path in Path("runs/seed-1").iterdir():
        if path.is_file() and path.name not in ("run.json", "config.toml"):
            path.unlink()
    assert "stopped before it was first measured" in cli("report runs/seed-1").err
    assert [cli("report runs").status for _ in range(2)] == [0, 0]
    Path("report.html").write_text("<p>Mine</p>")
    assert "is not a report" in cli("report runs").err
    assert Path("report.html").read_text() == "<p>Mine</p>"
