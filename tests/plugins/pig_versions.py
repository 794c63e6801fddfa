"""Two versions of the example plug-in. A test file that imports `both_versions` has them registered."""

import sys
from dataclasses import replace
from typing import ClassVar

import pytest

import ballyhoo
from ballyhoo import authoring
from ballyhoo.envs import catalog
from tests.plugins.conftest import PIG

sys.path.append(str(PIG))
from ballyhoo_pig import GAME, PigRules, kernel


class HeadStartRules(PigRules):
    version: ClassVar[int] = 1


@authoring.jit_inline
def start_with_seven(game, rules):
    kernel.start(game, rules)
    game.money[0] = game.money[1] = 7


V1 = replace(GAME, rules=HeadStartRules, kernel=replace(GAME.kernel, start=start_with_seven))


@pytest.fixture(autouse=True)
def both_versions(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(catalog, "_loaded", dict(catalog._loaded))
    monkeypatch.setattr(catalog, "_installed", {key: it for key, it in catalog._installed.items() if key != "pig"})
    ballyhoo.register_game(GAME)
    ballyhoo.register_game(V1)
