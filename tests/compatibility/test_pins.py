"""A program that follows a release's manual keeps working."""

import json

import pytest

from tests.compatibility import pins

RELEASES = {path.stem: json.loads(path.read_text()) for path in sorted(pins.RELEASES.glob("*.json"))}


def changed(pinned, now):
    """Each pinned entry that is gone or different, with what it was and what it is."""
    return {entry: (value, now.get(entry)) for entry, value in pinned.items() if now.get(entry) != value}


@pytest.mark.parametrize("kind", pins.KINDS, ids=lambda kind: kind.__name__)
def test_what_a_release_pinned_still_holds(kind):
    now = kind()
    assert RELEASES
    for release, pinned in RELEASES.items():
        assert changed(pinned[kind.__name__], now) == {}, release


@pytest.mark.parametrize(
    ("new", "breaks"),
    [
        (lambda a, b=1, d=3, *, c=2, e=4: 0, False),
        (lambda a, b=1, c=2, **more: 0, False),
        (lambda b, a=1, *, c=2: 0, True),
        (lambda a, d=3, b=1, *, c=2: 0, True),
        (lambda a, *, b=1, c=2: 0, True),
        (lambda a, b=5, *, c=2: 0, True),
        (lambda a, b=1: 0, True),
        (lambda a, b=1, *, c=2, e: 0, True),
    ],
)
def test_an_argument_may_be_added_but_not_moved_dropped_or_given_another_default(new, breaks):
    pinned = pins.signature("f", lambda a, b=1, *, c=2: 0)
    assert bool(changed(pinned, pins.signature("f", new))) == breaks
