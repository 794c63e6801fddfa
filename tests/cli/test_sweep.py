import json
import shlex
from pathlib import Path

import pytest

import ballyhoo
from ballyhoo.evaluation.stats.tally import across
from ballyhoo.experiments.sweeps.cells import load_cell
from ballyhoo.experiments.sweeps.grids import axes_from

EVAL = "sweep circus-divas eval --vs random --games 200 --jobs 1 --out s --json"
SAMPLE = Path(__file__).parent.parent / "samples" / "sweep-cell-format1.json"


@pytest.fixture
def unreported(monkeypatch):
    """Drawing is the slow part of a small sweep."""
    monkeypatch.setattr("ballyhoo.experiments.sweeps.sweep.find_spec", lambda module: None)


def statuses(ran):
    return [cell["status"] for cell in json.loads(ran.out)["cells"]]


def test_a_rerun_does_only_what_is_missing(cli, unreported):
    first = cli(f"{EVAL} --agent greedy --grid target=20,30 --seeds 0-1")
    assert statuses(first) == ["done"] * 4
    wider = cli(f"{EVAL} --agent greedy --grid Target=20..40:10 --seeds 0-1")
    assert statuses(wider) == ["kept"] * 4 + ["done"] * 2
    assert wider.json["points"][:2] == first.json["points"]
    assert statuses(cli(f"{EVAL} --agent cautious --grid target=20")) == ["done"]
    assert statuses(cli(f"{EVAL} --agent greedy --grid target=20 --games 300")) == ["done"]
    assert (
        Path("s/table.csv").read_text().startswith("target,agent,seeds,regret,regret low,regret high,score vs random,")
    )


def test_a_point_is_the_mean_of_its_seeds(cli, unreported):
    (point,) = cli(f"{EVAL} --agent greedy --grid target=20 --seeds 0,4,7").json["points"]
    runs = [
        ballyhoo.evaluate("circus-divas", "greedy", "random", games=200, seed=seed, target=20) for seed in (0, 4, 7)
    ]
    expected = across([run.results[0].score.mean for run in runs])
    assert point["figures"]["score vs random"] == {"mean": expected.mean, "ci95": expected.ci95}


def test_a_failed_cell_is_reported_and_tried_again(cli):
    command = f"{EVAL} --agent tests.experiments.accidents:Fussy --grid target=5,30,40"
    ran = cli(command)
    assert (ran.status, statuses(ran)) == (1, ["failed", "failed", "done"])
    assert "target=5, seed 0: start_money (10) must be below target" in ran.err
    assert "target=30, seed 0: RuntimeError: <b>not thirty</b>" in ran.err
    assert "&lt;b&gt;not thirty" in Path("s/report.html").read_text()
    assert statuses(cli(command)) == ["failed", "failed", "kept"]


def test_a_changed_policy_is_not_served_from_the_old_cells(cli, unreported):
    policy = ballyhoo.agent("pretrained", "circus-divas").policy
    policy.save("mine")
    assert statuses(cli(f"{EVAL} --agent mine")) + statuses(cli(f"{EVAL} --agent mine")) == ["done", "kept"]
    ballyhoo.Policy(policy.rules, [(-weight, bias) for weight, bias in policy.layers]).save("mine")
    assert statuses(cli(f"{EVAL} --agent mine")) == ["done"]


def test_a_damaged_cell_is_run_again_and_a_newer_one_is_left_alone(cli, unreported):
    first = cli(f"{EVAL} --agent greedy").json
    (cell,) = Path("s/cells").glob("*.json")
    cell.write_text(cell.read_text()[:50])
    with pytest.warns(UserWarning, match="damaged"):
        assert (
            ballyhoo.sweep("circus-divas", "eval", {}, "s", agent="greedy", vs="random", games=200).to_json() == first
        )
    cell.write_text('{"format": 2}')
    assert "Upgrade Ballyhoo" in cli(f"{EVAL} --agent greedy").err
    assert cell.read_text() == '{"format": 2}'


def test_the_stored_sample_still_opens():
    figures, result = load_cell(SAMPLE)
    assert figures["score vs random"].ci95 == result["matches"][0]["ci95"]


def test_training_and_balance_sweeps_and_their_stored_commands(cli, unreported):
    recipe = {"steps": 1024, "num_games": 64, "rollout_steps": 16, "eval_games": 40}
    trained = ballyhoo.sweep("circus-divas", "train", {"train.layers": [[8], [8, 8]]}, "t", recipe=recipe)
    assert [len(ballyhoo.Policy.load(cell.result["folder"]).layers) for cell in trained.cells] == [2, 3]
    curves = cli("report t --json").json["groups"]
    assert sorted(group["name"] for group in curves) == ["layers=[8, 8]", "layers=[8]"]
    assert len(cli("report t --set train.layers=8 --json").json["groups"]) == 1
    grid = {"preset": ["default", "boomtown"]}
    balanced = ballyhoo.sweep("step-right-up", "balance", grid, "b", agent="heuristic", games=100, rounds=2)
    assert [point.figures["rounds"].mean for point in balanced.points] == [2, 2]
    for swept in (trained, balanced):
        assert statuses(cli("", *shlex.split(swept.command)[1:], "--json")) == ["kept"] * 2


def test_values_are_read_as_people_type_them():
    typed = ["a=[1,2],[3]", "b=own, anyone", "c=1e-3,0.5", "d=2M,500k", "e=true,false", "f=2..4"]
    read = [[[1, 2], [3]], ["own", "anyone"], [0.001, 0.5], [2_000_000, 500_000], [True, False], [2, 3, 4]]
    assert [list(values) for values in axes_from(typed).values()] == read


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("eval --agent random --grid target=11..1000 --seeds 0-10", "10,890 cells"),
        ("train --grid target=1..1000000000 --seeds 1-1000000000", "1,000,000,000,000,000,000 cells"),
        ("eval --agent random --grid targt=20", "Did you mean 'target'?"),
        ("eval --agent random --grid target", "option=values"),
        ("eval --agent random --grid target=20,20", "same value twice"),
        ("eval --agent random --grid target=30..20", "no values"),
        ("eval --agent random --grid target=x,y", "No cell of the grid can be run"),
        ("eval --agent random --grid train.steps=1,2", "changes nothing"),
        ("eval --agent random --grid preset=tiny", "Unknown circus-divas preset"),
        ("eval --agent random --seeds 4-0", "runs backwards"),
        ("eval --agent random --out .", "neither empty nor a sweep's"),
        ("eval --agent gredy", "Did you mean 'greedy'?"),
        ("eval", "needs an agent"),
        ("train --agent random", "takes no --agent"),
        ("trian", "Did you mean 'train'?"),
    ],
)
def test_bad_input_is_refused_before_any_work(cli, arguments, message):
    Path("table.csv").touch()
    ran = cli(f"sweep circus-divas {arguments}")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
    assert list(Path().iterdir()) == [Path("table.csv")]
