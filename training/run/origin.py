"""How a run was asked for: the commands that repeat it or go on with it, and what its learner is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from shlex import join

from ballyhoo.core.errors import InputError, brief
from ballyhoo.envs.catalog import game_id
from ballyhoo.solvers.weights_file import how_to_resume
from ballyhoo.training.run.spec import Spec

_LONGEST_NAME = 100


@dataclass(frozen=True)
class Origin:
    """What a run's folder says of it beyond its spec. None of it changes what is learned.

    Attributes:
        flags: The words of `ballyhoo train` that give its rules and its recipe, with no file of the user's.
        totals: Each new total of steps that the run was given when it was resumed.
        name: The label that the user gave its learner, if any.
    """

    flags: tuple[str, ...] = ()
    totals: tuple[int, ...] = ()
    name: str = ""

    def command(self, spec: Spec, seeds: Sequence[int] = ()) -> str:
        """The command that repeats the run, or several `seeds` of it."""
        train = ["ballyhoo", "train", game_id(spec.rules)]
        named = ["--name", self.name] if self.name else []
        seeded = ["--seeds", ",".join(map(str, seeds))] if seeds else ["--seed", str(spec.seed)]
        resumes = [[*train, "--resume", "--steps", str(total)] for total in self.totals]
        return " && ".join(map(join, [[*train, *self.flags, *named, *seeded], *resumes]))


def checked_name(name: object) -> str:
    """A label for a learner, or nothing for None."""
    if name is None:
        return ""
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name.strip()) <= _LONGEST_NAME):
        raise InputError(f"A name is one line of 1 to {_LONGEST_NAME} characters, not {brief(name)}.")
    return name.strip()


def how_to_go_on(spec: Spec, folder: Path) -> str:
    """A sentence with the command that resumes a run's folder, or a folder of seeds. Code must be named again."""
    if any(known.is_only_in_python for known in spec.inputs.values()):
        return f"To go on, make the same call with out={str(folder)!r} and resume=True."
    flags = [word for key, text in spec.recipe.code_to_import().items() for word in (f"--{key}", text)]
    return how_to_resume(game_id(spec.rules), folder, *flags)
