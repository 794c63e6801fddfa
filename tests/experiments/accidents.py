"""Agents that go wrong. Worker processes import them from here."""

import os
import signal
from pathlib import Path

from ballyhoo.agents.baselines.circus_divas import Greedy


class Fatal(Greedy):
    """Plays as `greedy`, but kills a worker in mid-game: once, if it can leave a `marker` file, or else always."""

    def __init__(self, marker, client, rules, seed):
        super().__init__(rules, seed)
        self.marker, self.client, self.moves = marker, client, 0

    def act_batch(self, observations, masks):
        self.moves += 1
        if self.moves == 3 and os.getpid() != self.client and not (self.marker and Path(self.marker).exists()):
            if self.marker:
                Path(self.marker).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().act_batch(observations, masks)


class Fussy(Greedy):
    """Fails when the target is 30."""

    identity = "1"

    def act_batch(self, observations, masks):
        if self.rules.target == 30:
            raise RuntimeError("<b>not thirty</b>")
        return super().act_batch(observations, masks)
