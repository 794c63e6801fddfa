"""A sweep's figures are of what their labels say."""

import csv

import ballyhoo

GAME = "step-right-up"


def rows_of(swept):
    return list(csv.DictReader((swept.folder / "table.csv").read_text().splitlines()))


def test_a_balance_sweep_has_one_kind_of_player_and_names_it(tmp_path):
    grid = {"hire_prices": [[2, 4, 7, 13, 20], [1, 3, 5, 8, 12]]}
    rows = rows_of(ballyhoo.sweep(GAME, "balance", grid, tmp_path, games=100, deals=2))
    assert [row["agent"] for row in rows] == ["optimal", "optimal"]
    assert all("no expert is fitted for all the rules compared" in row["notes"] for row in rows)


def test_an_eval_sweep_names_the_policy_of_each_row_and_keeps_its_notes(tmp_path):
    grid = {"players": [2, 3], "start_coins": [4]}
    swept = ballyhoo.sweep(GAME, "eval", grid, tmp_path, agent="pretrained", vs="greedy", games=60)
    rows = rows_of(swept)
    assert [row["agent"] for row in rows] == ["pretrained (default)", "pretrained (three-players)"]
    assert ["was trained for Step Right Up (players = 3)" in row["notes"] for row in rows] == [False, True]
    for text in swept.table().markdown(), (tmp_path / "report.html").read_text(), str(swept.to_json()):
        assert "was trained for Step Right Up (players = 3)" in text


def test_an_eval_sweep_shows_regret_first_where_there_is_a_yardstick(tmp_path):
    swept = ballyhoo.sweep(GAME, "eval", {"start_coins": [3, 4]}, tmp_path, agent="expert", vs="greedy", games=20)
    assert swept.figure_names[0] == "regret"
    assert swept.points[0].figures["regret"].mean == 0
