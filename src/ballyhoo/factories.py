"""Build environments and agents from names."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from ballyhoo.agents.agent import Agent
from ballyhoo.agents.learned.own_network import NetworkClass
from ballyhoo.agents.learned.policy import Policy
from ballyhoo.agents.naming.factory import AgentSpec
from ballyhoo.agents.naming.names import agent_factory, sampling, sb3_policy, with_network
from ballyhoo.agents.naming.pools import AgentPool, PoolSpec
from ballyhoo.api.specs import make_rules
from ballyhoo.core.errors import InputError, UnknownOptionError, brief, choose, require_extra, whole_number
from ballyhoo.envs.adapters.gymnasium.single import SeatEnv
from ballyhoo.envs.adapters.gymnasium.vector import SeatVectorEnv, read_autoreset_mode, step_limit
from ballyhoo.envs.adapters.opponents.rivals import Pool
from ballyhoo.envs.adapters.pettingzoo.aec import GameEnv, VectorGameEnv
from ballyhoo.envs.adapters.pettingzoo.parallel import ParallelGameEnv
from ballyhoo.envs.adapters.text.environments import TextGameEnv, TextSeatEnv
from ballyhoo.envs.catalog import game_ids, gym_id, load_game
from ballyhoo.envs.engine.batch import Batch, OnIllegal
from ballyhoo.envs.engine.chance import seed_or_fresh
from ballyhoo.envs.rules import Rules

if TYPE_CHECKING:
    from ballyhoo.envs.adapters.open_spiel.game import SpielGame
    from ballyhoo.envs.adapters.text.text_arena import ArenaGame
    from ballyhoo.training.arena import SelfPlay
    from ballyhoo.training.sb3.vec_env import SeatVecEnv


def env(
    game: str | Rules,
    *,
    render_mode: str | None = None,
    on_illegal: OnIllegal = "forfeit",
    max_cycles: int | None = None,
    observation: Literal["dict", "vector", "text"] = "dict",
    **options: Any,
) -> GameEnv:
    """A PettingZoo AEC environment.

    Args:
        game: A game's name, or its rules.
        render_mode: `ansi`, `human` or `rgb_array`.
        on_illegal: A masked-out action `forfeit`s the game with a warning, or `raise`s and changes nothing.
        max_cycles: Truncate the game after this many moves by each player.
        observation: With `vector` an observation is a flat `Box`, and its mask is in `info["action_mask"]`. With
            `text` it is a prompt, and `step` takes a reply such as `"[roll]"`.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The environment, which has yet to be reset.

    Raises:
        InputError: If the game, an option or an argument is not valid.
    """
    kinds: dict[str, type[GameEnv]] = {"dict": GameEnv, "vector": VectorGameEnv, "text": TextGameEnv}
    kind = kinds[choose("observation", observation, kinds)]
    return kind(make_rules(game, **options), render_mode, on_illegal, max_cycles)


def parallel_env(game: str | Rules, **arguments: Any) -> ParallelGameEnv:
    """The PettingZoo parallel form, in which only the mover's action counts.

    Args:
        game: A game's name, or its rules.
        **arguments: The keyword arguments of `env`.

    Returns:
        The environment, which has yet to be reset.

    Raises:
        InputError: If the game, an option or an argument is not valid.
    """
    return ParallelGameEnv(env(game, **arguments))


def gym_env(
    game: str | Rules,
    *,
    opponent: PoolSpec = "heuristic",
    render_mode: str | None = None,
    on_illegal: OnIllegal = "forfeit",
    observation: Literal["vector", "text"] = "vector",
    **options: Any,
) -> SeatEnv:
    """A Gymnasium environment for `player_0`.

    Args:
        game: A game's name, or its rules.
        opponent: Who takes the other seats: an agent, or a list or a dict of weights from which each seat is drawn.
        render_mode: `ansi`, `human` or `rgb_array`.
        on_illegal: A masked-out action `forfeit`s the game with a warning, or `raise`s and changes nothing.
        observation: With `text` an observation is a prompt, and `step` takes a reply such as `"[roll]"`.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The environment, which has yet to be reset.

    Raises:
        InputError: If the game, an option or an argument is not valid, or the opponent cannot play these rules.
    """
    rules = _gym_rules(game, options)
    is_text = choose("observation", observation, ("vector", "text")) == "text"
    made = (TextSeatEnv if is_text else SeatEnv)(rules, _pool(rules, opponent), render_mode, on_illegal)
    made.seat.load, made.seat.opponent = partial(_pool, rules), opponent
    form = "text" if is_text else None
    made.spec = _spec(rules, opponent=opponent, render_mode=render_mode, on_illegal=on_illegal, observation=form)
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
    observation: Literal["vector", "text"] = "vector",
    **options: Any,
) -> SeatVectorEnv | SyncVectorEnv:
    """A native Gymnasium vector environment for `player_0`.

    Args:
        game: A game's name, or its rules.
        num_envs: How many games it plays at once.
        opponent: Who takes the other seats: an agent, or a list or a dict of weights from which each seat is drawn.
        render_mode: `ansi`, `human` or `rgb_array`.
        on_illegal: A masked-out action `forfeit`s the game with a warning, or `raise`s and changes nothing.
        autoreset_mode: One of Gymnasium's three, or its value.
        deals: Deal from a fixed set of this many. By default it is 300 if the opponent must solve each hand.
        max_episode_steps: Truncate a game after this many of `player_0`'s moves.
        observation: With `text` it is Gymnasium's `SyncVectorEnv` over text environments, and takes no `deals`.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The environment, which has yet to be reset.

    Raises:
        InputError: If the game, an option or an argument is not valid, or the opponent cannot play these rules.
    """
    rules = _gym_rules(game, options)
    if choose("observation", observation, ("vector", "text")) == "text":
        if deals is not None:
            raise InputError('Text environments deal every game afresh. Leave out deals, or observation="text".')
        single = gym_env(rules, opponent=opponent, render_mode=render_mode, on_illegal=on_illegal, observation="text")
        return _text_vector(single, num_envs, autoreset_mode, max_episode_steps)
    settings: dict[str, Any] = {"render_mode": render_mode, "on_illegal": on_illegal, "autoreset_mode": autoreset_mode}
    settings |= {"deals": deals, "max_episode_steps": max_episode_steps}
    made = SeatVectorEnv(rules, num_envs, _pool(rules, opponent), **settings)
    made.seat.load, made.seat.opponent = partial(_pool, rules), opponent
    # A spec goes to JSON, so it holds the mode's name.
    settings["autoreset_mode"] = made.autoreset_mode.value
    made.spec = _spec(rules, num_envs=num_envs, opponent=opponent, **settings)
    return made


def _text_vector(single: SeatEnv, num_envs: int, mode: AutoresetMode | str, limit: int | None) -> SyncVectorEnv:
    """Gymnasium's own vector over environments like this one, since prompts are written one at a time anyway."""
    assert single.spec is not None
    make = partial(gymnasium.make, single.spec, max_episode_steps=step_limit(limit))
    return SyncVectorEnv([make] * whole_number("num_envs", num_envs, 1), autoreset_mode=read_autoreset_mode(mode))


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
    """A Stable-Baselines3 `VecEnv` for `player_0`. Needs the `train` extra.

    Args:
        game: A game's name, or its rules.
        num_envs: How many games it plays at once.
        opponent: Who takes the other seats: an agent, or a list or a dict of weights from which each seat is drawn.
        seed: Fixes the deals, the dice and the opponent's choices.
        render_mode: `ansi`, `human` or `rgb_array`.
        on_illegal: A masked-out action `forfeit`s the game with a warning, or `raise`s and changes nothing.
        deals: Deal from a fixed set of this many. By default it is 300 if the opponent must solve each hand.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The environment, with the `action_masks` that MaskablePPO asks for.

    Raises:
        InputError: If the game, an option or an argument is not valid, or the opponent cannot play these rules.
    """
    require_extra("train", "An SB3 VecEnv", "torch", "stable_baselines3")
    from ballyhoo.training.sb3.vec_env import SeatVecEnv

    rules = make_rules(game, **options)
    made = SeatVecEnv(rules, num_envs, _pool(rules, opponent), seed, render_mode, on_illegal, deals)
    made.spec = _spec(rules, opponent=opponent, render_mode=render_mode, on_illegal=on_illegal)
    made.seat.load, made.seat.opponent = partial(_pool, rules), opponent
    return made


def multi_seat_env(game: str | Rules, num_envs: int = 1, *, seed: int | None = None, **options: Any) -> "SelfPlay":
    """A `VecEnv` in which the learner takes every seat. Needs the `train` extra.

    Args:
        game: A game's name, or its rules.
        num_envs: How many games it plays at once.
        seed: Fixes the deals and the dice.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The environment. Its `movers()` says who is to move, and its rewards are (N, players).

    Raises:
        InputError: If the game, an option or an argument is not valid.
    """
    require_extra("train", "An SB3 VecEnv", "torch", "stable_baselines3")
    from ballyhoo.training.arena import SelfPlay

    return SelfPlay(make_rules(game, **options), num_envs, seed_or_fresh(seed))


def open_spiel_game(game: str | Rules, **options: Any) -> "SpielGame":
    """The game for OpenSpiel. Needs the `openspiel` extra.

    From then on `pyspiel.load_game` knows the game too, by a name such as `ballyhoo_circus_divas`.

    Args:
        game: A game's name, or its rules.
        **options: The game's options, and `preset` or `config`.

    Returns:
        A `pyspiel.Game`, whose `bot(agent)` is any of our agents.

    Raises:
        InputError: If the game, an option or an argument is not valid.
    """
    require_extra("openspiel", "An OpenSpiel game", "pyspiel")
    from ballyhoo.envs.adapters.open_spiel.game import load

    return load(make_rules(game, **options), agent)


def register_textarena() -> list[str]:
    """Make every game known to `textarena.make`, which takes a game's options too. Needs the `textarena` extra.

    Returns:
        The ids, such as `Ballyhoo-CircusDivas-v0`. Each also has a form with no wrapper, which ends in `-raw`.

    Raises:
        InputError: If TextArena is not installed.
    """
    require_extra("textarena", "A TextArena game", "textarena")
    from ballyhoo.envs.adapters.text.text_arena import register

    names = []
    for game in game_ids():
        loaded = load_game(game)
        names.append(gym_id(loaded.name, loaded.version).replace("ballyhoo/", "Ballyhoo-"))
        register(names[-1], partial(_arena_game, game))
    return names


def _arena_game(game: str, **options: Any) -> "ArenaGame":
    from ballyhoo.envs.adapters.text.text_arena import ArenaGame

    return ArenaGame(make_rules(game, **options))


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
    """The batch engine: all seats of many games, in plain arrays.

    Args:
        game: A game's name, or its rules.
        num_games: How many games it plays at once.
        seed: Fixes the deals and the dice. By default it is a fresh one.
        autoreset: Whether a game that ends is dealt again in the same step. If not, it ignores its actions.
        on_illegal: A masked-out action `forfeit`s the game with a warning, or `raise`s and changes nothing.
        threads: How many threads share a step. The results are the same for any number.
        deals: Deal from a fixed set of this many.
        specialise: Compile the games for exactly these rules, which is faster but costs seconds the first time. By
            default it does so for the default rules with 4,096 games or more.
        **options: The game's options, and `preset` or `config`.

    Returns:
        The games, dealt and ready.

    Raises:
        InputError: If the game, an option or an argument is not valid.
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


def agent(
    spec: AgentSpec,
    env: Any,
    seed: int | None = None,
    *,
    network: NetworkClass | str | None = None,
    sample: bool = False,
) -> Agent:
    """Build an agent.

    Args:
        spec: A built-in name, a run folder, a policy file, an SB3 zip or `module:Class`; or a policy, an SB3 model or
            an agent's class.
        env: What gives the rules: any of our environments, wrapped or not, a batch, rules, or a game's name.
        seed: Fixes the agent's own choices. By default it is a fresh one.
        network: For a run of your own network, its class again.
        sample: A trained policy draws its moves, as in training, and does not take the likeliest.

    Raises:
        InputError: If `spec` names no agent, or one that cannot play these rules or draw its moves.
    """
    rules = rules_of(env)
    factory = agent_factory(spec if network is None else with_network(spec, network, rules), rules)
    return (sampling(factory) if sample else factory).make(rules, seed_or_fresh(seed))


def from_sb3(model: Any, game: Any = None, **options: Any) -> Policy:
    """A copy of a stock SB3 model's network. Needs the `train` extra.

    Args:
        model: A live model, or the path of its zip, from which no code is run.
        game: The rules that it was trained under, as a name, rules or an environment. By default they are those of
            the model's own environment.
        **options: The game's options, and `preset` or `config`.

    Returns:
        A policy to enter in a match, to start a run from, or to save.

    Raises:
        InputError: If the model is not a plain network of a known kind, or does not fit these rules.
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
