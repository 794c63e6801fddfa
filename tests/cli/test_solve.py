import pytest


def test_the_value_and_the_best_opening(cli):
    solved = cli("solve circus-divas --set target=20 --json").json
    assert (solved["value"], solved["exact"]) == (pytest.approx(0.64726, abs=1e-4), True)
    assert solved["openings"][0] == {"move": "hire d4 and d6", "value": solved["value"]}


def test_one_hand_is_exact_and_says_what_it_maximises(cli):
    out = cli("solve step-right-up --nouns 12,3,45 --descriptors 23,5,14").out
    assert "4.39238" in out
    assert "not the same as its chance of winning" in out


def test_sampled_deals_have_an_interval(cli):
    solved = cli("solve step-right-up --deals 20 --set rounds=2 --json").json
    assert solved["ci95"][0] < solved["value"] < solved["ci95"][1]
    assert sum(opening["share_of_deals"] for opening in solved["openings"]) == pytest.approx(1)


def test_regret_in_words_and_json(cli):
    command = "eval circus-divas greedy --regret --games 600 --set target=20"
    assert "it hires and the best play passes" in cli(command).out
    regret = cli(f"{command} --json").json["regret"]
    assert regret["score_against_perfect"] == pytest.approx(0.5 - regret["per_game"])
    out = cli("eval step-right-up cautious --regret --games 60 --deals 3").out
    assert "share of optimal profit" in out
    assert "set of 3 deals" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve circus-divas --preset big-top", "too large to solve"),
        ("solve circus-divas --deals 5", "has no cards"),
        ("solve step-right-up --nouns 12,3,45", "--descriptors was missing"),
        ("solve step-right-up --nouns 12,3 --descriptors 1,2,3", "a card for every round"),
        ("solve step-right-up --nouns 11,3,6 --descriptors 1,2,3", "different faces from 1 to 5"),
        ("solve step-right-up --deals 0", "deals must be"),
        ("eval step-right-up random --regret --set refunds_from=anyone", "refunds_from = 'own'"),
        ("eval circus-divas random --deals 5", "has no deal"),
    ],
)
def test_what_cannot_be_solved_is_refused(cli, arguments, message):
    ran = cli(arguments)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
