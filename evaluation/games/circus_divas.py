"""Circus Divas for reports and balance studies: how a circus is run, and what it can be forbidden."""

from typing import ClassVar

import numpy as np

from ballyhoo.envs.circus_divas.rules import DICE, Action, CircusDivasRules, Phase
from ballyhoo.evaluation.balance.choices import Choices
from ballyhoo.evaluation.play_statistics import PlayStatistics, Topic

_BANDS = ("0-19", "20-39", "40-59", "60-79", "80-99", "100+")


class CircusStatistics(PlayStatistics):
    rules: CircusDivasRules
    topics: ClassVar = {
        "hires": Topic("Whom they hire", "Hires a game", DICE),
        "hiring": Topic(
            "When they stop hiring", "Share of chances to hire taken", _BANDS, True, "Dollars held, as % of the target"
        ),
        "consoling": Topic("Whom they console", "Share consoled, given the choice", DICE, True),
        "tantrums": Topic("Tantrums", "Times a game", ("consolations", "releases")),
    }

    def decided(self, rows: np.ndarray, games: np.ndarray, masks: np.ndarray, actions: np.ndarray) -> None:
        tantrum = games["phase"] == Phase.TANTRUM
        hired = actions < Action.DONE
        money = games["money"][np.arange(len(games)), games["player"]]
        band = np.minimum((len(_BANDS) - 1) * money // self.rules.target, len(_BANDS) - 1)
        self.count("hires", rows, actions, 1, hired)
        self.count("hiring", rows, band, hired, ~tantrum)
        self.count("consoling", rows, games["die"], actions == Action.CONSOLE, tantrum)
        self.count("tantrums", rows, actions - Action.CONSOLE, 1, tantrum)

    def finished(self, games: np.ndarray, seats: np.ndarray) -> None:
        self.once_a_game("hires")
        self.once_a_game("tantrums")


def choices(rules: CircusDivasRules) -> dict[str, list[str]]:
    """Each performer, and each answer to a tantrum."""
    performers = {f"the {die}": [f"hire {die}"] for die in DICE}
    return performers | {"consoling": ["console"], "releasing": ["release"]}


CHOICES = Choices(choices, either_or=frozenset({"consoling", "releasing"}), first_round=1)
