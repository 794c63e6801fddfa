import numpy as np
import pytest
import torch
from gymnasium import spaces

import ballyhoo
from ballyhoo.training.network.passes import AutogradPasses, passes_for
from ballyhoo.training.network.soap import Soap
from ballyhoo.training.network.stock import Network


def network(*layers):
    torch.manual_seed(0)
    return Network(spaces.Box(0, 1, (7,)), spaces.Discrete(3), layers)


@pytest.mark.parametrize("threads", [1, 2, 3, 50])
def test_the_written_out_chain_rule_agrees_with_autograd(threads):
    rng, results = np.random.default_rng(0), []
    observations, gradient = rng.normal(size=(1601, 7)).astype("f4"), rng.normal(size=(1601, 4)).astype("f4")
    for make in (AutogradPasses, lambda net: passes_for(net, 4096, threads)):
        passes = make(net := network(9, 5, 6))
        # Weights that change after the passes are built, as an optimiser changes them, must count.
        for parameter in net.parameters():
            parameter.data += 0.1
        outputs = passes.forward(observations)
        passes.backward(gradient)
        results.append([outputs, *(parameter.grad.numpy() for parameter in net.parameters())])
    for expected, found in zip(*results, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=2e-4)


def test_soap_solves_badly_conditioned_least_squares_faster_than_adam():
    def final_loss(optimizer_class):
        net = network()
        inputs = torch.randn(200, 7) * torch.logspace(0, -2, 7) @ torch.linalg.qr(torch.randn(7, 7)).Q
        inputs[:, 0] = 0
        targets, optimizer = inputs @ torch.randn(7, 4) + 1, optimizer_class(net.parameters(), lr=0.03)
        for _ in range(300):
            optimizer.zero_grad()
            (loss := (net(inputs) - targets).square().mean()).backward()
            optimizer.step()
        return loss.item()

    assert final_loss(Soap) < final_loss(torch.optim.Adam) / 2


def test_soap_takes_groups_a_scheduler_a_closure_and_a_saved_state():
    def stepped(weight, frozen, steps, state=None):
        optimizer = Soap([{"params": weight}, {"params": frozen, "lr": 0}], lr=0.1)
        schedule = torch.optim.lr_scheduler.ConstantLR(optimizer, factor=0.5, total_iters=100)
        if state:
            optimizer.load_state_dict(state)

        def closure():
            optimizer.zero_grad()
            (loss := (weight @ weight.T - frozen).square().sum()).backward()
            return loss.item()

        losses = []
        for _ in range(steps):
            losses.append(optimizer.step(closure))
            schedule.step()
        return losses, optimizer.state_dict()

    def start():
        return torch.arange(6.0).reshape(2, 3).requires_grad_(), torch.eye(2, requires_grad=True)

    whole, _ = stepped(*start(), 30)
    weight, frozen = start()
    first, state = stepped(weight, frozen, 1)
    # Adam's first step is as long as its learning rate.
    assert (start()[0] - weight).flatten().tolist() == pytest.approx([0.05] * 6, rel=1e-4)
    assert first + stepped(weight, frozen, 29, state)[0] == pytest.approx(whole)
    assert whole[-1] < whole[0]
    assert torch.equal(frozen, torch.eye(2))


@pytest.mark.parametrize(
    ("group", "fault"),
    [({"weight_decay": 0.1}, "only setting"), ({"lr": -1}, "0 or more"), ({"params": torch.ones(4097, 1)}, "4,096")],
)
def test_soap_refuses_a_group_that_it_cannot_honour(group, fault):
    with pytest.raises(ballyhoo.InputError, match=fault):
        Soap([{"params": torch.ones(2)}, {"params": torch.ones(2)} | group], lr=0.1)


def test_threads_give_one_policy_on_any_number_of_cores(tmp_path, monkeypatch):
    def weights(name):
        recipe = {"threads": 2, "rollout_steps": 8, "eval_games": 0}
        trained = ballyhoo.train("circus-divas", tmp_path / name, steps="30k", target=20, recipe=recipe)
        first_weight, _ = trained.policy.layers[0]
        return first_weight

    on_all_cores = weights("all")
    monkeypatch.setattr("ballyhoo.training.network.passes.usable_threads", lambda: 1)
    assert np.array_equal(weights("one"), on_all_cores)
