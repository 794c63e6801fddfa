"""Asking people for their moves. When several share the keyboard, a hand appears only on a screen that is wiped."""

from collections.abc import Callable, Mapping

from ballyhoo.core.errors import InputError
from ballyhoo.envs.rendering.render import rules_text
from ballyhoo.tabletop.coach import Coach
from ballyhoo.tabletop.playthrough import Decision
from ballyhoo.tabletop.terminal.menu import Menu, squeezed
from ballyhoo.tabletop.terminal.screen import LeftError
from ballyhoo.tabletop.terminal.show import Show

HELP = """\
Choose a move by its number or its name; the start of a name will do. Or type:
  hint    what each move is worth
  table   the table and the moves again
  hand    your cards, if the game has any
  rules   the rules of this game
  quit    leave the game"""
_SHORT = {"q": "quit", "exit": "quit", "?": "help", "h": "help", "hints": "hint", "rule": "rules"}


class Keyboard:
    def __init__(self, show: Show, coach: Coach) -> None:
        self._show, self._screen, self._coach = show, show.screen, coach
        self._view = show.scene().view
        people = sum(player.agent is None for player in show.players)
        self._shared = people > 1 and self._view.has_secrets(show.scene())
        # The player and the move number for which the keyboard need not change hands.
        self._holder = (-1, -1)

    def ask(self, whole_table: bool) -> int:
        """The mover's legal action. Raises `LeftError` if they leave instead."""
        game = self._show.game
        if not (self._shared and self._view.is_secret(self._show.scene())):
            return self._choose(None if self._shared else game.mover, whole_table)
        if self._holder != (game.mover, len(game.moves)):
            self._hand_over()
        self._holder = (game.mover, len(game.moves) + 1)
        with self._screen.private():
            return self._choose(game.mover, whole_table=True)

    def _choose(self, viewer: int | None, whole_table: bool) -> int:
        scene, decision = self._show.scene(viewer), self._show.game.decision()
        menu = Menu(scene, decision.legal)

        def offer(whole: bool = True) -> None:
            if whole:
                self._show.draw(scene)
            else:
                for line in scene.view.turn_lines(scene):
                    self._screen.write(line, "cyan")
            self._screen.write(scene.status(), "bold")
            for line in menu.lines():
                self._screen.write(line, hang=4)

        offer(whole_table)
        commands = {"hint": lambda: self._hint(decision), "table": offer}
        commands["hand"] = self._peek if viewer is None else offer
        while True:
            typed = self._read(f"{scene.names[scene.mover]}> ", commands)
            try:
                return menu.choose(typed)
            except InputError as error:
                self._screen.write(str(error), "yellow")

    def _hint(self, decision: Decision) -> None:
        try:
            self._screen.tell(self._coach.hint(decision))
        except KeyboardInterrupt:
            self._screen.write("\nStopped solving.")
            self._screen.tell(self._coach.opinion(decision))

    def _hand_over(self) -> None:
        name = self._show.names[self._show.game.mover]
        # An impatient Enter from the last player must not turn over the next one's cards.
        self._screen.forget_keys()
        self._screen.write(f"Pass the keyboard to {name}. Everyone else, look away.", "bold")
        self._wait("Press Enter to see your cards> ")

    def _peek(self) -> None:
        self._hand_over()
        with self._screen.private():
            self._show.draw(self._show.scene(self._show.game.mover))
            self._wait("Press Enter to hide them> ")

    def _wait(self, prompt: str) -> None:
        self._read(prompt, {"table": lambda: self._show.draw(self._show.scene())})

    def _read(self, prompt: str, commands: Mapping[str, Callable[[], None]]) -> str:
        """The first line that is not a command. `rules`, `help` and `quit` work at every prompt."""
        while True:
            typed = self._screen.read(prompt)
            word = _SHORT.get(squeezed(typed), squeezed(typed))
            if word == "quit":
                raise LeftError
            if word in ("rules", "help"):
                self._screen.write(rules_text(self._show.game.rules) if word == "rules" else HELP)
            elif word in commands:
                commands[word]()
            else:
                return typed
