"""What both solvers of Step Right Up know of a decision: its position, its kind, and a mistake in it in words."""

from functools import cached_property

import numpy as np

from ballyhoo.core.errors import InputError
from ballyhoo.core.wording import counted
from ballyhoo.envs.step_right_up.cards import FACES, faces_of, faces_text
from ballyhoo.envs.step_right_up.imagination import read_back
from ballyhoo.envs.step_right_up.kernel import RECORD
from ballyhoo.envs.step_right_up.rules import EMPLOYEES, Deck, Move, Phase, Staff, StepRightUpRules
from ballyhoo.solvers.yardstick import NOT_A_DECISION, Yardstick

_VERBS = {
    "roll": ("rolled again", "rolling again"),
    "stop": ("stopped", "stopping"),
    "raise": ("raised a", "raising a"),
    "lower": ("lowered a", "lowering a"),
    "hire": ("hired a", "hiring a"),
}


class SellingSolver(Yardstick):
    game = "step-right-up"
    kinds = ("product", "pitch", "shills", "hiring")
    rules: StepRightUpRules

    def games_seen(self, observations: np.ndarray) -> np.ndarray:
        """Records of all that each mover knows, in which they are player 0."""
        games, seen = np.zeros(len(observations), RECORD), np.require(observations, np.float32, ("C", "W"))
        if seen.shape[1:] != (self.rules.layout.size,):
            self.rules.layout.check(seen)
        if not read_back(seen, *self._packed, games) or games["player"].any():
            raise InputError(NOT_A_DECISION)
        return games

    @cached_property
    def _packed(self) -> tuple[np.ndarray, np.ndarray]:
        return self.rules.pack(), self.rules.layout.offsets()

    def tie_breaks(self, observations: np.ndarray) -> np.ndarray:
        """Stop, and be done, rather than fiddle to no purpose."""
        return np.array([(name in ("stop", "done")) + (name == "roll") / 2 for name in self.rules.action_names])

    def kinds_of(self, observations: np.ndarray, actions: np.ndarray, best: np.ndarray) -> np.ndarray:
        phase = self.rules.layout.read(observations, "phase").argmax(axis=1)
        shilling = np.maximum(actions, best) - 2 * self.rules.rounds >= Move.RAISE
        return np.select([phase <= Phase.DESCRIPTOR, phase == Phase.HIRING, shilling], [0, 3, 2], 1)

    def describe_mistake(self, observation: np.ndarray, action: int, best: int, loss: float) -> str:
        game = self.games_seen(observation[None])[0]
        did, better, situation = _deed(self.rules, game, action)[0], _deed(self.rules, game, best)[1], _situation(game)
        if self.objective == "win":
            lead = int(game["money"][0] - game["money"][1 : self.rules.players].max())
            standing = f"{counted(abs(lead), 'coin')} {'ahead' if lead > 0 else 'behind'}" if lead else "level"
            situation = f"{standing}, {situation}"
        return f"in round {game['round'] + 1}, {situation}, {did}; {better} was {self.amount(loss)} better"


def _deed(rules: StepRightUpRules, game: np.void, action: int) -> tuple[str, str]:
    verb, _, subject = rules.action_names[action].partition(" ")
    if action < 2 * rules.rounds:
        card = f"the {verb.capitalize()} {faces_text(game['hand'][0][divmod(action, rules.rounds)])}"
        return f"played {card}", card
    if verb == "done":
        return ("stopped hiring", "hiring no more") if game["phase"] == Phase.HIRING else ("sold", "selling")
    did, doing = _VERBS[verb]
    return f"{did} {subject}".strip(), f"{doing} {subject}".strip()


def _situation(game: np.void) -> str:
    phase = game["phase"]
    if phase not in (Phase.PITCH, Phase.SALE):
        staff = [counted(count, kind) for kind, count in zip(EMPLOYEES, game["staff"][0], strict=True) if count]
        return f"with {', '.join([counted(game['money'][0], 'coin'), *staff])}"
    facts = []
    if phase == Phase.PITCH:
        police = max(game["dice"][FACES] - game["staff"][0, Staff.GOON], 0)
        showing = sum(game["dice"][face - 1] for face in faces_of(game["product"][Deck.NOUN]))
        facts += [counted(game["customers"] + showing, "customer"), f"{police} police"]
    if game["shills_left"]:
        dice = " ".join(str(face + 1) for face in range(FACES) for _ in range(game["dice"][face]))
        facts += [f"dice {dice or 'none'}", f"{counted(game['shills_left'], 'shill')} left"]
    if game["refund_faces"][0]:
        facts.append(f"refunds on {faces_text(game['refund_faces'][0])}")
    noun, descriptor = (faces_text(game["product"][deck]) for deck in Deck)
    return f"selling {noun} {descriptor} with {', '.join(facts)}"
