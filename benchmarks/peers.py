"""Other libraries' games, played with random legal moves. Each function returns a contender for `race`."""

import random

import pettingzoo


def aec_loop(env):
    """The usual AEC loop. `space.sample(mask)` would take longer than our whole step, so both sides choose directly."""
    env.reset(seed=0)
    rng = random.Random(0)

    def work():
        decisions = 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else rng.choice(observation["action_mask"].nonzero()[0].tolist()))
            decisions += not over
        return decisions

    return work


def tictactoe():
    return aec_loop(pettingzoo.make("aec", "classic/tictactoe-v3"))


def pgx_game(name, games, scan):
    """A jitted, vectorised Pgx step with auto-reset, called from Python or `scan` steps at a time inside XLA."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    step = jax.vmap(auto_reset(env.step, env.init))

    def once(carry, _=None):
        state, key = carry
        key, moves, deals = jax.random.split(key, 3)
        return (step(state, act_randomly(moves, state.legal_action_mask), jax.random.split(deals, games)), key), None

    run = jax.jit(lambda carry: jax.lax.scan(once, carry, length=scan)[0] if scan > 1 else once(carry)[0])
    key = jax.random.PRNGKey(0)
    carry = run((jax.vmap(env.init)(jax.random.split(key, games)), key))

    def work():
        nonlocal carry
        for _ in range(32 // scan):
            carry = run(carry)
        jax.block_until_ready(carry)
        return 32 * games

    return work


def gym_loop(env):
    """Random moves in one Gymnasium environment, legal ones if it has a mask."""
    rng, (_, info), actions = random.Random(0), env.reset(seed=0), list(range(env.action_space.n))

    def work():
        nonlocal info
        for _ in range(200):
            legal = info["action_mask"].nonzero()[0].tolist() if "action_mask" in info else actions
            _, _, terminated, truncated, info = env.step(rng.choice(legal))
            if terminated or truncated:
                _, info = env.reset()
        return 200

    return work
