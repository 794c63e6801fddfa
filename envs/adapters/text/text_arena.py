"""The games in TextArena, over the text environment. Importing TextArena opens no connection."""

from collections.abc import Callable
from typing import Any

import textarena
from textarena.envs.registration import ENV_REGISTRY
from textarena.wrappers import GameBoardObservationWrapper

from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.adapters.order import ResetFirstError
from ballyhoo.envs.adapters.text.environments import TextGameEnv
from ballyhoo.envs.engine.record import NOBODY
from ballyhoo.envs.rendering.render import render
from ballyhoo.envs.rendering.scene import Scene
from ballyhoo.envs.rules import Rules

_Kind = textarena.ObservationType


class ArenaGame(textarena.Env):
    """One game. A player gets the rules as its `PROMPT`, and the rest of each prompt as a `GAME_BOARD`.

    A reply is shown to nobody else, since it may speak of its player's hand.

    Args:
        rules: The rules of the game. If they leave the number of players open, the first `reset` settles it.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self._game: TextGameEnv | None = None

    @property
    def game(self) -> TextGameEnv:
        """The PettingZoo environment under this one, which `action_values` and `snapshot` take."""
        if self._game is None:
            raise ResetFirstError("playing")
        return self._game

    def reset(self, num_players: int, seed: int | None = None) -> None:
        """Deal a new game.

        Args:
            num_players: How many play.
            seed: The same seed gives the deal and the dice that it does in `ballyhoo.env`.

        Raises:
            InputError: If the rules, or an earlier `reset`, are for another number of players.
        """
        if num_players != self.rules.players:
            if self._game or "players" not in type(self.rules).model_fields.keys() - self.rules.model_fields_set:
                raise InputError(
                    f"This environment of {self.rules.title} has num_players={self.rules.players}, "
                    f"not {brief(num_players)}."
                )
            self.rules = self.rules.parse(self.rules.changed() | {"players": num_players})
        self._game = game = self._game or TextGameEnv(self.rules)
        game.reset(seed)
        # Given the seed, it would seed Python's global generator, which is the user's.
        self.state = textarena.State(self.rules.players)
        self.state.standard_resets({}, lambda player_id, game_state: game.prompter.introduction, role_mapping={})
        self._paid = dict.fromkeys(range(self.rules.players), 0.0)
        self._ask_mover()

    def step(self, action: str) -> tuple[bool, dict[str, Any]]:
        """Take the reply of the current player.

        Args:
            action: The reply. After one with no legal move the player is asked again, and a second forfeits.

        Returns:
            Whether the game is over, and an empty dict.

        Raises:
            InputError: If the reply is not a string, or the game is not under way.
        """
        game = self.game
        state, player = self.state, self.state.current_player_id
        if state.done:
            raise InputError("The game is over. Call close() for its rewards, and reset() for another.")
        game.step(action)
        state.add_observation(action, _Kind.PLAYER_ACTION, from_id=player, to_id=player)
        if not game.infos[game.agent_selection]["retry"]:
            state.turn += 1
            state.game_info[player]["turn_count"] += 1
        for seat, agent in enumerate(game.possible_agents):
            self._paid[seat] += game.rewards[agent]
        if game.batch.done[0]:
            self._finish()
        else:
            self._ask_mover()
        return state.done, {}

    def get_board_str(self) -> str:
        """The table for TextArena's `SimpleRenderWrapper`.

        Returns:
            The table as an onlooker sees it.
        """
        return str(render(self.game.batch.records[0], self.rules, None, "ansi"))

    def _ask_mover(self) -> None:
        game = self.game
        self.state.current_player_id = mover = int(game.batch.players[0])
        situation = game.observe(game.agent_selection).removeprefix(game.prompter.introduction).lstrip()
        self.state.add_observation(situation, _Kind.GAME_BOARD, to_id=mover)

    def _finish(self) -> None:
        state, record = self.state, self.game.batch.records[0]
        state.done, state.rewards = True, self._paid
        reason = Scene(record, self.rules, [info["role"] for info in state.game_info.values()]).result()
        for info in state.game_info.values():
            info["reason"] = reason
        if record["forfeited"] != NOBODY:
            state.game_info[int(record["forfeited"])]["invalid_move"] = True


def register(name: str, make: Callable[..., ArenaGame]) -> None:
    """Make a game known to `textarena.make`, unless it is already.

    Args:
        name: The id whose observations are Ballyhoo's prompts. With `-raw` after it, the game has no wrapper.
        make: Builds the game from the keywords that `textarena.make` is given.
    """
    if name not in ENV_REGISTRY:
        textarena.register(name, make, [GameBoardObservationWrapper])
        textarena.register(f"{name}-raw", make)
