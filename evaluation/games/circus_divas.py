"""Circus Divas for balance studies: what a circus can be forbidden."""

from ballyhoo.envs.circus_divas.rules import DICE, CircusDivasRules
from ballyhoo.evaluation.balance.choices import Choices


def choices(rules: CircusDivasRules) -> dict[str, list[str]]:
    """Each performer, and each answer to a tantrum."""
    performers = {f"the {die}": [f"hire {die}"] for die in DICE}
    return performers | {"consoling": ["console"], "releasing": ["release"]}


CHOICES = Choices(choices, either_or=frozenset({"consoling", "releasing"}), first_round=1)
