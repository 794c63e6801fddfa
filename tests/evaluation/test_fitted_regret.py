"""Regret by a fitted expert is what the agent really loses, and is never mixed with the sum of gaps."""

import json
from dataclasses import replace

import pytest

import ballyhoo
from ballyhoo.agents.naming.names import agent_factory
from ballyhoo.evaluation.regret import RegretSample
from ballyhoo.evaluation.reports.learning import Curves
from ballyhoo.evaluation.stats.seeds import across_seeds
from ballyhoo.evaluation.stats.tally import Estimate
from ballyhoo.experiments.benchmark.protocol import PROTOCOL
from ballyhoo.experiments.runs.curves import learning
from ballyhoo.training.run.checkpoint import newest_checkpoint
from ballyhoo.training.run.metrics import write_metrics
from ballyhoo.training.run.schedule import Schedule
from tests.text.speakers import Erratic, Mute

GAME = "step-right-up"
RULES = ballyhoo.make_rules(GAME)
TINY = {"steps": 1024, "num_games": 64, "rollout_steps": 16, "eval_games": 20}


def evaluated(rules, agent, **more):
    return ballyhoo.evaluate(rules, agent, regret=True, objective="win", **more)


def total(regret):
    return sum(loss.mean for loss in regret.by_kind.values())


def test_it_is_an_even_share_less_the_luck_adjusted_score_and_its_rows_add_up():
    rules = ballyhoo.make_rules(GAME, preset="boomtown")
    found = evaluated(rules, "pretrained", games=1200)
    regret = found.win_regret
    (match,) = ballyhoo.evaluate(rules, "pretrained", ["expert"], games=1200, luck_adjusted=True).results
    assert regret.score.ci95 == pytest.approx(match.adjusted.ci95, abs=1e-4)
    assert regret.per_game.mean == pytest.approx(0.5 - match.adjusted.mean, abs=1e-4)
    assert regret.by_kind["expert's error"].high < 0
    assert total(regret) == pytest.approx(regret.per_game.mean)
    assert regret.to_json()["sum_of_gaps"] == regret.sum_of_gaps.mean > regret.per_game.mean
    assert found.results[0].adjusted is None


@pytest.mark.slow
def test_an_agent_that_beats_a_short_fit_has_a_regret_below_0(tmp_path):
    ballyhoo.train(GAME, tmp_path, expert=True, recipe={"steps": 60, "rollout_size": 60, "eval_games": 0})
    found = evaluated(RULES, "heuristic", judge=tmp_path, games=600)
    regret, counted = found.win_regret, found.results[0].score
    assert regret.per_game.high < 0
    assert regret.sum_of_gaps.low > 0
    assert counted.low < regret.score.mean < counted.high
    assert "beats its judge" in regret.blocks()[-1]


@pytest.mark.parametrize("players", [2, 3])
def test_a_forfeit_loses_the_whole_share(players):
    rules = ballyhoo.make_rules(GAME, players=players)
    mute, erratic = (evaluated(rules, it, games=12).win_regret for it in (Mute, Erratic))
    assert mute.per_game.mean == pytest.approx(1 / players)
    assert mute.by_kind["forfeits"].mean == pytest.approx(1 / players, abs=0.06)
    assert total(erratic) == pytest.approx(erratic.per_game.mean)


def test_only_an_exact_regret_is_cut_at_0_across_seeds():
    seeds = [Estimate(mean, mean - 0.01, mean + 0.01) for mean in (-0.004, 0.002)]
    figures = [{"regret": it} for it in seeds]
    assert across_seeds(figures, fitted=True)["regret"].mean == pytest.approx(-0.001)
    assert across_seeds(figures)["regret"].low == 0
    curves = Curves("runs", RULES, "regret", {seed: {1: it} for seed, it in enumerate(seeds)}, [], [], [])
    assert curves.mean[1].mean == pytest.approx(-0.001)


def test_the_benchmark_measures_what_is_really_lost():
    sample = replace(PROTOCOL.schedule(PROTOCOL.tasks[GAME], 1).sample, games=200)
    agent = agent_factory("heuristic", RULES)
    regret = sample.measure(agent)
    assert sample.figure(agent).mean == pytest.approx(regret.per_game.mean, abs=1e-4)
    assert replace(sample, measured="gaps").figure(agent).mean == pytest.approx(regret.sum_of_gaps.mean, abs=1e-4)
    assert not any("sum of gaps" in note for note in ballyhoo.compare("ppo", "mmd").table().notes)


@pytest.mark.parametrize(("players", "points"), [(2, 5), (4, 2), (6, 1)])
def test_a_larger_table_has_fewer_points_of_regret(players, points):
    sample = RegretSample(ballyhoo.make_rules(GAME, players=players), 1200, 0)
    assert len(Schedule.even(32_000_000, sample).regret_marks) == points


def as_0_2_0_stored_it(run):
    """Put the sum of gaps where the regret is, and return it."""

    def older(rows):
        kept = [{key: it for key, it in row.items() if not key.startswith("regret")} for row in rows]
        return [{key.replace("sum_of_gaps", "regret"): it for key, it in row.items()} for row in kept]

    write_metrics(run.folder, older(run.read_metrics()))
    checkpoint = newest_checkpoint(run.folder)
    replace(checkpoint, metrics=older(checkpoint.metrics)).save(run.folder)
    document = run.read_evaluation()
    regret = document["win_regret"]
    regret["per_game"], regret["per_game_ci95"] = regret.pop("sum_of_gaps"), regret.pop("sum_of_gaps_ci95")
    (run.folder / "evaluation.json").write_text(json.dumps(document))
    return regret["per_game"]


def test_a_stored_sum_of_gaps_is_named_or_measured_again(tmp_path):
    run = ballyhoo.train(GAME, tmp_path / "seed-0", recipe=TINY).run
    lost = run.final_figures()["regret"].mean
    gaps = as_0_2_0_stored_it(run)
    assert "regret" not in run.final_figures()
    assert run.final_figures()["sum of gaps"].mean == gaps != pytest.approx(lost, abs=1e-4)
    assert learning([run]).groups[0].regret.measure.startswith("sum of gaps")
    assert ballyhoo.compare(tmp_path, tmp_path).tasks[GAME].first.mean == pytest.approx(lost, abs=1e-4)

    ballyhoo.train(GAME, run.folder, resume=True, recipe={"steps": 2048})
    rows = {row["steps"]: row for row in run.read_metrics()}
    assert rows[1024]["sum_of_gaps"] == pytest.approx(gaps)
    assert ["regret" in rows[steps] for steps in (1024, 2048)] == [False, True]
