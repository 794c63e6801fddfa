import shutil

import pytest

from tests.install.installs import Installation

pytestmark = pytest.mark.install


@pytest.mark.parametrize("links", ["kept", "lost"])
def test_an_editable_install_runs_the_clones_files(links, sources, cache, tmp_path):
    """On Windows, git may check out each link in src/ballyhoo as a small text file."""
    clone = shutil.copytree(sources["git"], tmp_path / "clone", symlinks=True)
    if links == "lost":
        for link in [path for path in (clone / "src" / "ballyhoo").iterdir() if path.is_symlink()]:
            target = link.readlink()
            link.unlink()
            link.write_text(str(target))
    installed = Installation(tmp_path / "venv", cache)
    installed.install_editable(clone)

    (clone / "envs" / "added").mkdir()
    (clone / "envs" / "added" / "__init__.py").write_text("print('new subpackage')")
    assert installed.python("-c", "import ballyhoo.envs.added").stdout == "new subpackage\n"
    assert installed.json("eval circus-divas pretrained --vs random --games 400")["matches"][0]["ci95"][0] > 0.5
