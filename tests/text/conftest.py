import pytest

from tests.text.speakers import Erratic


@pytest.fixture
def asked(monkeypatch):
    """The prompts that `Erratic` has answered in this test."""
    monkeypatch.setattr(Erratic, "asked", [])
    return Erratic.asked
