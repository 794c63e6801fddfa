import ballyhoo
from ballyhoo.agents.naming.builtin import builtin
from ballyhoo.evaluation.match import CHUNK
from ballyhoo.evaluation.race import race

RULES = ballyhoo.make_rules("circus-divas")


def entries(*names, games):
    found = race(RULES, [builtin(name, RULES) for name in names], builtin("greedy", RULES), games, seed=0)
    return [(entry.agent.name, entry.games) for entry in found]


def test_weak_agents_drop_out_at_once_and_close_ones_play_on():
    best, second, last = entries("random", "heuristic", "pretrained", games=100 * CHUNK)
    assert (best[0], second[0], last) == ("pretrained", "heuristic", ("random", CHUNK))
    assert CHUNK < best[1] == second[1] < 100 * CHUNK


def test_agents_that_play_alike_are_not_played_to_the_end():
    assert entries("heuristic", "heuristic", games=100 * CHUNK) == [("heuristic", CHUNK)] * 2


def test_one_game_is_enough_to_name_a_winner():
    assert [games for _, games in entries("random", "heuristic", games=1)] == [1, 1]
