"""A mistake in Step Right Up, in words."""

import numpy as np

from ballyhoo.core.wording import counted
from ballyhoo.envs.step_right_up.cards import FACES, faces_text
from ballyhoo.envs.step_right_up.rules import EMPLOYEES, Deck, Phase, Staff, StepRightUpRules

_VERBS = {
    "roll": ("rolled again", "rolling again"),
    "stop": ("stopped", "stopping"),
    "raise": ("raised a", "raising a"),
    "lower": ("lowered a", "lowering a"),
    "hire": ("hired a", "hiring a"),
}


def describe_mistake(rules: StepRightUpRules, position: np.void, action: int, best: int, loss: float) -> str:
    """`position` is a record of `lookahead.POSITION`."""
    did, better = _deed(rules, position, action)[0], _deed(rules, position, best)[1]
    return f"in round {position['round'] + 1}, {_situation(position)}, {did}; {better} was {loss:.2f} coins better"


def _deed(rules: StepRightUpRules, position: np.void, action: int) -> tuple[str, str]:
    verb, _, subject = rules.action_names[action].partition(" ")
    if action < 2 * rules.rounds:
        card = f"the {verb.capitalize()} {faces_text(position['hand'][divmod(action, rules.rounds)])}"
        return f"played {card}", card
    if verb == "done":
        return ("stopped hiring", "hiring no more") if position["phase"] == Phase.HIRING else ("sold", "selling")
    did, doing = _VERBS[verb]
    return f"{did} {subject}".strip(), f"{doing} {subject}".strip()


def _situation(position: np.void) -> str:
    phase = position["phase"]
    if phase not in (Phase.PITCH, Phase.SALE):
        staff = [counted(count, kind) for kind, count in zip(EMPLOYEES, position["staff"], strict=True) if count]
        return f"with {', '.join([counted(position['coins'], 'coin'), *staff])}"
    facts = []
    if phase == Phase.PITCH:
        police = max(position["sixes"] - position["staff"][Staff.GOON], 0)
        facts += [counted(position["customers"], "customer"), f"{police} police"]
    if position["shills_left"]:
        dice = " ".join(str(face + 1) for face in range(FACES) for _ in range(position["dice"][face]))
        facts += [f"dice {dice or 'none'}", f"{counted(position['shills_left'], 'shill')} left"]
    if position["refund_faces"]:
        facts.append(f"refunds on {faces_text(position['refund_faces'])}")
    noun, descriptor = (faces_text(position["product"][deck]) for deck in Deck)
    return f"selling {noun} {descriptor} with {', '.join(facts)}"
