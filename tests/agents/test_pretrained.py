import pytest

import ballyhoo
from ballyhoo.agents.naming.builtin import Pretrained, shipped
from ballyhoo.configs.config_file import preset_names
from ballyhoo.envs.catalog import load_game
from tests.envs.tables import GAMES

SHIPPED = [(game, preset) for game in GAMES for preset in shipped(game)]


def test_the_promised_agents_are_shipped():
    for game in GAMES:
        assert set(shipped(game)) == set(preset_names(game)) - {"quick"}
    assert {policy.rules.players for policy in shipped("step-right-up").values()} == set(range(1, 7))


@pytest.mark.parametrize(("game", "preset"), SHIPPED)
def test_each_is_small_says_what_made_it_and_beats_the_simple_baselines(game, preset):
    rules = ballyhoo.make_rules(game, preset=preset)
    agent = ballyhoo.agent("pretrained", rules)
    assert (load_game(game).part(Pretrained).folder / f"{preset}.safetensors").stat().st_size < 1_000_000
    assert (agent.policy.rules, agent.note) == (rules, "")
    assert agent.policy.value_head is not None
    assert agent.policy.command.startswith(f"ballyhoo train {game} --preset {preset} ")
    results = ballyhoo.evaluate(rules, "pretrained", ["random", "greedy", "cautious"], games=1800).results
    assert [result.verdict for result in results] == ["stronger"] * 3


@pytest.mark.parametrize("players", range(2, 7))
def test_in_boomtown_it_beats_the_heuristic_at_every_table(players):
    found = ballyhoo.evaluate(
        "step-right-up", "pretrained", "heuristic", games=12_000, preset="boomtown", players=players
    )
    assert found.results[0].score.low > 1 / players


def test_under_other_rules_the_nearest_plays_and_says_so():
    agent = ballyhoo.agent("pretrained", ballyhoo.make_rules("step-right-up", preset="boomtown", start_coins=9))
    assert agent.note.startswith("was trained for Step Right Up (hire_prices = [1, 2, 3, 4, 5])")
    agent = ballyhoo.agent("pretrained", ballyhoo.make_rules("step-right-up", hire_prices=[9]))
    assert agent.note == "was trained for Step Right Up, not for these rules"


def test_rules_that_none_can_play_are_refused():
    with pytest.raises(ballyhoo.InputError, match=r"No pretrained agent can play Step Right Up \(rounds = 2\)"):
        ballyhoo.agent("pretrained", ballyhoo.make_rules("step-right-up", rounds=2))
