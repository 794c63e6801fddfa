"""`ballyhoo solve`"""

import re
from typing import Annotated, Any

import typer

import ballyhoo
from ballyhoo.cli import arguments as shared
from ballyhoo.cli import output
from ballyhoo.core.errors import InputError, brief


def _cards(option: str, text: str | None, count: int | None) -> list[list[int]]:
    cards = [card.strip() for card in (text or "").split(",")]
    if not all(re.fullmatch(r"([1-5])(?!\1)[1-5]?", card) for card in cards) or len(cards) != (count or len(cards)):
        raise InputError(
            f"A hand needs --nouns and --descriptors, each with a card for every round, as in {option} 12,3,45. "
            f"A card is one or two different faces from 1 to 5. {option} was {brief(text) if text else 'missing'}."
        )
    return [[int(face) for face in card] for card in cards]


def command(
    game: shared.Game,
    nouns: Annotated[str | None, typer.Option(metavar="12,3,45", help="Solve this hand: each Noun's faces.")] = None,
    descriptors: Annotated[str | None, typer.Option(metavar="23,5,14", help="Each Descriptor's faces.")] = None,
    deals: Annotated[int | None, typer.Option(metavar="N", help="Deals to sample. [default: 300]")] = None,
    seed: shared.Seed = 0,
    as_json: shared.Json = False,
    **settings: Any,
) -> None:
    """Give the value of perfect play, and the best openings.

    In Step Right Up that is the most coins on average, which is not the same as the best chance of winning.
    """
    rules, hand = ballyhoo.make_rules(game, **settings), None
    if nouns is not None or descriptors is not None:
        given = {"nouns": nouns, "descriptors": descriptors}
        hand = {deck: _cards(f"--{deck}", text, getattr(rules, "rounds", None)) for deck, text in given.items()}
    solved = ballyhoo.solve(rules, hand=hand, deals=deals, seed=seed)
    output.print_result(solved, solved.blocks(), "json" if as_json else "table")
