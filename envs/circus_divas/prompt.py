"""A position of Circus Divas in a prompt's words."""

from collections.abc import Sequence

from ballyhoo.envs.circus_divas.rules import DICE, CircusDivasRules, Phase
from ballyhoo.envs.text.prompts import Seen

_ME, _RIVAL = 0, 1


def position(rules: CircusDivasRules, seen: Seen) -> list[str]:
    """The lines for one observation."""
    stage = f"Round {seen['round']}" if seen["round"] else "The opening hires, before round 1"
    if seen["extra_show"]:
        stage += ", an extra show"
    return [
        f"{stage}. The opener is {'you' if seen['opener'] else 'your rival'}.",
        f"You have ${seen['money'][_ME]}. Your performers: {_dice(seen['troupe'][_ME])}.",
        f"Your rival has ${seen['money'][_RIVAL]}. Their performers: {_dice(seen['troupe'][_RIVAL])}.",
        f"In the pool: {_dice(seen['pool'])}.",
        *_decision(seen),
    ]


def _decision(seen: Seen) -> list[str]:
    if not any(seen["phase"]):
        return ["The game is over."]
    mover = _ME if seen["my_move"] else _RIVAL
    if not seen["phase"][Phase.TANTRUM]:
        order = "first" if seen["phase"][Phase.HIRING_FIRST] else "second"
        return [f"{'You are' if mover == _ME else 'Your rival is'} hiring {order}."]
    die = seen["tantrum"].index(1)
    to_roll = [0] * die + [seen["waiting"]] + seen["troupe"][mover][die + 1 :]
    return [
        f"Taken so far tonight: ${seen['earned'][_ME]} by you, ${seen['earned'][_RIVAL]} by your rival.",
        f"In {'your' if mover == _ME else 'their'} show, a {DICE[die]} is having a tantrum. "
        f"Still to roll in it: {_dice(to_roll)}.",
    ]


def _dice(counts: Sequence[int]) -> str:
    return ", ".join(die for die, count in zip(DICE, counts, strict=True) for _ in range(count)) or "none"
