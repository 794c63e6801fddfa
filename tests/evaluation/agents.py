"""Agents of Circus Divas that wait for the round limit."""

import numpy as np

import ballyhoo

HIRE_D4, DONE, CONSOLE, RELEASE = 0, 6, 7, 8
AT_THE_LIMIT = ballyhoo.make_rules("circus-divas", target=7, start_money=6, max_rounds=57)


def hires_last(die):
    """It hires only before the last round, so that one roll decides between a win and the limit."""

    class Late(ballyhoo.Agent):
        def act_batch(self, observations, masks):
            hire = self.rules.action_names.index(f"hire {die}")
            due = self.read(observations, "round") >= self.rules.max_rounds - 1
            return np.where(masks[:, CONSOLE], CONSOLE, np.where(due & (masks[:, hire] != 0), hire, DONE))

    return Late
