import json
from dataclasses import dataclass

import pytest

from ballyhoo.cli.main import main


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder. Words are split at spaces; later arguments are not."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        with pytest.raises(SystemExit) as ended:
            main([*words.split(), *map(str, more)])
        return Ran(ended.value.code, *capsys.readouterr())

    return run
