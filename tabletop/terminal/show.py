"""A game on a screen: each move is played, narrated and kept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.learned.agent import LearnedAgent
from ballyhoo.core.wording import does, listed
from ballyhoo.envs.adapters.opponents.actors import Seated
from ballyhoo.envs.catalog import load_game
from ballyhoo.envs.engine.chance import derive_seed
from ballyhoo.envs.engine.record import FORFEIT
from ballyhoo.envs.rendering.narrator import Line, Narration, Tone
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.tabletop.playthrough import Playthrough
from ballyhoo.tabletop.record import GameRecord, Player
from ballyhoo.tabletop.terminal.screen import Screen

# The screen shows only the end of a longer reply.
_REPLY_SHOWN = 300


class Show:
    """`reveal` puts every hand face up for the audience. The players still see only their own."""

    def __init__(
        self, game: Playthrough, players: Sequence[Player], seed: int, screen: Screen, plain: bool, reveal: bool = False
    ) -> None:
        self.game, self.players, self.seed, self.screen = game, tuple(players), seed, screen
        self.names = [player.name for player in players]
        rules = game.rules.revealed() if reveal else game.rules
        self._narrator = (
            load_game(rules).part(Narration).narrator(game.batch.records[0], rules, self.names, seed, plain)
        )
        #: Every line so far, whether or not it was written.
        self.story = self._narrator.opening()
        self._written = 0
        self._seated: dict[int, Seated] = {}

    def record(self) -> GameRecord:
        game = self.game
        return GameRecord(game.rules, self.players, self.seed, game.deal, tuple(game.moves), game.over, game.forfeited)

    def scene(self, viewer: int | None = None) -> Scene:
        return replace(self._narrator.scene(), viewer=viewer)

    def announce(self, notes: Sequence[str] = ()) -> None:
        """Say which game this is."""
        self.screen.write(f"{self.game.rules.summary()}: {listed(self.names)}. Seed {self.seed}.", "bold")
        for note in notes:
            self.screen.write(f"Note: {note}", "dim")

    def draw(self, scene: Scene) -> None:
        """Draw the table."""
        view = scene.view
        self.screen.panel(view.stage(scene), view.table_lines(scene))

    def move(self, action: int, replies: Sequence[str] = ()) -> None:
        """Play a move, or for `FORFEIT` forfeit after those replies. `catch_up` tells it."""
        if action == FORFEIT:
            words = f"{does(self.names[self.game.mover], 'forfeit')}, since neither reply named a legal move."
            self.game.forfeit(replies)
            self.story.append(Line(words, Tone.RESULT, replace(self.scene(), game=self.game.batch.records.copy()[0])))
            return
        move = self.game.play(action, replies).move
        self.story += self._narrator.tell(self.game.batch.events, self.game.batch.records[0], move)

    def leave(self) -> None:
        """Tell the agents that the game is over, or abandoned."""
        for agent in self._seated.values():
            agent.ended(np.zeros(1, np.int64))

    def skip(self, keep: int) -> None:
        """Leave all but the last few lines untold."""
        self._written = max(len(self.story) - keep, 0)

    def catch_up(self, tables: bool = False) -> list[Line]:
        """Write the lines not yet told, and return them. `tables` draws one under each heading."""
        lines = self.story[self._written :]
        self._written = len(self.story)
        for line in lines:
            self.screen.narrate(line)
            if tables and line.tone == Tone.HEADING:
                self.draw(line.scene)
                self.screen.pause()
        return lines

    def ask(self, agent: Agent) -> tuple[int, Sequence[str]]:
        """An agent's move and any replies, as `move` takes them.

        Its generator starts afresh at each, so that resuming a game changes no choice.
        """
        agent.rng = np.random.default_rng(derive_seed(self.seed, "move", len(self.game.moves)))
        if (mover := self.game.mover) not in self._seated:
            self._seated[mover] = Seated(agent, self.game.batch, f"The agent {self.names[mover]}")
        seated = self._seated[mover]
        action = int(seated.moves(np.zeros(1, np.int64))[0])
        return action, seated.questions[0].replies if seated.questions else ()

    def show_replies(self, name: str, replies: Sequence[str]) -> None:
        """Write what a text agent said."""
        for reply in replies:
            words = " ".join(reply.split())
            if len(words) > _REPLY_SHOWN:
                words = f"...{words[-_REPLY_SHOWN:]}"
            self.screen.write(f'  {does(name, "say")}: "{words}"', "cyan")
            self.screen.pause()

    def show_odds(self, agent: Agent) -> None:
        """Write the probability that a learned agent gives each legal move."""
        if isinstance(agent, LearnedAgent):
            decision, names = self.game.decision(), self.game.rules.action_names
            chances = agent.probabilities(decision.observations, decision.masks)[0]
            odds = (f"{names[a]} {chances[a]:.0%}" for a in sorted(decision.legal, key=lambda a: -chances[a]))
            self.screen.write(f"  {self.names[self.game.mover]} weighs: {', '.join(odds)}", "cyan")
            self.screen.pause()
