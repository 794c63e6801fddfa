"""Every decision that a learner makes is counted, or else refused."""

import copy
import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import ballyhoo

GAME, SMALL = "circus-divas", {"max_rounds": 5, "steps": 1000, "recipe": {"eval_games": 0}}


def step(games=None):
    games = games or ballyhoo.batch(GAME, 100)
    games.step(games.masks.argmax(axis=1))


def step_alone():
    env = ballyhoo.env(GAME)
    for seed in range(100):
        env.reset(seed)
        env.step(0)


def in_a_thread(work):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()


WAYS = {
    "a thread": lambda task: in_a_thread(step),
    "an environment in a thread": lambda task: in_a_thread(step_alone),
    "a deep copy": lambda task: step(copy.deepcopy(task.batch(100))),
    "a pickled copy": lambda task: step(pickle.loads(pickle.dumps(task.batch(100)))),
}


@pytest.mark.parametrize("way", WAYS)
def test_decisions_count_wherever_they_are_made_and_measuring_does_not(tmp_path, way):
    made = []

    def learner(task):
        while True:
            WAYS[way](task)
            made.append(100)
            yield "greedy"

    assert ballyhoo.train(GAME, tmp_path, learner=learner, **SMALL).steps == sum(made) == 1000


def test_games_of_the_main_thread_are_not_those_of_a_learner_in_another(tmp_path):
    began, played = threading.Event(), threading.Event()

    def learner(task):
        began.set()
        played.wait()
        step(task.batch(7))
        yield "greedy"

    with ThreadPoolExecutor(1) as pool:
        trained = pool.submit(ballyhoo.train, GAME, tmp_path, learner=learner, **SMALL)
        began.wait(60)
        step()
        played.set()
        assert trained.result().steps == 7


def reports_to(queue):
    step()
    queue.put("done")


def waits_for_an_actor(task, method):
    context = multiprocessing.get_context(method)
    queue = context.Queue()
    context.Process(target=reports_to, args=(queue,), daemon=True).start()
    queue.get(timeout=120)
    yield "greedy"


def sends_its_games(task, method):
    step(games := task.batch(100))
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        pool.submit(step, games).result()
    yield "greedy"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("learner", "method"), [(waits_for_an_actor, "spawn"), (sends_its_games, "fork")])
def test_a_game_in_another_process_is_refused_with_the_true_cause(tmp_path, learner, method, capfd):
    with pytest.raises(ballyhoo.InputError, match="stepped a game in another process"):
        ballyhoo.train(GAME, tmp_path, learner=learner, **SMALL | {"recipe": {"method": method}})
    assert "Traceback" not in capfd.readouterr().err


def test_imagined_decisions_are_shown_beside_the_budget(tmp_path):
    def imagines(task):
        games, agent = task.batch(1), ballyhoo.agent("random", task.rules)
        step(agent.imagine({"observation": games.observations[0], "action_mask": games.masks[0]}, 30))
        step(task.batch(1000))
        yield "greedy"

    seeds = ballyhoo.train_seeds(GAME, [0], tmp_path / "seeds", learner=imagines, **SMALL)
    swept = ballyhoo.sweep(
        GAME, "train", {}, tmp_path / "sweep", learner=imagines, recipe={"steps": 9, "eval_games": 0}
    )
    assert "30 decisions a run in imagined games" in seeds.blocks()[0]
    assert "The learner also imagined 30 decisions." in swept.table().all_notes
    assert "gumbel also imagined" in ballyhoo.compare("gumbel", "pqn").finding
