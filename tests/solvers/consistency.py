"""A check of a solver against the real engine, for every kind of action and not only the best."""

import numpy as np

import ballyhoo


def assert_values_are_a_martingale(rules, games, deals=None):
    """Under partly random play, an action's value must be the mean of the best value at the next decision."""
    batch = ballyhoo.batch(rules, games, seed=0, autoreset=False, deals=deals)
    solver, wanderer = ballyhoo.solver(rules), ballyhoo.agent("random", rules, seed=0)
    for_score, rng = solver.objective == "win", np.random.default_rng(0)
    promised, taken = np.full(games, np.nan), np.zeros(games, int)
    surprises, actions_taken, rows = [], [], np.arange(games)

    def settle(rows, values):
        known = ~np.isnan(promised[rows])
        surprises.append((values - promised[rows])[known])
        actions_taken.append(taken[rows][known])

    while len(rows):
        observations, masks = batch.observations[rows], batch.masks[rows]
        values = solver.batch_values(observations, masks)
        assert np.array_equal(np.isnan(values), masks == 0)
        # A score is turned to player_0's side. Coins are checked in solitaire, where there is no other.
        flip = (batch.players[rows] == 1) & for_score
        settle(rows, np.abs(flip - np.nanmax(values, axis=1)) if for_score else np.nanmax(values, axis=1))
        at_random = rng.random(len(rows)) < 0.3
        taken[rows] = np.where(
            at_random, wanderer.act_batch(observations, masks), solver.best_actions(observations, values)
        )
        chosen = values[np.arange(len(rows)), taken[rows]]
        promised[rows] = np.where(flip, 1 - chosen, chosen)
        batch.step(taken[rows], rows)
        ended, rows = rows[batch.done[rows]], rows[~batch.done[rows]]
        settle(ended, (batch.rewards[ended, 0] + 1) / 2 if for_score else batch.money[ended, 0])

    surprises, actions_taken = np.concatenate(surprises), np.concatenate(actions_taken)
    common = [action for action in range(len(rules.action_names)) if (actions_taken == action).sum() >= 200]
    assert len(common) >= 6
    for action in common:
        sample = surprises[actions_taken == action]
        assert abs(sample.mean()) < 4 * sample.std() / len(sample) ** 0.5 + 10 * solver.tolerance, rules.action_names[
            action
        ]
