"""Reports of any result, each with the command that gives it again."""

import os
from collections.abc import Sequence

from ballyhoo.configs.config_file import Source, flag_words, option_words
from ballyhoo.core.errors import InputError, as_list, brief
from ballyhoo.core.files import File, user_path
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import game_id
from ballyhoo.envs.rules import Rules
from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.contrast import Contrast
from ballyhoo.evaluation.regret import regret_yardsticks
from ballyhoo.evaluation.reports.contests import balance_page, evaluation_page, tournament_page
from ballyhoo.evaluation.reports.learning import Learning
from ballyhoo.evaluation.reports.page import Page, check_destination
from ballyhoo.evaluation.reports.situations import contrast_page
from ballyhoo.evaluation.results import Evaluation
from ballyhoo.evaluation.standings import Tournament
from ballyhoo.experiments.benchmark.comparison import Comparison
from ballyhoo.experiments.benchmark.results import RESULTS_FILE, Results
from ballyhoo.experiments.benchmark.summary import Benchmark
from ballyhoo.experiments.runs.curves import learning
from ballyhoo.experiments.runs.table import run_folders_in, runs_in
from ballyhoo.experiments.runs.trained import Trained
from ballyhoo.experiments.seeds import TrainedSeeds
from ballyhoo.experiments.sweeps.results import Sweep, sweep_page
from ballyhoo.experiments.tuning.summary import TUNING_FILE, Tuning
from ballyhoo.solvers.yardsticks import Yardsticks
from ballyhoo.training.run.folder import Run

Result = Evaluation | Tournament | Balance | Sweep | Learning | Benchmark | Comparison | Contrast | Tuning


def report(
    subject: Result | Trained | TrainedSeeds | File | Sequence[File],
    out: File | None = None,
    *,
    charts: File | None = None,
    regret: bool = True,
) -> Result:
    """Write a result as one offline page, or its charts as files. Needs the `plots` extra.

    Args:
        subject: The result of `evaluate`, `contrast`, `tournament`, `balance`, `sweep`, `benchmark`, `compare`,
            `tune`, `train` or `train_seeds`;
            or a benchmark's or a search's folder; or any folders of runs, for their learning curves.
        out: The page, whose name ends in `.html`.
        charts: A folder for each chart as SVG and PNG.
        regret: In the report of an evaluation or a tournament, also show where each agent goes wrong. That takes a
            solve, which is left out anyway if it would be long and the result itself has no regret. In that of a
            comparison, show where the stored agents differ.

    Returns:
        The result that the page shows.

    Raises:
        InputError: If there is nowhere to write, or `subject` is none of these.
    """
    file, folder = (None if path is None else user_path(path) for path in (out, charts))
    if file is None and folder is None:
        raise InputError("A report needs a file to go in, or a folder for its charts.")
    check_destination(file, folder)
    if isinstance(subject, Trained | TrainedSeeds):
        subject = learning([subject.run] if isinstance(subject, Trained) else subject.runs)
    elif not isinstance(subject, Result):
        folders = [subject] if isinstance(subject, str | os.PathLike) else as_list("The subject of a report", subject)
        if strays := [each for each in folders if not isinstance(each, str | os.PathLike)]:
            raise InputError(f"A report is of one result or of run folders, not of a list with {brief(strays[0])}.")
        subject = stored_result(folders)
    _page(subject, regret).write(file, folder)
    return subject


def stored_result(folders: Sequence[File]) -> Benchmark | Tuning | Learning:
    """The results of one finished benchmark or search; or else the learning curves of all the runs in these folders."""
    if len(folders) == 1 and (path := user_path(folders[0]) / TUNING_FILE).is_file():
        return Tuning.load(path)
    if len(folders) == 1 and (path := user_path(folders[0]) / RESULTS_FILE).is_file():
        runs = [run for run in map(Run.load, run_folders_in(path.parent)) if run.finished]
        return Benchmark(Results.load(path), path.parent, runs)
    return learning(runs_in(folders))


def command_of(result: Evaluation | Tournament | Balance) -> str:
    """The command that gives this result again, with no config file of the user's in it."""
    if isinstance(result, Balance):
        verb, deals = "balance", result.deals
        agents = [result.agent.entrant] if result.agent.asked else []
        words = option_words(agent=agents[0].name if agents else None)
    elif isinstance(result, Tournament):
        verb, deals, agents = "tournament", result.deals, list(result.entrants)
        words = [agent.name for agent in agents] + _valuing_words(result.yardsticks, [], result.luck is not None)
    else:
        verb, deals, agents = "eval", result.asked_deals, [result.entrants[0]]
        words = [result.agent, "--vs", ",".join(opponent.name for opponent in result.entrants[1:])]
        words += _valuing_words(result.yardsticks, list(result.regrets), result.results[0].adjusted is not None)
    words += option_words(games=result.games, seed=result.seed, deals=deals)
    settings = _rule_words(result.rules, [agent.stored.rules for agent in agents if agent.stored])
    return command_line(["ballyhoo", verb, game_id(result.rules), *words, *settings])


def _rule_words(rules: Rules, brought: Sequence[Rules]) -> list[str]:
    """The flags that give these rules. A stored policy brings its own, so they also set any that it would change."""
    changed = {name for each in [rules, *brought] for name in each.changed()}
    return flag_words([Source("", {name: it for name, it in rules.to_dict()["rules"].items() if name in changed})])


def _valuing_words(yardsticks: Yardsticks, objectives: Sequence[str], luck_adjusted: bool) -> list[str]:
    """The flags that ask for regret by these objectives, and for luck."""
    words = ["--regret"] if objectives else []
    if len(objectives) == 1 and [it.objective for it in regret_yardsticks(yardsticks)[0]] != objectives:
        words += ["--objective", objectives[0]]
    if luck_adjusted:
        words.append("--luck-adjusted")
    return words + option_words(judge=yardsticks.judge and yardsticks.judge.name)


def _page(result: Result, regret: bool) -> Page:
    if isinstance(result, Comparison):
        return result.page(why=regret)
    if isinstance(result, Learning | Benchmark | Tuning):
        return result.page()
    if isinstance(result, Contrast):
        settings = _rule_words(result.rules, [policy.rules for policy in result.policies.values()])
        words = ["ballyhoo", "contrast", game_id(result.rules), *result.words, *settings, "--report", "report.html"]
        return contrast_page(result, command_line(words))
    if isinstance(result, Sweep):
        return sweep_page(result)
    command = f"{command_of(result)} --report report.html"
    if isinstance(result, Balance):
        return balance_page(result, command)
    if not regret:
        command += " --no-solver"
    if isinstance(result, Tournament):
        return tournament_page(result, command, regret)
    return evaluation_page(result, command, regret)
