"""After raising PROMPT_VERSION, write its sample with: python -m tests.text.test_prompts"""

import re
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from ballyhoo.envs.text.prompts import PROMPT_VERSION, Prompter
from tests.text.speakers import Greedy, legal

SAMPLES = Path(__file__).parents[1] / "samples"
TABLES = {
    "circus-divas": ("circus-divas", {}),
    "close-circus": ("circus-divas", {"dice_sets": 3, "target": 14}),
    "step-right-up": ("step-right-up", {}),
    "boomtown": ("step-right-up", {"preset": "boomtown", "players": 3, "start_coins": 9, "refunds_from": "anyone"}),
    "solitaire": ("step-right-up", {"preset": "solitaire", "allow_debt": True, "keep_employees": False}),
    "open-hands": ("step-right-up", {"players": 4, "rounds": 4, "open_hands": True}),
}
every_table = pytest.mark.parametrize("table", TABLES)


def decisions(table, steps, games):
    """The rules, and the observations and masks of some random play."""
    game, options = TABLES[table]
    batch = ballyhoo.batch(game, games, seed=0, **options)
    agent, seen = ballyhoo.agent("random", batch, seed=0), []
    for _ in range(steps):
        seen.append((batch.observations.copy(), batch.masks.copy()))
        batch.step(agent.act_batch(*seen[-1]))
    return batch.rules, *map(np.concatenate, zip(*seen, strict=True))


def sample_text(version):
    """For each table: a whole prompt, which is a retry, and then the last position seen in each phase."""
    parts = []
    for table in TABLES:
        rules, observations, masks = decisions(table, 60, games=4)
        prompter = Prompter(rules, version)
        phases = rules.layout.read(observations, "phase").argmax(axis=1)
        places = {phase: at for at, phase in enumerate(phases)}
        parts.append(prompter.prompt(observations[0], masks[0], "roll is not legal now"))
        parts += [prompter.situation(observations[at], masks[at]) for at in sorted(places.values())]
    return "\n\n----\n\n".join(parts) + "\n"


@pytest.mark.parametrize("version", range(1, PROMPT_VERSION + 1))
def test_the_prompts_are_those_of_their_version(version):
    sample = (SAMPLES / f"prompts-version{version}.txt").read_text(encoding="utf-8")
    assert sample_text(version) == sample, "New wording needs a new PROMPT_VERSION and sample."


@every_table
def test_different_positions_never_share_a_prompt(table):
    """So nor do those with different best moves, since a yardstick too sees only the observation."""
    rules, observations, masks = decisions(table, 60, games=8)
    prompter, seen_at = Prompter(rules), {}
    for observation, mask in zip(observations, masks, strict=True):
        prompt = prompter.prompt(observation, mask)
        assert np.array_equal(seen_at.setdefault(prompt, observation), observation)
        assert re.findall(r"\[(.*?)\]", prompt) == legal(prompt)
        assert sorted(legal(prompt)) == sorted(prompter.legal_moves(mask))
    assert len(seen_at) > 100


@every_table
def test_an_agent_that_reads_only_the_prompt_makes_greedys_moves(table):
    rules, observations, masks = decisions(table, 60, games=8)
    ours, greedys = (ballyhoo.agent(it, rules).act_batch(observations, masks) for it in (Greedy, "greedy"))
    assert ours.tolist() == greedys.tolist()


def test_a_prompt_is_the_same_whatever_the_rival_holds():
    prompts = set()
    for rivals in ([[1], [2], [3]], [[4, 5], [2, 3], [5]]):
        env = ballyhoo.env("step-right-up", observation="text")
        hands = [{"nouns": cards, "descriptors": cards} for cards in ([[1, 2], [3], [4]], rivals)]
        env.reset(options={"first": 0, "hands": hands})
        prompts.add(env.observe("player_0"))
    (prompt,) = prompts
    assert "In hand: noun 1 {1,2}, noun 2 {3}, noun 3 {4}, descriptor 1 {1,2}" in prompt
    assert [card.word for deck in env.rules.decks for card in deck if card.word in prompt] == []


def test_the_first_move_listed_is_as_likely_as_any_and_a_retry_keeps_the_order():
    rules, observations, masks = decisions("circus-divas", 60, games=32)
    prompter, lowest_first, expected = Prompter(rules), 0, 0
    for place in np.unique(observations, axis=0, return_index=True)[1]:
        listed = legal(prompter.situation(observations[place], masks[place]))
        assert listed == legal(prompter.situation(observations[place], masks[place], "why"))
        lowest_first += listed[0] == prompter.legal_moves(masks[place])[0]
        expected += 1 / len(listed)
    assert lowest_first == pytest.approx(expected, rel=0.15)


if __name__ == "__main__":
    with (SAMPLES / f"prompts-version{PROMPT_VERSION}.txt").open("x", encoding="utf-8") as file:
        file.write(sample_text(PROMPT_VERSION))
