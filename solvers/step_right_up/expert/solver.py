"""The expert's values from an observation, and the luck of a roll."""

import hashlib
import json
from pathlib import Path

import numpy as np

from ballyhoo.envs.adapters.spaces import check_shapes
from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.intrinsics import LANES
from ballyhoo.envs.engine.meter import Help, note_help
from ballyhoo.envs.step_right_up.rules import DICE_A_PITCH, Deck, Phase, Staff, StepRightUpRules
from ballyhoo.solvers.expert import Expert, ValueNetworks, Weights, not_fitted
from ballyhoo.solvers.step_right_up.decisions import SellingSolver
from ballyhoo.solvers.step_right_up.expert import self_play
from ballyhoo.solvers.step_right_up.expert.features import feature_count
from ballyhoo.solvers.step_right_up.expert.queries import Searcher

SHIPPED = Path(__file__).parent / "fitted"


class SellingExpert(SellingSolver, Expert):
    """Values are the mover's share of the win: exact in the game's last turn, and before it an estimate."""

    exact_part = "the last turn"
    note = "plays the last turn exactly, and before it by a fitted estimate of the chance of winning"

    def __init__(self, rules: StepRightUpRules, networks: ValueNetworks | None) -> None:
        super().__init__(rules, networks)
        phases, inputs = self.shape(rules)
        blank = Weights(
            *(np.zeros((phases, *rows), np.float32) for rows in ((inputs + 1, LANES), (LANES + 1, LANES), (LANES + 1,)))
        )
        self._searcher = Searcher(rules, networks.weights if networks else blank)

    @staticmethod
    def shape(rules: StepRightUpRules) -> tuple[int, int]:
        return 2 * rules.rounds - 1, feature_count(rules)

    @staticmethod
    def positions_a_game(rules: StepRightUpRules) -> int:
        return (2 * rules.rounds - 1) * rules.players

    @staticmethod
    def fitted_name(rules: StepRightUpRules) -> str:
        """The words and the order of the cards change nothing, and nor does the reward."""
        options = rules.model_dump(mode="json", exclude={"reward", "noun_deck", "descriptor_deck"})
        decks = [sorted(card.faces for card in deck) for deck in rules.decks]
        identity = hashlib.sha256(json.dumps([options, decks], sort_keys=True).encode()).hexdigest()
        return f"{rules.players}-players-{identity[:12]}"

    def is_exact(self, observations: np.ndarray) -> np.ndarray:
        last_round = self.rules.layout.read(observations, "round")[:, -1] == 1
        return last_round & (self.rules.layout.read(observations, "place") == self.rules.players - 1)

    def batch_values(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        note_help(Help.SOLVER)
        check_shapes(self.rules, observations, masks)
        games = self.games_seen(observations)
        if not self.can_value(observations):
            raise not_fitted(self.rules)
        values = self._searcher.action_values(games, np.shape(masks)[1])
        return np.where(np.asarray(masks) != 0, values.clip(0, 1), np.nan)

    def luck(
        self, before: np.ndarray, actions: np.ndarray, chosen: np.ndarray, after: np.ndarray, best: np.ndarray
    ) -> np.ndarray:
        """Each roll is measured by its own turn's values, whose means are exact however wrong the networks are."""
        rows, mover = np.arange(len(after)), before["player"]
        selling = np.isin(after["phase"], (Phase.PITCH, Phase.SALE))
        rolled = (before["phase"] != Phase.NOUN) & (before["phase"] != Phase.HIRING)
        goes_on = rolled & selling & (after["player"] == mover) & (after["round"] == before["round"])
        reached, ended = np.where(goes_on, best, chosen), rolled & ~goes_on
        # The turn as it stood once its Descriptor was played, which may have been in this step.
        turns, own = before[ended], (np.arange(ended.sum()), mover[ended])
        hand = turns["hand"][:, :, Deck.DESCRIPTOR]
        card = (
            hand[own] * (turns["phase"] == Phase.DESCRIPTOR)[:, None] & after["played"][ended, :, Deck.DESCRIPTOR][own]
        )
        hand[own] ^= card
        turns["played"][:, :, Deck.DESCRIPTOR][own] |= card
        turns["product"][:, Deck.DESCRIPTOR] |= card.max(axis=1, initial=0)
        reached[ended] = self._searcher.turn_values(turns, (after["money"] - before["money"])[rows, mover][ended])[1]
        luck = self.shared_out(before, reached - chosen)
        # In the last round a turn starts, and rolls, unasked. If that roll means jail, no decision shows it, so the
        # others are measured against their own mean.
        turns = after[began := selling & ~goes_on]
        first_roll, jail = self._searcher.turn_values(turns, np.zeros(len(turns)))
        at_once = (turns["staff"][np.arange(len(turns)), turns["player"], Staff.GOON] == 0) / 6**DICE_A_PITCH
        luck[began] += self.shared_out(turns, best[began] - (first_roll - at_once * jail) / (1 - at_once))
        return luck

    def rivals_parts(self, games: np.ndarray) -> np.ndarray:
        parts = super().rivals_parts(games)
        if self.rules.players > 2:
            parts *= self._searcher.rivals_values(games) + 1e-6
        return parts / parts.sum(axis=1, keepdims=True)

    def self_play(self, games: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        (phases, size), shape = self.shape(self.rules), (self.positions_a_game(self.rules), games, self.rules.players)
        inputs, targets = np.empty((*shape, size), np.float32), np.empty(shape, np.float32)
        estimator, search = self._searcher.estimator, self._searcher.search
        search.keys[:] = search.outlooks[:] = 0  # The weights may have changed.
        self_play.play(Batch(self.rules, games, seed).records, estimator, search, inputs, targets)
        return list(zip(inputs.reshape(phases, -1, size), targets.reshape(phases, -1), strict=True))
