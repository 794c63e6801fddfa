"""The notebook, in a real kernel, and the Minari dataset."""

from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.integration


def test_the_notebook_runs_and_shows_its_results_as_html(tmp_path):
    import nbclient
    import nbformat

    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "tutorial.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=600)
    shown = [it.data["text/html"] for cell in notebook.cells for it in cell.get("outputs", ()) if "data" in it]
    expected = "Trained for", "vs expert", "rating low", "Where it loses most", "<pre", "chance of winning"
    assert all(words in page for words, page in zip(expected, shown, strict=True))


@pytest.mark.filterwarnings("ignore:.*is set to None")
@pytest.mark.parametrize("game", ["circus-divas", "step-right-up"])
def test_a_minari_dataset_replays_in_its_recovered_environment(game, tmp_path, monkeypatch):
    from examples import minari_dataset

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = minari_dataset.main(game, "random", games=5)
    env = dataset.recover_environment()
    assert len(dataset) == 5
    for seed, episode in enumerate(dataset):
        steps = [env.reset(seed=seed), *map(env.step, episode.actions)]
        assert np.array_equal([step[0] for step in steps], episode.observations)
        assert np.array_equal([step[-1]["action_mask"] for step in steps], episode.infos["action_mask"])
        assert [step[1] for step in steps[1:]] == episode.rewards.tolist()
