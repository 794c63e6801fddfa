"""The one rule for when a stored run may stand for a planned one.

Ballyhoo's own code is *known*, and so is a user's that states an `identity`. Its stored runs are taken up. Any other
code is *unknown*, since no analysis can see every edit, and its runs are taken up only if the user says `--resume`.
Even then, any change that can be seen is refused.
"""

from ballyhoo.core.errors import InputError
from ballyhoo.core.user_code import edited_among
from ballyhoo.training.run.checkpoint import newest_checkpoint
from ballyhoo.training.run.folder import Run
from ballyhoo.training.run.sources import SOURCE, read_copies
from ballyhoo.training.run.spec import Spec, first_change


def names_unknown_code_of(stored: Spec, planned: Spec) -> bool:
    """Whether a stored run was made with some version of the code that is unknown in a planned one."""
    return not planned.unknown.isdisjoint(stored.input_names.values())


def check_same(stored: Run, planned: Run) -> None:
    """Refuse a stored run that can be seen to differ from the planned one. `--resume --steps` may change its total."""
    check_files_unedited(stored, planned.spec)
    has_new_total = len(planned.origin.totals) != len(stored.origin.totals)
    change = planned.spec.change_from(stored.spec, but=("steps",) if has_new_total else ())
    # A checkpoint keeps its own facts, since `run.json` may have been edited.
    if not change and (checkpoint := newest_checkpoint(stored.folder)):
        change = first_change(checkpoint.facts, planned.spec.facts())
    if change:
        raise InputError(
            f"{stored.folder} was trained with another {change.name}: {change.was} then, and {change.now} now. "
            "Put it back, or choose another --out."
        )


def check_files_unedited(stored: Run, planned: Spec) -> None:
    """Refuse a run of unknown code if any of the user's files, taken whole, is no longer as the run copied it."""
    if planned.unknown and (edited := edited_among(read_copies(stored.folder))):
        raise InputError(
            f"{edited[0]} has been edited since {stored.folder} was trained. Put it back, as "
            f"{stored.folder / SOURCE / edited[0]} has it, or choose another --out. If the edit changes nothing that "
            f"is learned, say so: give {min(planned.unknown)} an `identity`, which is any text, and resume again."
        )
