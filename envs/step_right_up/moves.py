"""The moves of Step Right Up, explained to the person who must choose one."""

from ballyhoo.envs.step_right_up.cards import faces_of, faces_text
from ballyhoo.envs.step_right_up.rules import DICE_A_PITCH, Deck, Phase, Staff
from ballyhoo.envs.step_right_up.view import SellingScene, card_word, customers, supply
from ballyhoo.envs.wording import counted

_JOBS = {"goon": "cancels one police", "lawyer": "cancels one refund", "shill": "moves one die by one"}
_STEPS = {"raise": 1, "lower": -1}
# The phases in which each verb can be legal.
_WHEN = {
    "noun": (Phase.NOUN,),
    "descriptor": (Phase.DESCRIPTOR,),
    "roll": (Phase.PITCH,),
    "stop": (Phase.PITCH,),
    "raise": (Phase.PITCH, Phase.SALE),
    "lower": (Phase.PITCH, Phase.SALE),
    "hire": (Phase.HIRING,),
    "done": (Phase.SALE, Phase.HIRING),
}
_NOW = (
    "it is time to play a Noun",
    "it is time to play a Descriptor",
    "this is the Pitch, which goes on with roll or stop",
    "this is the Sale, which ends with done",
    "it is time to hire, or to say done",
)


def has_secrets(scene: SellingScene) -> bool:
    """Whether players hold anything that the others may not see."""
    return not scene.rules.open_hands


def is_secret(scene: SellingScene) -> bool:
    """Whether the choices at hand would give that away."""
    return has_secrets(scene) and bool(scene.game["phase"] <= Phase.DESCRIPTOR)


def describe(scene: SellingScene, action: int) -> str:
    """What a legal move does."""
    game, (verb, subject) = scene.game, _words(scene, action)
    if action < len(Deck) * scene.rules.rounds:
        deck, slot = divmod(action, scene.rules.rounds)
        return f"{card_word(scene, scene.mover, deck, slot)} {faces_text(game['hand'][scene.mover, deck, slot])}"
    if verb in _STEPS:
        return _shilling(scene, int(subject), int(subject) + _STEPS[verb])
    if verb == "hire":
        return f"{counted(scene.rules.hire_steps[game['hired']], 'coin')}; {_JOBS[subject]} each turn"
    if verb == "roll":
        return f"{DICE_A_PITCH} more dice: more customers, or more police"
    if verb == "stop":
        return f"go to the Sale with {counted(customers(scene), 'customer')}"
    return "sell, as the dice show" if game["phase"] == Phase.SALE else "hire no more"


def nicknames(scene: SellingScene, action: int) -> list[str]:
    """What else the mover may call a move."""
    verb, subject = _words(scene, action)
    if action < len(Deck) * scene.rules.rounds:
        return [card_word(scene, scene.mover, *divmod(action, scene.rules.rounds))]
    return {"hire": [subject], "done": ["pass", "sell"]}.get(verb, [])


def why_not(scene: SellingScene, action: int) -> str:
    """Why a move is illegal now."""
    game, (verb, subject) = scene.game, _words(scene, action)
    if game["phase"] not in _WHEN[verb]:
        return _NOW[game["phase"]]
    if verb == "roll":
        return f"a roll takes {DICE_A_PITCH} dice, and the supply has {supply(scene)}"
    if verb not in _STEPS:
        return "that card has been played"
    if not game["shills_left"]:
        return "every shill has worked this turn" if game["staff"][scene.mover, Staff.SHILL] else "that takes a shill"
    return f"no die shows a {subject}"


def _words(scene: SellingScene, action: int) -> tuple[str, str]:
    verb, _, subject = scene.rules.action_names[action].partition(" ")
    return verb, subject


def _shilling(scene: SellingScene, before: int, after: int) -> str:
    game = scene.game
    stakes = {"customer": game["product"][Deck.NOUN]}
    if game["phase"] == Phase.SALE:
        stakes = {"match": game["product"][Deck.DESCRIPTOR], "refund": game["refund_faces"][scene.mover]}
    changes = {name: (after in faces_of(faces)) - (before in faces_of(faces)) for name, faces in stakes.items()}
    effects = [f"{change:+} {name}" for name, change in changes.items() if change]
    return ", ".join([f"[{before}] to [{after}]", *effects])
