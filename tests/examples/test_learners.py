import pytest
import torch

import ballyhoo
from examples import card_network


def verdicts(evaluation):
    return {result.opponent: result.verdict for result in evaluation.results}


@pytest.mark.slow
def test_the_card_network_learns_and_treats_the_slots_alike(tmp_path):
    trained = card_network.main(tmp_path, steps="250k")
    assert verdicts(trained.evaluation)["random"] == "stronger"
    net, seen = trained.policy.to_torch(), torch.tensor(ballyhoo.batch("step-right-up", 50, seed=0).observations)
    swapped = seen.clone()
    swapped[:, net.hand] = seen[:, net.hand].unflatten(1, (2, 3, 5)).flip(2).flatten(1)
    torch.testing.assert_close(net(swapped)[0][:, [2, 1, 0]], net(seen)[0][:, :3])
