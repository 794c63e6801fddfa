"""An agent with a memory, and a check of the ids that it was given."""

from collections import defaultdict

import numpy as np
import torch

import ballyhoo
from ballyhoo.envs.adapters.spaces import best_legal

RULES = ballyhoo.make_rules("step-right-up", players=3, rounds=2)


class Recurrent(ballyhoo.Agent):
    """A small GRU. It notes all that each id sees and does."""

    def __init__(self, rules, seed=None, log=None):
        super().__init__(rules, seed)
        with torch.random.fork_rng():
            torch.manual_seed(0)
            self.cell = torch.nn.GRUCell(rules.layout.size, len(rules.action_names)).double()
        self.states, self.log = {}, log or Log()

    @torch.no_grad()
    def act_in_games(self, observations, masks, ids):
        ids = ids.tolist()
        assert self.log.ended.isdisjoint(ids)
        assert len(set(ids)) == len(ids)
        before = torch.stack([self.states.get(it, torch.zeros(masks.shape[1]).double()) for it in ids])
        after = self.cell(torch.tensor(observations).double(), before)
        self.states |= zip(ids, after, strict=True)
        actions = best_legal(after.numpy(), masks)
        for it, *step in zip(ids, observations, masks, actions, strict=True):
            self.log.steps[it].append(step)
        return actions

    def end_games(self, ids):
        for it in ids.tolist():
            del self.states[it]
            self.log.ended.add(it)


class Log:
    def __init__(self):
        self.steps, self.ended = defaultdict(list), set()

    def __call__(self, rules, seed):
        return Recurrent(rules, seed, self)


def check_each_id_is_one_seat_of_one_game(log):
    assert len(log.steps) > 1
    for steps in list(log.steps.values())[:40]:
        observations, _, actions = map(np.array, zip(*steps, strict=True))
        hands, played = (RULES.layout.read(observations, name) for name in ("hand", "played"))
        assert len(np.unique(hands @ (1 << np.arange(5)) + played[:, 0], axis=0)) == 1
        assert RULES.layout.read(observations, "hand")[0].any(axis=-1).all()
        alone = Recurrent(RULES)
        replayed = [alone.act_in_games(seen[None], mask[None], np.ones(1, int))[0] for seen, mask, _ in steps]
        assert replayed == actions.tolist()
