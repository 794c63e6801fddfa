"""The rules of Circus Divas in words, as a set of options makes them."""

from ballyhoo.core.wording import counted, listed
from ballyhoo.envs.circus_divas.rules import DICE, SIDES, CircusDivasRules

CREDIT = "Circus Divas is by Meltdown Games (meltdowngames.wordpress.com)."


def sections(rules: CircusDivasRules) -> dict[str, list[str]]:
    """Paragraphs, by heading."""
    return {
        "The aim": [
            f"You run one of two circuses in hard times. Be the richer when a round ends with ${rules.target} or more "
            "in somebody's cash box. Everything is played in the open."
        ],
        "Setting up": [
            f"Both circuses begin with ${rules.start_money}. Performers are dice, and {rules.dice_sets * len(DICE)} of "
            f"them wait in the pool: {rules.dice_sets} each of {listed(DICE)}.",
            "Chance picks an opener, who gets the first turn at hiring and performs first every night.",
        ],
        "Hiring": [
            f"A performer's fee is their number of sides, from ${SIDES[0]} to ${SIDES[-1]}, and is paid only once. "
            "Take as many as you like and can afford (`hire d6`), then say `done`."
        ],
        "A round": [
            "1. Each circus puts on a show. It collects $1 at the gate for every performer, and then rolls them from "
            "the smallest die up. Any face but a 1 is that many dollars.",
            "2. A 1 is a tantrum, and pays nothing. Either `console` the performer, who stays, or `release` them to "
            "the pool, where either circus can hire them for the full fee.",
            "3. You have one consolation a night. Once it is spent, whoever else rolls a 1 walks out. A release "
            "does not spend it.",
            "4. Both circuses hire, starting with the one that took less tonight. A coin settles a tie.",
        ],
        "The end": [
            f"Money is counted after the hiring, so you can spend your way back under ${rules.target}. Circuses that "
            "finish level play extra shows, with no hiring, until one is ahead.",
            "If both rings are empty and neither can be filled, it is a draw. After "
            f"{counted(rules.max_rounds, 'round')} with no result, the game stops and nobody wins.",
        ],
    }
