"""Weights shared among card slots, and the recipes that use them."""

import numpy as np
import pytest

import ballyhoo
from ballyhoo.configs.settings import keyword_source, sources_of
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.slots import Slots
from ballyhoo.training.catalog import resolve

GAME = "step-right-up"
SMALL = {"steps": 4096, "num_games": 64, "rollout_steps": 16, "minibatch": 256, "epochs": 1, "eval_games": 0}


def swaps(rules):
    return load_game(rules).part(Slots).swaps(rules)


@pytest.mark.parametrize("options", [{"players": 1}, {"players": 3, "rounds": 4, "open_hands": True}])
def test_a_trained_policy_swaps_its_logits_with_the_slots_and_tells_cards_apart(tmp_path, options):
    policy = ballyhoo.train(GAME, tmp_path, recipe=SMALL, **options).policy
    seen = np.random.default_rng(0).random((20, policy.rules.layout.size), np.float32)
    logits, values = policy.logits(seen), ballyhoo.agent(policy, policy.rules).values(seen)
    for entries, actions in swaps(policy.rules):
        assert policy.logits(seen[:, entries]) == pytest.approx(logits[:, actions], abs=1e-6)
        assert ballyhoo.agent(policy, policy.rules).values(seen[:, entries]) == pytest.approx(values, abs=1e-4)
    assert np.abs(logits[:, 0] - logits[:, 1]).max() > 1e-4


@pytest.mark.parametrize("options", [{}, {"players": 3, "rounds": 4, "open_hands": True}])
def test_a_game_with_two_cards_swapped_goes_on_as_the_swap_says(options):
    rules = ballyhoo.make_rules(GAME, **options)
    for seed in range(12):
        deck, slot = seed % 2, seed // 2 % (rules.rounds - 1)
        one, other = (ballyhoo.batch(rules, 1, seed=seed, specialise=False) for _ in range(2))
        records, pair, agent = one.records.copy(), [slot, slot + 1], ballyhoo.agent("random", one, seed=seed)
        records["hand"][0, 0, deck, pair] = records["hand"][0, 0, deck, pair[::-1]]
        other.put(np.arange(1), records)
        while not one.done[0]:
            # Swaps are listed by deck, then by seat as the mover counts them, then by slot.
            hand = deck * rules.players + -int(one.players[0]) % rules.players
            entries, actions = swaps(rules)[hand * (rules.rounds - 1) + slot]
            assert np.array_equal(other.observations, one.observations[:, entries])
            assert np.array_equal(other.masks, one.masks[:, actions])
            move = agent.act_batch(one.observations, one.masks)
            one.step(move), other.step(actions[move])
            assert np.array_equal(one.rewards, other.rewards)


def test_a_users_own_layers_share_no_weights_unless_asked():
    assert resolve(GAME, [])[1].slot_units > 0
    assert resolve(GAME, [keyword_source({}, {"layers": [4]})])[1].slot_units == 0
    assert resolve(GAME, [keyword_source({}, {"layers": [8], "slot_units": 0.1})])[1].slot_units == 0.1


@pytest.mark.parametrize(
    ("game", "recipe", "cause"),
    [
        (GAME, {"layers": [4]}, "6 units or more"),
        (GAME, {"init": "pretrained"}, "fresh"),
        ("circus-divas", {}, "slots"),
    ],
)
def test_sharing_is_refused_where_it_cannot_work(tmp_path, game, recipe, cause):
    with pytest.raises(ballyhoo.InputError, match=cause):
        ballyhoo.train(game, tmp_path / "run", recipe=recipe | {"slot_units": 0.5})
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("options", "preset"),
    [
        ({"start_coins": 5}, "default"),
        ({"players": 1}, "solitaire"),
        ({"players": 1, "hire_prices": [1, 2, 3, 4, 5]}, "boomtown-solitaire"),
        ({"players": 5, "start_coins": 5}, "five-players"),
    ],
)
def test_with_no_preset_the_recipe_suits_the_rules(options, preset):
    assert resolve(GAME, [keyword_source(options, None)])[1] == resolve(GAME, sources_of(GAME, preset))[1]
    named = sources_of(GAME, "quick")
    assert resolve(GAME, [*named, keyword_source(options, None)])[1] == resolve(GAME, named)[1]
