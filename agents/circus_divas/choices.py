"""What a balance study can take away from a player of Circus Divas."""

from ballyhoo.envs.circus_divas.rules import DICE, CircusDivasRules

#: A record's `round` during the first round.
FIRST_ROUND = 1
#: The choice, if any, that the finding speaks of.
HEADLINE = ""


def choices(rules: CircusDivasRules) -> dict[str, list[str]]:
    """Each choice, with the actions that make it."""
    return {**{f"the {die}": [f"hire {die}"] for die in DICE}, "consoling": ["console"], "releasing": ["release"]}
