import numpy as np
import pytest
from scipy.stats import chi2_contingency

import ballyhoo
from tests.envs.playing import habitual_moves, random_moves
from tests.envs.tables import UNUSUAL_TABLES

RICH = {"preset": "boomtown", "start_coins": 9}
TABLES = [*UNUSUAL_TABLES, *(("step-right-up", RICH | {"players": count}) for count in range(1, 7))]
TABLES += [("step-right-up", RICH | {"open_hands": True, "refunds_from": "anyone"})]


@pytest.mark.parametrize(("game", "options"), TABLES)
def test_imagined_games_give_the_observation_back_and_go_on_as_the_real_ones(game, options):
    real, rng, phases = ballyhoo.batch(game, 60, seed=0, autoreset=False, **options), np.random.default_rng(0), set()
    planner, rows = ballyhoo.agent("random", real, seed=0), np.arange(60)
    while len(rows := rows[~real.done[rows]]):
        phases |= set(real.records["phase"][rows].tolist())
        games = planner.imagine(real.observations[rows], num_games=3)
        assert np.array_equal(games.observations, real.observations[rows].repeat(3, axis=0))
        assert np.array_equal(games.masks, real.masks[rows].repeat(3, axis=0))
        assert not games.players.any()
        # With the real dice, a move leaves the planner with what the real player has.
        games.records["dice_stream"] = real.records["dice_stream"][rows].repeat(3)
        movers, moves = real.players[rows], random_moves(real.masks[rows], rng)
        games.step(moves.repeat(3))
        real.step(moves, rows)
        assert np.array_equal(games.money[::3, 0], real.money[rows, movers])
        stays = real.players[rows] == movers
        stays &= (real.rules.players == 1) | (game == "circus-divas") | (real.records["round"][rows] == 0)
        assert np.array_equal(games.observations[::3][stays], real.observations[rows][stays])
    assert len(phases) >= (3 if game == "circus-divas" else 4 + ("preset" in options))


@pytest.mark.parametrize("players", range(2, 7))
@pytest.mark.parametrize("moves", [0, 25])
def test_hidden_cards_are_drawn_as_copy_for_draws_them(players, moves):
    real = ballyhoo.batch("step-right-up", 1, seed=players, players=players, rounds=3)
    for _ in range(moves * players // 4):
        real.step(habitual_moves(real.observations, real.masks))
    me = int(real.players[0])
    copies = ballyhoo.copy_for(real, me, seed=0, num_games=4000).records["hand"][:, :players]
    games = ballyhoo.agent("random", real, seed=0).imagine(real.observations[0], 4000).records
    copies, imagined = np.roll(copies, -me, axis=1), games["hand"][:, :players]
    assert np.array_equal(imagined[:, 0], copies[:, 0])
    assert np.array_equal(imagined > 0, copies > 0)
    for deck in range(2):
        assert all(len(set(cards.ravel())) == 3 * players for cards in games["card"][:, :players, deck, :3])
        for rival in 1, players - 1:
            # The pair of a hand's two highest cards also shows whether they are drawn without replacement.
            pairs = [np.sort(it[:, rival, deck].astype(int))[:, -2:] @ [32, 1] for it in (imagined, copies)]
            counts = np.array([np.bincount(it, minlength=1024) for it in pairs])
            assert chi2_contingency(counts[:, counts.any(axis=0)]).pvalue > 1e-4


def test_it_takes_one_observation_or_many_and_a_seed_fixes_the_draw():
    env = ballyhoo.env("step-right-up")
    env.reset(seed=0)
    planner, seen = ballyhoo.agent("random", env, seed=0), env.last()[0]
    forms = seen, seen["observation"], [seen], seen["observation"][None]
    drawn = [planner.imagine(form, 5, seed=1).records for form in forms]
    assert all(np.array_equal(records, drawn[0]) for records in drawn[1:])
    first, second = planner.imagine([seen, seen], 50), planner.imagine(seen, 100)
    assert len({*first.records["dice_stream"], *second.records["dice_stream"]}) == 200
    assert ballyhoo.snapshot(first, row=99)["to_move"] == 0


@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_what_is_not_a_decision_is_refused(game):
    env = ballyhoo.env(game)
    env.reset(seed=0, options={"first": 0})
    planner, seen = ballyhoo.agent("random", env), env.last()[0]["observation"]
    for wrong in env.observe("player_1"), 0 * seen, np.nan * seen, seen[1:], seen[None][:0], "text", {}:
        with pytest.raises(ballyhoo.InputError, match="observation"):
            planner.imagine(wrong)
    with pytest.raises(ballyhoo.InputError, match="num_games"):
        planner.imagine([seen, seen], 2**20)
