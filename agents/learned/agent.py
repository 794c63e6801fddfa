"""The agent that plays a trained policy, in NumPy."""

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.core.errors import InputError
from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.engine.compiling import jit_cached
from ballyhoo.envs.rules import Rules

_LARGEST, _BELOW_ALL = np.finfo(np.float32).max, np.float32(-np.inf)


class LearnedAgent(Agent):
    """Takes the legal action that its policy rates highest or, with `sample`, draws one by its `probabilities`."""

    def __init__(self, policy: Policy, rules: Rules, seed: int | None = None, *, sample: bool = False) -> None:
        super().__init__(rules, seed)
        policy.check_fits(rules)
        self.policy, self.sample = policy, sample
        notes = [f"was taught by {policy.teacher}"] if policy.teacher else []
        if rules != policy.rules:
            notes.append(f"was trained for {policy.rules.summary()}, not for these rules")
        self.note = ", and ".join(notes)

    def act_batch(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        check_shapes(self.rules, observations, masks)
        with np.errstate(over="ignore", invalid="ignore"):
            logits = self.policy.logits(observations)
        if logits.shape != np.shape(masks):
            raise InputError(f"The policy gives logits of shape {logits.shape}, for masks of shape {np.shape(masks)}.")
        if self.sample:
            # With Gumbel noise added, the highest legal logit is a draw from their softmax.
            logits = logits + self.rng.gumbel(size=logits.shape).astype(np.float32)
        _likeliest(logits, np.asarray(masks) != 0, actions := np.empty(len(logits), np.int64))
        return actions

    def probabilities(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(N, actions) the chance that the policy gives each action; 0 for an illegal one."""
        from scipy.special import softmax  # here, since every game loads this module

        return softmax(np.where(masks != 0, self._logits(observations, masks).astype(np.float64), -np.inf), axis=1)

    def values(self, observations: np.ndarray) -> np.ndarray:
        """(N,) the reward that each observation's mover can still expect, by the policy's value head."""
        if np.shape(observations)[1:] != (size := self.rules.layout.size,):
            raise InputError(
                f"Under this agent's rules, observations are shaped (N, {size}), not {np.shape(observations)}."
            )
        return self.policy.values(observations)

    def _logits(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """Always finite, so that even absurd weights leave a legal action on top."""
        check_shapes(self.rules, observations, masks)
        with np.errstate(over="ignore", invalid="ignore"):
            return np.fmin(np.fmax(self.policy.logits(observations), -_LARGEST), _LARGEST)


@jit_cached()
def _likeliest(logits: np.ndarray, legal: np.ndarray, actions: np.ndarray) -> None:
    """`best_legal` of the finite logits, with no branch that the processor would mispredict."""
    for row in range(len(logits)):
        top, best = _BELOW_ALL, 0
        for action in range(legal.shape[1]):
            logit = logits[row, action]
            logit = min(logit, _LARGEST) if logit > -_LARGEST else -_LARGEST
            better = legal[row, action] & (logit > top)
            top, best = logit if better else top, action if better else best
        actions[row] = best
