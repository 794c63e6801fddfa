import numpy as np
import pytest
from scipy.stats import chisquare

import ballyhoo
from ballyhoo.agents.baselines.circus_divas import SeventyRule
from ballyhoo.agents.naming.builtin import baselines

VARIANTS = [
    ("circus-divas", {}),
    ("circus-divas", {"dice_sets": 4, "target": 1000, "start_money": 300}),
    ("circus-divas", {"target": 5, "start_money": 4}),
    ("step-right-up", {"players": 6, "preset": "boomtown", "refunds_from": "anyone", "allow_debt": True}),
    ("step-right-up", {"players": 1, "rounds": 5, "hire_prices": [0] * 5, "payouts": [1000] * 6}),
    ("step-right-up", {"rounds": 2, "hire_prices": [], "open_hands": True, "payouts": [0] * 6}),
]


@pytest.mark.parametrize("name", baselines("circus-divas"))
@pytest.mark.parametrize(("game", "options"), VARIANTS)
def test_baselines_make_only_legal_moves_in_any_position(name, game, options):
    games = ballyhoo.batch(game, 200, seed=0, **options)
    agent, wanderer = ballyhoo.agent(name, games, seed=0), ballyhoo.agent("random", games, seed=1)
    for step in range(150):
        actions = agent.act_batch(games.observations, games.masks)
        assert games.masks[np.arange(200), actions].all()
        games.step(actions if step % 3 else wanderer.act_batch(games.observations, games.masks))


def test_random_is_uniform_over_the_legal_actions():
    masks = np.tile(np.array([1, 0, 0, 1, 0, 0, 0, 0, 1], np.int8), (30_000, 1))
    counts = np.bincount(ballyhoo.agent("random", "circus-divas", seed=0).act_batch(None, masks))
    assert np.flatnonzero(counts).tolist() == [0, 3, 8]
    assert chisquare(counts[[0, 3, 8]]).pvalue > 0.01


def test_the_circus_heuristic_beats_the_seventy_dollar_rule():
    (result,) = ballyhoo.evaluate("circus-divas", "heuristic", [SeventyRule], games=30_000, seed=1).results
    assert result.score.low > 0.5


def test_the_selling_heuristic_averages_four_coins():
    (result,) = ballyhoo.evaluate("step-right-up", "heuristic", ["random"], games=120_000, seed=1, players=1).results
    assert result.money.low > 4.0


def test_the_heuristic_reads_the_target():
    def choice_against_41_dollars(target):
        env = ballyhoo.env("circus-divas", target=target, start_money=40)
        env.reset(seed=0, options={"rolls": [20]})
        for action in ("hire d20", "done", "done"):
            env.step(env.action_names.index(action))
        return env.action_names[ballyhoo.agent("heuristic", env).act(env.last()[0])]

    assert (choice_against_41_dollars(41), choice_against_41_dollars(100)) == ("done", "hire d12")


def test_either_method_gives_the_other():
    class One(ballyhoo.Agent):
        def act(self, observation):
            return np.flatnonzero(observation["action_mask"])[-1]

    class Many(ballyhoo.Agent):
        def act_batch(self, observations, masks):
            return masks.argmax(axis=1)

    games = ballyhoo.batch("circus-divas", 3, seed=0)
    assert ballyhoo.agent(One, games).act_batch(games.observations, games.masks).tolist() == [6, 6, 6]
    assert ballyhoo.agent(Many, games).act({"observation": games.observations[0], "action_mask": games.masks[0]}) == 0
    with pytest.raises(ballyhoo.InputError, match="must define act or act_batch"):
        ballyhoo.Agent(games.rules)


def test_observations_of_other_rules_are_refused():
    games = ballyhoo.batch("step-right-up", 2, players=1)
    with pytest.raises(ballyhoo.InputError, match="observations are shaped"):
        ballyhoo.agent("heuristic", "step-right-up").act_batch(games.observations, games.masks)
