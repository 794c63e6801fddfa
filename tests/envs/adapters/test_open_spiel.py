"""OpenSpiel's imports are inside the tests, since the default run lacks it."""

import json
import pickle
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

import ballyhoo
from ballyhoo.authoring import jit_inline
from tests.agents.recurrent import RULES, Log, check_each_id_is_one_seat_of_one_game
from tests.training import nim

pytestmark = pytest.mark.integration
DECK = [[f"odd, (word); {number}=%", [number % 5 + 1]] for number in range(6)]
TABLES = [
    ("circus-divas", {}),
    ("circus-divas", {"dice_sets": 2, "target": 40, "max_rounds": 3}),
    *(("step-right-up", {"players": count}) for count in (1, 2, 3, 6)),
    ("step-right-up", {"preset": "boomtown", "open_hands": True, "reward": "coins", "allow_debt": True}),
    ("step-right-up", {"noun_deck": DECK, "hire_prices": [1]}),
]
each_table = pytest.mark.parametrize(("name", "options"), TABLES)


def chance(state, rng):
    outcomes, chances = zip(*state.chance_outcomes(), strict=True)
    return int(rng.choice(outcomes, p=chances))


def played(game, bots, seed=0):
    state, rng = game.new_initial_state(), np.random.default_rng(seed)
    for bot in bots:
        bot.restart()
    while not state.is_terminal():
        state.apply_action(chance(state, rng) if state.is_chance_node() else bots[state.current_player()].step(state))
    return state.returns()


@each_table
def test_its_own_checks_pass_and_the_options_survive(name, options):
    import pyspiel

    game = ballyhoo.open_spiel_game(name, **options)
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)
    rules = ballyhoo.make_rules(name, **options)
    assert pyspiel.load_game(str(game)).rules == pickle.loads(pickle.dumps(game)).rules == rules


def test_a_game_string_and_a_pickle_work_in_a_new_process():
    script = (
        "import pickle, sys, pyspiel; game = pickle.load(sys.stdin.buffer);"
        "print(game.num_players(), pyspiel.load_game('ballyhoo_step_right_up(hire_prices=[1;2])').rules.hire_prices)"
    )
    game = pickle.dumps(ballyhoo.open_spiel_game("step-right-up", players=4))
    assert subprocess.check_output([sys.executable, "-c", script], input=game).strip() == b"4 (1, 2)"


@each_table
def test_the_same_dice_give_the_same_game(name, options):
    rng = np.random.default_rng(0)
    for _ in range(10):
        state, rolls, decisions, script = ballyhoo.open_spiel_game(name, **options).new_initial_state(), [], [], None
        while not state.is_terminal():
            if state.is_chance_node():
                rolls += [(action := chance(state, rng)) + 1] * bool(script)
            else:
                start = json.loads(str(state))
                keys, hands = ("nouns", "descriptors"), start.get("sellers", ())
                hands = [{key: [card["faces"] for card in hand[key]] for key in keys} for hand in hands]
                script, action = script or {"first": start["first"], "hands": hands}, rng.choice(state.legal_actions())
                decisions.append((state.current_player(), state.observation_tensor(), state.legal_actions(), action))
            state.apply_action(action)
        real, returns = ballyhoo.batch(name, autoreset=False, **options), 0
        real.reset(options=script | {"rolls": rolls})
        for *expected, action in decisions:
            assert [real.players[0], real.observations[0].tolist(), np.flatnonzero(real.masks[0]).tolist()] == expected
            returns += real.step([action])[2][0]
        assert (real.done[0], real.rolls_to_come(0)) == (True, ())
        assert state.returns() == pytest.approx(returns, abs=1e-6)


def test_resampling_keeps_what_the_player_knows_and_deals_the_rest_evenly():
    rng, state = np.random.default_rng(0), ballyhoo.open_spiel_game("step-right-up", players=3).new_initial_state()
    while len(state.history()) < 40 or state.is_chance_node():
        state.apply_action(chance(state, rng) if state.is_chance_node() else state.legal_actions()[-1])
    me, counts, others = state.current_player(), Counter(), set()
    rival, deck = (me + 1) % 3, Counter(card.faces for card in state.get_game().rules.noun_deck)
    for player, seller in enumerate(json.loads(str(state))["sellers"]):
        deck -= Counter(tuple(card["faces"]) for card in seller["nouns"] if card["played"] or player == me)
    for _ in range(400):
        other = state.resample_from_infostate(me, rng.random)
        assert other.information_state_string(me) == state.information_state_string(me)
        assert other.observation_tensor(me) == state.observation_tensor(me)
        others.add(other.information_state_string(rival))
        counts[tuple(json.loads(str(other))["sellers"][rival]["nouns"][0]["faces"])] += 1
    assert len(others) > 300
    assert counts.keys() == deck.keys()
    assert chisquare([counts[it] for it in deck], [400 * it / deck.total() for it in deck.values()]).pvalue > 0.001
    with pytest.raises(ballyhoo.IllegalMoveError, match="not legal"):
        state.apply_action(99)


def test_its_expectiminimax_agrees_with_our_solver():
    """Even a tiny game has no last round, so the search stops at a depth, and is told nothing or what we know."""
    from open_spiel.python.algorithms.minimax import expectiminimax

    rules, rng = ballyhoo.make_rules("circus-divas", start_money=4, target=6), np.random.default_rng(0)
    # Extra shows can follow each other with no decision, so the search needs a round limit, far from these positions.
    game, solver, decisions, widths = ballyhoo.open_spiel_game(rules, max_rounds=5), ballyhoo.solver(rules), {}, []
    for _ in range(20):
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node() and json.loads(str(state))["round"] < 2:
                decisions[str(state)] = state.clone()
            state.apply_action(chance(state, rng) if state.is_chance_node() else rng.choice(state.legal_actions()))

    def ours(state):
        """Player 0's expected return."""
        if state.is_terminal():
            return state.returns()[0]
        if state.is_chance_node():
            return sum(odds * ours(state.child(outcome)) for outcome, odds in state.chance_outcomes())
        score = np.nanmax(solver.batch_values(*(it[None] for it in state.seen_by(state.current_player()))))
        return (2 * score - 1) * (1, -1)[state.current_player()]

    for state in decisions.values():
        assert expectiminimax(state, 1, ours, 0)[0] == pytest.approx(ours(state), abs=1e-5)
        worst, best = (expectiminimax(state, 3, lambda _, end=end: end, 0)[0] for end in (-1, 1))
        assert worst - 1e-5 <= ours(state) <= best + 1e-5
        widths.append(best - worst)
    assert len(decisions) > 10
    assert min(widths) < 1


@pytest.mark.parametrize(("name", "options"), [("circus-divas", {"target": 20}), ("step-right-up", {"rounds": 2})])
def test_its_algorithms_run(name, options):
    from open_spiel.python import rl_environment
    from open_spiel.python.algorithms import ismcts, mcts, outcome_sampling_mccfr

    game, rng = ballyhoo.open_spiel_game(name, **options), np.random.RandomState(0)
    search = ismcts.ISMCTSBot if name == "step-right-up" else None
    evaluator = mcts.RandomRolloutEvaluator(1, rng)
    searcher = search(game, evaluator, 2, 20, random_state=rng) if search else None
    planner = mcts.MCTSBot(game, 2, 20, evaluator, solve=False, random_state=rng)
    assert sorted(played(game, [planner, searcher or game.bot("heuristic")])) in ([-1, 1], [0, 0])
    solver = outcome_sampling_mccfr.OutcomeSamplingSolver(game)
    for _ in range(20):
        solver.iteration()
    assert len(solver._infostates) > 20
    env = rl_environment.Environment(game)
    step = env.reset()
    while not step.last():
        step = env.step([step.observations["legal_actions"][step.current_player()][0]])
    assert sum(step.rewards) == 0


def test_our_agents_are_its_bots():
    from open_spiel.python.algorithms.evaluate_bots import evaluate_bots

    game, rng = ballyhoo.open_spiel_game("step-right-up"), np.random.RandomState(0)
    bots = [game.bot("pretrained"), game.bot("random", 0)]
    assert np.mean([evaluate_bots(game.new_initial_state(), bots, rng)[0] for _ in range(60)]) > 0.75
    game = ballyhoo.open_spiel_game(RULES)
    bot = game.bot(log := Log())
    for seed in range(3):
        played(game, [bot] * 3, seed)
    bot.restart()
    check_each_id_is_one_seat_of_one_game(log)
    assert len(log.ended) == 9


def test_a_shrunken_circus_divas_has_a_tree_that_can_be_walked_whole():
    def chance_of_ending(state):
        if state.is_terminal():
            return 1
        if state.is_chance_node():
            return sum(chance * chance_of_ending(state.child(outcome)) for outcome, chance in state.chance_outcomes())
        return min(chance_of_ending(state.child(action)) for action in state.legal_actions())

    game = ballyhoo.open_spiel_game("circus-divas", max_rounds=1, start_money=4)
    assert chance_of_ending(game.new_initial_state()) == pytest.approx(1)


def test_open_spiel_writes_a_playthrough():
    from open_spiel.python.algorithms.generate_playthrough import playthrough

    ballyhoo.open_spiel_game("step-right-up")
    assert "IsTerminal() = True" in playthrough("ballyhoo_step_right_up(rounds=2)", None, seed=0)


def test_a_game_that_is_registered_again_is_played_as_it_now_is(own_catalog):
    @jit_inline
    def one_at_a_time(game, rules):
        return 0b01

    for kernel, moves in (nim.GAME.kernel, [0, 1]), (replace(nim.GAME.kernel, legal=one_at_a_time), [0]):
        ballyhoo.register_game(replace(nim.GAME, kernel=kernel))
        state = ballyhoo.open_spiel_game("nim").new_initial_state()
        state.apply_action(0)
        assert state.legal_actions() == moves
