"""Build environments and agents from names."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.factory import AgentSpec
from ballyhoo.agents.names import agent_factory, sb3_policy, with_network
from ballyhoo.agents.own_network import NetworkClass
from ballyhoo.agents.policy import Policy
from ballyhoo.agents.pools import AgentPool, PoolSpec
from ballyhoo.api.specs import make_rules
from ballyhoo.core.errors import InputError, UnknownOptionError, brief, choose, require_extra
from ballyhoo.envs.adapters.aec import GameEnv, VectorGameEnv
from ballyhoo.envs.adapters.gym_env import SeatEnv
from ballyhoo.envs.adapters.gym_vector import SeatVectorEnv
from ballyhoo.envs.adapters.parallel import ParallelGameEnv
from ballyhoo.envs.adapters.rivals import Pool
from ballyhoo.envs.catalog import gym_id
from ballyhoo.envs.engine.batch import Batch, OnIllegal
from ballyhoo.envs.engine.chance import seed_or_fresh
from ballyhoo.envs.rules import Rules

if TYPE_CHECKING:
    from ballyhoo.envs.adapters.open_spiel.game import SpielGame
    from ballyhoo.training.arena import SelfPlay
    from ballyhoo.training.sb3.vec_env import SeatVecEnv


def env(
    game: str | Rules,
    *,
    render_mode: str | None = None,
    on_illegal: OnIllegal = "forfeit",
    max_cycles: int | None = None,
    observation: Literal["dict", "vector"] = "dict",
    **options: Any,
) -> GameEnv:
    """A PettingZoo AEC environment. `options` are the game's own, and `preset` or `config`.

    With `observation="vector"` an observation is a flat `Box`, and its mask is in `info["action_mask"]`.
    """
    kind = VectorGameEnv if choose("observation", observation, ("dict", "vector")) == "vector" else GameEnv
    return kind(make_rules(game, **options), render_mode, on_illegal, max_cycles)


def parallel_env(game: str | Rules, **arguments: Any) -> ParallelGameEnv:
    """The PettingZoo parallel form, with the arguments of `env`."""
    return ParallelGameEnv(env(game, **arguments))


def gym_env(
    game: str | Rules,
    *,
    opponent: PoolSpec = "heuristic",
    render_mode: str | None = None,
    on_illegal: OnIllegal = "forfeit",
    **options: Any,
) -> SeatEnv:
    """A Gymnasium environment for `player_0`, with `opponent` in every other seat.

    `opponent` can be a list of agents or a dict of their weights, from which each seat of each game is drawn.
    """
    rules = _gym_rules(game, options)
    made = SeatEnv(rules, _pool(rules, opponent), render_mode, on_illegal)
    made.seat.load = partial(_pool, rules)
    made.spec = _spec(rules, opponent=opponent, render_mode=render_mode, on_illegal=on_illegal)
    return made


# `gymnasium.make` reads the render modes off its entry point, to offer `rgb_array_list` and the like.
gym_env.metadata = SeatEnv.metadata  # type: ignore[attr-defined]


def vector_env(
    game: str | Rules,
    num_envs: int = 1,
    *,
    opponent: PoolSpec = "heuristic",
    render_mode: str | None = None,
    on_illegal: OnIllegal = "forfeit",
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    deals: int | None = None,
    max_episode_steps: int | None = None,
    **options: Any,
) -> SeatVectorEnv:
    """A native Gymnasium vector environment for `player_0`."""
    rules = _gym_rules(game, options)
    settings: dict[str, Any] = {"render_mode": render_mode, "on_illegal": on_illegal, "autoreset_mode": autoreset_mode}
    settings |= {"deals": deals, "max_episode_steps": max_episode_steps}
    made = SeatVectorEnv(rules, num_envs, _pool(rules, opponent), **settings)
    made.seat.load = partial(_pool, rules)
    # A spec goes to JSON, so it holds the mode's name.
    settings["autoreset_mode"] = made.metadata["autoreset_mode"].value
    made.spec = _spec(rules, num_envs=num_envs, opponent=opponent, **settings)
    return made


def _gym_rules(game: str | Rules, options: dict[str, Any]) -> Rules:
    """TorchRL tries `frameskip=`, and goes on without it only after a `TypeError` in Python's own words."""
    try:
        return make_rules(game, **options)
    except UnknownOptionError as error:
        raise UnknownOptionError(f"The game got an unexpected keyword argument {error.option!r}. {error}") from None


def _pool(rules: Rules, opponent: PoolSpec) -> Pool:
    return AgentPool.of(opponent, rules).frozen()


def _spec(rules: Rules, **arguments: Any) -> EnvSpec:
    """What Gymnasium makes the same environment from, with no wrapper."""
    registered, options = gymnasium.spec(gym_id(rules.game, rules.version)), rules.to_dict(changed_only=True)["rules"]
    kwargs = registered.kwargs | options | {name: value for name, value in arguments.items() if value is not None}
    return replace(registered, kwargs=kwargs, order_enforce=False, disable_env_checker=True)


def sb3_env(
    game: str | Rules,
    num_envs: int = 1,
    *,
    opponent: PoolSpec = "heuristic",
    seed: int | None = None,
    render_mode: str | None = None,
    on_illegal: OnIllegal = "forfeit",
    deals: int | None = None,
    **options: Any,
) -> "SeatVecEnv":
    """A Stable-Baselines3 `VecEnv` for `player_0`. Needs the `train` extra."""
    require_extra("train", "An SB3 VecEnv", "torch", "stable_baselines3")
    from ballyhoo.training.sb3.vec_env import SeatVecEnv

    rules = make_rules(game, **options)
    made = SeatVecEnv(rules, num_envs, _pool(rules, opponent), seed, render_mode, on_illegal, deals)
    made.seat.load = partial(_pool, rules)
    return made


def multi_seat_env(game: str | Rules, num_envs: int = 1, *, seed: int | None = None, **options: Any) -> "SelfPlay":
    """A `VecEnv` in which the learner takes every seat, with (N, players) rewards. Needs the `train` extra."""
    require_extra("train", "An SB3 VecEnv", "torch", "stable_baselines3")
    from ballyhoo.training.arena import SelfPlay

    return SelfPlay(make_rules(game, **options), num_envs, seed_or_fresh(seed))


def open_spiel_game(game: str | Rules, **options: Any) -> "SpielGame":
    """A `pyspiel.Game`, whose `bot(agent)` is any of our agents. Needs the `openspiel` extra.

    From then on `pyspiel.load_game` knows the game too, by a name such as `ballyhoo_circus_divas`.
    """
    require_extra("openspiel", "An OpenSpiel game", "pyspiel")
    from ballyhoo.envs.adapters.open_spiel.game import load

    return load(make_rules(game, **options), agent)


def batch(
    game: str | Rules,
    num_games: int = 1,
    seed: int | None = None,
    *,
    autoreset: bool = True,
    on_illegal: OnIllegal = "forfeit",
    threads: int = 1,
    deals: int | None = None,
    specialise: bool | None = None,
    **options: Any,
) -> Batch:
    """The batch engine: all seats of `num_games` games, in plain arrays. `Batch` explains the arguments.

    By default it specialises for the default rules with 4,096 games or more.
    """
    return Batch(
        make_rules(game, **options),
        num_games,
        seed,
        autoreset=autoreset,
        on_illegal=on_illegal,
        threads=threads,
        deals=deals,
        specialise=specialise,
    )


def agent(spec: AgentSpec, env: Any, seed: int | None = None, *, network: NetworkClass | str | None = None) -> Agent:
    """An agent for the rules of `env`: any of our environments, wrapped or not, a batch, rules, or a game's name.

    `spec` is a built-in name, a run folder, a policy file, `module:Class` or an agent's class. A run of your own
    `network` needs its class again.
    """
    rules = rules_of(env)
    spec = spec if network is None else with_network(spec, network, rules)
    return agent_factory(spec, rules).make(rules, seed_or_fresh(seed))


def from_sb3(model: Any, game: Any = None, **options: Any) -> Policy:
    """A copy of a stock SB3 model's network, as a policy to enter in a match or to save. Needs the `train` extra.

    `model` is a live model or the path of its zip, from which no code is run. `game` and `options` give the rules that
    it was trained under, as a name, rules or an environment; by default they are those of the model's own environment.
    """
    if game is None:
        with suppress(AttributeError):
            game = model.get_env().get_attr("rules", [0])[0]
    if game is None:
        raise InputError('The model has no Ballyhoo environment, so name its game: from_sb3(model, "circus-divas").')
    return sb3_policy(model, make_rules(rules_of(game), **options))


def rules_of(source: Any) -> Rules:
    """The rules that an environment plays by. Rules stand for themselves, and a game's name for its defaults."""
    if isinstance(source, str):
        return make_rules(source)
    inner = getattr(source, "unwrapped", source)
    rules = source if isinstance(source, Rules) else getattr(inner, "rules", None)
    if rules is None:
        # Gymnasium's and SB3's own vector environments hold one of ours for each game.
        with suppress(AttributeError):
            rules, *others = inner.get_attr("rules")
            if any(other != rules for other in others):
                raise InputError("These environments have different rules. Name one of them, or its rules.")
    if not isinstance(rules, Rules):
        raise InputError(f"Expected a Ballyhoo environment, its rules or a game's name, not {brief(source)}.")
    return rules


def engine_of(source: Any) -> Batch:
    """The batch under any of our environments, wrapped or not."""
    inner = getattr(source, "unwrapped", source)
    inner = getattr(inner, "aec_env", None) or getattr(inner, "seat", inner)
    engine = inner if isinstance(inner, Batch) else getattr(inner, "batch", None)
    if not isinstance(engine, Batch):
        raise InputError(f"Expected a Ballyhoo environment or a batch, not {brief(source)}.")
    return engine
