import pytest

import ballyhoo
from examples import lookahead


@pytest.mark.slow
def test_the_rollout_agent_enters_a_tournament():
    assert lookahead.main(games=40).result("Rollout", "random").low > 0.5


@pytest.mark.slow
def test_rollouts_improve_on_a_weak_base():
    bolder = type("Bolder", (lookahead.Rollout,), {"base": "cautious"})
    assert ballyhoo.evaluate("step-right-up", bolder, "cautious", games=200).results[0].verdict == "stronger"
