"""A game as OpenSpiel declares it: its type, its parameters and its observer; and our agents as its bots."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar
from urllib.parse import quote, unquote

import numpy as np
import pyspiel

from ballyhoo.core.errors import InputError, brief, fold
from ballyhoo.envs.adapters.open_spiel.state import SpielState, table_for
from ballyhoo.envs.adapters.opponents.actors import fresh_ids, remembers, reserve_ids
from ballyhoo.envs.catalog import game_id, load_game
from ballyhoo.envs.engine.chance import MOST_SIDES
from ballyhoo.envs.game import MAX_PLAYERS, Kernel
from ballyhoo.envs.rules import Rules

Type = pyspiel.GameType
# OpenSpiel wants a bound, though a Pitch can go on for as long as the dice miss.
_LONGEST, _RICHEST = 10**6, 10**7
AgentBuilder = Callable[[Any, Rules, int | None], Any]


class SpielGame(pyspiel.Game):
    """A game for OpenSpiel, with a subclass for each registered game. The whole return comes at the end."""

    known_as: ClassVar[str]
    build_agent: ClassVar[AgentBuilder]

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        defaults = load_game(self.known_as).rules.parse({})
        usual, params = _parameters(defaults), params or {}
        given = {name: _option(value, usual[name]) for name, value in params.items() if value != usual[name]}
        self.rules = rules = defaults.parse(given)
        self.table = table_for(rules)
        purse = rules.layout.features.get(rules.money_name)
        most_money = purse.high - purse.low if purse else _RICHEST
        most = most_money if rules.pays_money else 1
        facts = pyspiel.GameInfo(
            num_distinct_actions=len(rules.action_names),
            max_chance_outcomes=max(MOST_SIDES, *map(len, self.table.kinds), 0),
            num_players=rules.players,
            min_utility=-most if rules.pays_money else -1 / (rules.players - 1),
            max_utility=most,
            utility_sum=None if rules.pays_money else 0,
            max_game_length=_LONGEST,
        )
        super().__init__(_game_type(rules), facts, params)

    def __reduce__(self) -> tuple[Any, ...]:
        return load, (self.rules, type(self).build_agent)

    def new_initial_state(self) -> SpielState:
        return SpielState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "Observer | None":
        """The only observer has one player's cards and all that is public. OpenSpiel takes None for any other."""
        own = pyspiel.PrivateInfoType.SINGLE_PLAYER
        # OpenSpiel leaves out the type for the default one.
        wanted = iig_obs_type if isinstance(iig_obs_type, pyspiel.IIGObservationType) else None
        if params:
            raise InputError(f"The observer takes no parameters, but was given {brief(params)}.")
        if wanted and (not wanted.public_info or wanted.private_info != own):
            return None
        return Observer(self.rules, bool(wanted and wanted.perfect_recall))

    def bot(self, agent: Any, seed: int | None = None) -> "Bot":
        """Anything that `ballyhoo.agent` takes, as a bot for any seat."""
        return Bot(type(self).build_agent(agent, self.rules, seed))


class Observer:
    """The tensor is Ballyhoo's observation. With `recall`, the string is the player's whole history."""

    def __init__(self, rules: Rules, recall: bool) -> None:
        self.tensor, self._names, self._recall = np.zeros(rules.layout.size, np.float32), rules.layout.names, recall
        self.dict = {"observation": self.tensor}

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor[:] = state.seen_by(player)[0]

    def string_from(self, state: SpielState, player: int) -> str:
        if self._recall or not state.dealt:
            return state.recalled_by(player)
        entries = zip(self._names, state.seen_by(player)[0].tolist(), strict=True)
        return " ".join(f"{name}={value:.7g}" for name, value in entries if value)


class Bot(pyspiel.Bot):
    """One of our agents as an OpenSpiel bot. For an agent with a memory, `restart` ends a game."""

    def __init__(self, agent: Any, ids: dict[int, np.ndarray] | None = None) -> None:
        super().__init__()
        self.agent, self._ids = agent, dict(ids or {})
        reserve_ids(np.array(list(self._ids.values())))

    def __reduce__(self) -> tuple[Any, ...]:
        return Bot, (self.agent, self._ids)

    def step(self, state: SpielState) -> int:
        if (player := state.current_player()) < 0:
            raise InputError("A bot moves only at a player's decision, not at a chance node or the end.")
        seen = [it[None] for it in state.seen_by(player)]
        if remembers(self.agent):
            return int(self.agent.act_in_games(*seen, self._ids.setdefault(player, fresh_ids(1)))[0])
        return int(self.agent.act_batch(*seen)[0])

    def restart(self) -> None:
        ids, self._ids = list(self._ids.values()), {}
        if ids:
            self.agent.end_games(np.concatenate(ids))

    def restart_at(self, state: SpielState) -> None:
        self.restart()


def load(rules: Rules, build_agent: AgentBuilder) -> SpielGame:
    """The game with these rules. It is registered first, if it has not been."""
    game = load_game(rules)
    kind, usual = _registered(game_id(rules), game.rules, game.kernel, build_agent), _parameters(game.rules.parse({}))
    options = rules.to_dict(changed_only=True)["rules"]
    return kind(usual | {name: value if usual[name] != "" else _text(value) for name, value in options.items()})


@cache
def _registered(game: str, rules_class: type[Rules], kernel: Kernel, build_agent: AgentBuilder) -> type[SpielGame]:
    """A game that is registered again, with other rules or another kernel, is declared to OpenSpiel again."""
    defaults = rules_class.parse({})
    metaclass: Any = type(SpielGame)
    kind = metaclass(SpielGame.__name__, (SpielGame,), {"known_as": game, "build_agent": build_agent})
    pyspiel.register_game(_game_type(defaults), kind)
    return kind


def _game_type(rules: Rules) -> Any:
    varies, secrets = "players" in type(rules).model_fields, rules.players > 1 and table_for(rules).has_secrets
    return Type(
        short_name=f"ballyhoo_{fold(game_id(rules))}",
        long_name=rules.title,
        dynamics=Type.Dynamics.SEQUENTIAL,
        chance_mode=Type.ChanceMode.EXPLICIT_STOCHASTIC,
        information=Type.Information.IMPERFECT_INFORMATION if secrets else Type.Information.PERFECT_INFORMATION,
        utility=Type.Utility.GENERAL_SUM if rules.pays_money else Type.Utility.ZERO_SUM,
        reward_model=Type.RewardModel.TERMINAL,
        max_num_players=min(load_game(rules).kernel.record["money"].shape[0], MAX_PLAYERS) if varies else rules.players,
        min_num_players=1 if varies else rules.players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_parameters(rules.parse({})),
    )


def _parameters(defaults: Rules) -> dict[str, Any]:
    """OpenSpiel has no lists, so those options are text, which is empty for the default."""
    options = defaults.to_dict()["rules"]
    return {name: value if isinstance(value, int | float | str) else "" for name, value in options.items()}


def _text(value: Any) -> str:
    """JSON, without the commas, brackets and equals signs that OpenSpiel splits a game's string at."""
    return quote(json.dumps(value, separators=(",", ":")), safe='[]{}:",').replace(",", ";")


def _option(value: Any, usual: Any) -> Any:
    try:
        return json.loads(unquote(value.replace(";", ","))) if usual == "" else value
    except ValueError:
        raise InputError(f"In OpenSpiel a list is written as [1;2;3], not as {brief(value)}.") from None
