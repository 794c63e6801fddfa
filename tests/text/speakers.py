"""Scripted text agents. They know nothing but what a prompt says."""

import re
from typing import ClassVar

import ballyhoo


def legal(prompt):
    return re.findall(r"\[(.+?)\]", prompt.splitlines()[-1])


def is_retry(prompt):
    return "Your last reply was refused" in prompt


def number(pattern, text):
    return int(re.search(pattern.replace("#", r"(\d+)"), text)[1])


def faces(text):
    return {int(face) for face in re.findall(r"\d", text)}


class Greedy(ballyhoo.TextAgent):
    """`greedy`, in either game."""

    def reply(self, prompt):
        rules, position = prompt.split("THE POSITION")
        choose = hire_biggest if "Circus Divas" in rules else sell_greedily
        moves = sorted(legal(prompt), key=self.rules.action_names.index)
        return f"Let me think. [{choose(rules, position, moves)}]"


def hire_biggest(rules, position, moves):
    if "console" in moves:
        return "console"
    return moves[-2] if number(r"You have \$#", position) < number(r"ends with \$# or more", rules) else "done"


def sell_greedily(rules, position, moves):
    me = re.search(r"You: .*\n.*\n.*", position)[0]
    refund_faces = faces(re.search(r"refunds on (.*)", me)[1])
    if "time to play" in position:
        hand = {name: faces(it) for name, it in re.findall(r"(\w+ \d) \{(.*?)\}", me.partition("In hand")[2])}

        def appeal(card):
            others = set().union(*(hand[other] for other in moves if other != card))
            shared = len(hand[card] & others) + len(hand[card] & refund_faces)
            return 10 * len(hand[card]) + (shared if card.startswith("descriptor") else 0)

        return max(moves, key=appeal)
    if "This is the Pitch" in position:
        spare = 2 - number("after goons: #", position) + number("Unused goons: #", position)
        return "roll" if spare > 0 and "roll" in moves else "stop"
    if "This is the Sale" in position:
        wanted, shills = faces(re.search(r"Descriptor \{(.*?)\}", position)[1]), number("Unused shills: #", position)
        return max(["done", *moves], key=lambda move: shill_appeal(move, wanted, refund_faces, shills))
    return "hire " + min(["goon", "lawyer", "shill"], key=lambda kind: number(f"# {kind}", me))


def shill_appeal(move, wanted, refund_faces, shills):
    if move == "done":
        return 0
    before, step = int(move[-1]), 1 if move.startswith("raise") else -1
    if before in wanted:
        progress = 0 if before + step in wanted else -12
    else:
        progress = next((12 / far for far in range(1, shills + 1) if before + far * step in wanted), 0)
    return round(progress - (before + step in refund_faces) + (before in refund_faces))


class Mute(ballyhoo.TextAgent):
    def reply(self, prompt):
        return "I would rather not."


class Hesitant(Greedy):
    """Names its move only when it is asked again."""

    def reply(self, prompt):
        return super().reply(prompt) if is_retry(prompt) else "Hmm <b>\x1b[2J"


class Erratic(ballyhoo.TextAgent):
    """Moves at random, and a quarter of its replies name no move. It fails after `allowance` replies in all."""

    asked: ClassVar[list[str]] = []
    allowance = float("inf")
    failure = KeyboardInterrupt
    pauses = (0,)

    def reply(self, prompt):
        if len(self.asked) >= self.allowance:
            raise self.failure("no more")
        self.asked.append(prompt)
        return "pass" if self.rng.random() < 0.25 else f"[{self.rng.choice(legal(prompt))}]"
