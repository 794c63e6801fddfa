"""Reports of any result, each with the command that gives it again."""

import os
from collections.abc import Sequence

from ballyhoo.configs.config_file import Source, flag_words, option_words
from ballyhoo.core.errors import InputError, as_list, brief
from ballyhoo.core.files import File, user_path
from ballyhoo.core.wording import command_line
from ballyhoo.envs.catalog import game_id
from ballyhoo.evaluation.balance.results import Balance
from ballyhoo.evaluation.evaluate import Evaluation
from ballyhoo.evaluation.reports.contests import balance_page, evaluation_page, tournament_page
from ballyhoo.evaluation.reports.learning import Learning
from ballyhoo.evaluation.reports.page import Page, check_destination
from ballyhoo.evaluation.tournament import Tournament
from ballyhoo.experiments.curves import learning
from ballyhoo.experiments.runs import Trained
from ballyhoo.experiments.seeds import TrainedSeeds, runs_in
from ballyhoo.experiments.sweeps.results import Sweep, sweep_page
from ballyhoo.solvers.judges import needs_expert

Result = Evaluation | Tournament | Balance | Sweep | Learning


def report(
    subject: Result | Trained | TrainedSeeds | File | Sequence[File],
    out: File | None = None,
    *,
    charts: File | None = None,
    regret: bool = True,
) -> Result:
    """Write a page to `out`, and its charts as SVG and PNG into the folder `charts`. Needs the `plots` extra.

    `subject` is a result, or run folders for their learning curves. Returns what the page shows. Without `regret`, the
    report of an evaluation or a tournament does not call the solver.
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
        subject = learning(runs_in(folders))
    _page(subject, regret).write(file, folder)
    return subject


def command_of(result: Evaluation | Tournament | Balance) -> str:
    """The command that gives this result again, with no config file of the user's in it."""
    agents = [result.agent.entrant] * result.agent.asked if isinstance(result, Balance) else result.entrants
    names, words = (
        [agent.name for agent in agents],
        option_words(games=result.games, seed=result.seed, deals=result.deals),
    )
    if isinstance(result, Balance):
        verb, words = "balance", ["--agent"] * len(names) + names + words
    elif isinstance(result, Tournament):
        verb, words = "tournament", names + words
    else:
        verb, agents = "eval", agents[:1]
        words = [
            names[0],
            "--vs",
            ",".join(names[1:]),
            *words,
            *["--regret"] * bool(result.regret or result.win_regret),
        ]
        if needs_expert(result.rules) and bool(result.regret) != bool(result.win_regret):
            words += ["--objective", "coins" if result.regret else "win"]
    if not isinstance(result, Balance):
        words += ["--luck-adjusted"] * bool(
            result.adjusted if isinstance(result, Tournament) else result.results[0].adjusted
        )
        words += option_words(judge=result.judge and result.judge.name)
    # A stored policy brings its own rules, so the command also sets those that it would change.
    changed = {
        name for rules in [result.rules, *(it.stored.rules for it in agents if it.stored)] for name in rules.changed()
    }
    options = {name: value for name, value in result.rules.to_dict()["rules"].items() if name in changed}
    return command_line(["ballyhoo", verb, game_id(result.rules), *words, *flag_words([Source("", options)])])


def _page(result: Result, regret: bool) -> Page:
    if isinstance(result, Learning):
        return result.page()
    if isinstance(result, Sweep):
        return sweep_page(result)
    command = f"{command_of(result)} --report report.html"
    if isinstance(result, Balance):
        return balance_page(result, command)
    command += " --no-solver" * (not regret)
    if isinstance(result, Tournament):
        return tournament_page(result, command, regret)
    return evaluation_page(result, command, regret)
