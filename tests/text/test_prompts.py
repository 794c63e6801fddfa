"""Prompts and replies. After raising PROMPT_VERSION, write its sample with: python -m tests.text.test_prompts"""

import re
from pathlib import Path

import numpy as np
import pytest

import ballyhoo
from ballyhoo.envs.text.prompts import PROMPT_VERSION, Prompter
from tests.text.speakers import Greedy, legal

SAMPLE = Path(__file__).parents[1] / "samples" / f"prompts-version{PROMPT_VERSION}.txt"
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


def sample_text():
    """For each table: a whole prompt, which is a retry, and then the last position seen in each phase."""
    parts = []
    for table in TABLES:
        rules, observations, masks = decisions(table, 60, games=4)
        prompter = Prompter(rules)
        phases = rules.layout.read(observations, "phase").argmax(axis=1)
        places = {phase: at for at, phase in enumerate(phases)}
        parts.append(prompter.prompt(observations[0], masks[0], "roll is not legal now"))
        parts += [prompter.situation(observations[at], masks[at]) for at in sorted(places.values())]
    return "\n\n----\n\n".join(parts) + "\n"


def test_the_prompts_are_those_of_their_version():
    assert sample_text() == SAMPLE.read_text(encoding="utf-8"), "New wording needs a new PROMPT_VERSION and sample."


@every_table
def test_different_positions_never_share_a_prompt(table):
    """So nor do those with different best moves, since a yardstick too sees only the observation."""
    rules, observations, masks = decisions(table, 60, games=8)
    prompter, seen_at = Prompter(rules), {}
    for observation, mask in zip(observations, masks, strict=True):
        prompt = prompter.prompt(observation, mask)
        assert np.array_equal(seen_at.setdefault(prompt, observation), observation)
        assert re.findall(r"\[(.*?)\]", prompt) == legal(prompt) == prompter.legal_moves(mask)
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


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("[hire d6]", "hire d6"),
        ("I think [ HIRE\n D6 ] is best.", "hire d6"),
        ("[hired6]", "hire d6"),
        ("Not [hire d6] but [done], and never [hire d20] [1].", "done"),
        ("[[done]]", "done"),
        (" **Hire  d6.**\n", "hire d6"),
        ("I am not done", None),
        ("[hire d20]", None),
        ("[hire d6, done]", None),
        ("", None),
        pytest.param("[" * 99_994 + "[done]", "done", id="at the limit"),
        pytest.param("[" * 99_995 + "[done]", None, id="past the limit"),
    ],
)
def test_the_last_legal_move_in_a_reply_counts(reply, move):
    assert ballyhoo.read_move(reply, ["hire d6", "done"]) == move


if __name__ == "__main__":
    with SAMPLE.open("x", encoding="utf-8") as file:
        file.write(sample_text())
