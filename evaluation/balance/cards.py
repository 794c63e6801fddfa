"""What each kind of card is worth: change it for one from the deck, and play the same games again."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ballyhoo.envs.engine.batch import Batch
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.evaluation.balance.choices import choices_of
from ballyhoo.evaluation.balance.design import Design
from ballyhoo.evaluation.balance.worth import RESULT_NAMES, Worth, counted_losses
from ballyhoo.evaluation.match import Match, Measure, Watcher, results

# A kind of card is in few hands, so it needs this many times the study's games.
_GAMES_MULTIPLE = 3


class _OneCard(Watcher):
    """Picks one of the subject's cards from a deck, and files each game's result under that card's kind.

    With `swap`, the card is first changed for one that was left in the deck.
    """

    def __init__(self, batch: Batch, seats: np.ndarray, *, deck: int, seed: int, swap: bool) -> None:
        super().__init__(batch, seats)
        choices, games = choices_of(batch.rules), batch.records.copy()
        assert choices.take_card, "a game with decks must say how to take a card"
        rng = np.random.default_rng(derive_seed(seed, "cards", deck, int(games["stream"][0])))
        self._kinds = choices.decks(batch.rules)[deck]
        self._picked = choices.take_card(batch.rules, games, seats, deck, rng)
        if swap:
            batch.put(np.arange(batch.num_games), games)

    def measures(self) -> Mapping[str, Measure]:
        ends = results(self.batch, self.seats)
        measures: dict[str, Measure] = {}
        for number, kind in self._kinds.items():
            picked = self._picked == number
            for result in RESULT_NAMES.values():
                measures[f"{kind.name}.{result}"] = np.asarray(ends[result]) * picked, picked
        return measures


def worth_of_cards(design: Design, games: int, seed: int) -> tuple[list[Worth], str]:
    """What a player loses when a card in its hand is changed, and in words how that was measured."""
    rules, agent = design.rules, design.card_player
    if agent is None:
        return [], ""
    decks = choices_of(rules).decks(rules)
    match = Match(rules, [agent] * rules.players, games * _GAMES_MULTIPLE, seed)
    kept = replace(match, watchers=[partial(_OneCard, deck=deck, seed=seed, swap=False) for deck in decks]).play()
    worths = []
    for deck, kinds in decks.items():
        swapped = replace(match, watchers=[partial(_OneCard, deck=deck, seed=seed, swap=True)]).play()
        for name, words in kinds.values():
            if kept[f"{name}.score"].count:
                worths.append(Worth(name, counted_losses(rules, kept, swapped, prefix=f"{name}."), words=words))
    return worths, (
        f"For each deck, one seat of {agent.label} had a card changed for a random one left in the deck, and played "
        f"the same {match.games:,} games again, all on fresh deals. A negative loss means that the card is worse than "
        "average."
    )
