import json

import gymnasium
import numpy as np
import pytest
from scipy.stats import chisquare

import ballyhoo
from tests.envs.tables import UNUSUAL_TABLES


def finish(env, seed):
    """All that the players see from here to the end of the next game, under random play."""
    agent, seen = ballyhoo.agent("random", env, seed), []
    for _ in range(2):
        for player in env.agent_iter():
            observation, reward, terminated, truncated, info = env.last()
            seen.append((player, observation["observation"].tobytes(), reward, terminated, truncated, info))
            env.step(None if terminated or truncated else agent.act(observation))
        env.reset()
    return seen


def played(game, options, seed, moves):
    env = ballyhoo.env(game, **options)
    env.reset(seed, {"rolls": [1, 2, 1, 1, 2, 2, 1] * (seed % 3)})
    agent = ballyhoo.agent("random", env, seed)
    for _ in range(moves):
        if not any(env.last()[2:4]):
            env.step(agent.act(env.last()[0]))
    return env


@pytest.mark.parametrize(("game", "options"), UNUSUAL_TABLES)
def test_a_restored_game_goes_on_identically_from_any_position(game, options):
    phases = set()
    for seed in range(40):
        env = played(game, options, seed, moves=seed)
        restored = ballyhoo.restore(ballyhoo.save(env))
        assert ballyhoo.save(restored) == ballyhoo.save(env)
        phases.add(ballyhoo.snapshot(env)["phase"])
        assert finish(restored, seed) == finish(env, seed)
    assert len(phases) >= 3


def test_a_snapshot_reads_as_the_table_does():
    env = ballyhoo.env("circus-divas")
    env.reset(options={"first": 1, "rolls": [1]})
    for action in ("hire d10", "done"):
        env.step(env.action_names.index(action))
    seen = ballyhoo.snapshot(env)
    assert (seen["troupes"], seen["money"], seen["tantrum"], seen["to_move"]) == ([[], ["d10"]], [10, 1], "d10", 1)


def test_a_viewers_snapshot_hides_the_rivals_cards():
    env = gymnasium.make("ballyhoo/StepRightUp-v0", opponent="cautious")
    env.reset(seed=0, options={"first": 1})
    mine, theirs = ballyhoo.snapshot(env, "player_0")["sellers"]
    assert None not in mine["nouns"]
    assert [card["played"] for card in theirs["nouns"] if card] == [True]
    assert None not in ballyhoo.snapshot(env)["sellers"][1]["nouns"]


def test_a_copy_depends_only_on_what_the_viewer_knows():
    def copy(seed, rivals_nouns, rolls):
        env = ballyhoo.env("step-right-up")
        hands = [{"nouns": nouns, "descriptors": [[1, 2], [3, 4], [4, 5]]} for nouns in ([[1], [2], [3]], rivals_nouns)]
        env.reset(seed, {"first": 0, "hands": hands, "rolls": rolls})
        before = ballyhoo.save(env)
        copied = ballyhoo.copy_for(env, "player_0", seed=7)
        np.testing.assert_array_equal(copied.last()[0]["observation"], env.last()[0]["observation"])
        assert ballyhoo.save(env) == before
        return copied

    one, another = copy(1, [[4], [5], [1, 5]], [6] * 9), copy(2, [[2, 3], [2, 4], [2, 5]], [])
    assert np.array_equal(one.batch.records, another.batch.records)


def test_copies_draw_unseen_cards_evenly_and_roll_their_own_dice():
    env = ballyhoo.env("step-right-up", players=3)
    env.reset(seed=0)
    viewer = env.possible_agents.index(env.agent_selection)
    copies = ballyhoo.copy_for(env, viewer, seed=0, num_games=3000)
    nouns = copies.records["card"][:, :3, 0, :3]
    assert all(len(set(cards.ravel())) == 9 for cards in nouns)
    counts = np.bincount(np.delete(nouns, viewer, axis=1).ravel(), minlength=20)
    assert np.flatnonzero(counts == 0).tolist() == sorted(nouns[0, viewer])
    assert chisquare(counts[counts > 0]).pvalue > 0.01
    copies.step([0] * 3000)
    copies.step([3] * 3000)
    assert len(np.unique(copies.records["dice"], axis=0)) == 56


def test_a_position_can_be_edited_but_not_into_an_impossible_one():
    document = json.loads(ballyhoo.save(played("circus-divas", {}, 0, moves=0)))
    document["position"]["money"] = [50, 50]
    assert ballyhoo.restore(json.dumps(document)).last()[0]["action_mask"][:7].all()
    document["position"]["pool"].append("d20")
    with pytest.raises(ballyhoo.InputError, match="must hold 1 of each die"):
        ballyhoo.restore(json.dumps(document))


def test_gymnasium_can_collect_frames():
    env = gymnasium.make("ballyhoo/CircusDivas-v0", render_mode="ansi_list")
    env.reset(seed=0)
    assert "For hire" in env.render()[0]
