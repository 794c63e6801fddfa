"""Agents and tasks that go wrong. Worker processes import them from here."""

import os
import signal
import time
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


def wait_to_be_stopped(folder, workers):
    """Takes SIGTERM as training does, but can save only once that many workers have all been sent it."""
    me = os.getpid()
    signal.signal(signal.SIGTERM, lambda *_: (folder / f"told-{me}").touch())
    (folder / f"started-{me}").touch()
    for _ in range(3000):
        if len(list(folder.glob("told-*"))) == workers:
            (folder / f"saved-{me}").touch()
            return
        time.sleep(0.02)
    (folder / f"gave-up-{me}").touch()
