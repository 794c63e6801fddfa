import tarfile
import zipfile

import pytest

pytestmark = pytest.mark.install

FOLDERS = {"src/ballyhoo": "ballyhoo"} | {
    name: f"ballyhoo/{name}"
    for name in ("agents", "configs", "core", "envs", "evaluation", "experiments", "solvers", "tabletop", "training")
}


def test_the_wheel_holds_every_source_file_under_one_name_and_nothing_else(sources):
    expected = {
        f"{package}/{path.relative_to(sources['git'] / folder).as_posix()}"
        for folder, package in FOLDERS.items()
        for path in (sources["git"] / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
    assert any(name.endswith(".safetensors") for name in expected)


def test_the_sdist_holds_the_licence_the_manual_and_the_tests(sources):
    with tarfile.open(sources["sdist"]) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert {"LICENSE", "docs/integrations.md", "examples/custom_agent.py", "tests/envs/worked_examples.json"} <= names
