"""A program written against a release keeps working."""

import json

import pytest

from tests.compatibility import release

PINNED = {path.stem: json.loads(path.read_text()) for path in sorted(release.RELEASES.glob("*.json"))}
each_release = pytest.mark.parametrize("pinned", PINNED.values(), ids=PINNED)


def still_accepts(old, new):
    """Whether every call that fitted the old signature fits the new one, and means the same."""
    if old is None or new is None:
        return old is new
    by_place = [it for it in old if it[1].startswith("POSITIONAL")]
    added = [it for it in new if it not in old]
    return (
        new[: len(by_place)] == by_place
        and all(it in new for it in old)
        and all(default != "required" or kind.startswith("VAR") for _, kind, default in added)
    )


def broken(pinned, now):
    return [name for name, old in pinned.items() if name not in now or not still_accepts(old, now[name])]


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        (lambda a, b=1, d=3, *, c=2, e=4: 0, True),
        (lambda b, a=1, *, c=2: 0, False),
        (lambda a, d=3, b=1, *, c=2: 0, False),
        (lambda a, *, b=1, c=2: 0, False),
        (lambda a, b=5, *, c=2: 0, False),
        (lambda a, b=1: 0, False),
        (lambda a, b=1, *, c=2, e: 0, False),
    ],
)
def test_a_change_of_order_kind_or_default_is_noticed(new, fits):
    assert still_accepts(release.signature(lambda a, b=1, *, c=2: 0), release.signature(new)) == fits


@each_release
def test_names_and_module_paths_keep_their_signatures_and_methods(pinned):
    assert broken(pinned["interface"], release.interface(pinned["paths"])) == []


@each_release
def test_environments_and_results_keep_their_members(pinned):
    assert broken(pinned["returned"], release.returned()) == []


@each_release
def test_commands_keep_their_flags_and_defaults(pinned):
    now = release.flags()
    assert {flag: now.get(flag) for flag in pinned["flags"]} == pinned["flags"]


@each_release
def test_commands_keep_their_json_keys(pinned):
    now = release.json_keys()
    assert [(command, key) for command, keys in pinned["json"].items() for key in keys if key not in now[command]] == []


@each_release
def test_the_baselines_keep_their_moves(pinned):
    assert release.baseline_moves() == pinned["moves"]
