import tomllib

import pytest

import ballyhoo
from ballyhoo.configs.config_file import preset_names
from ballyhoo.configs.recipe import Recipe
from ballyhoo.configs.settings import keyword_source, merged_recipe, sources_of
from ballyhoo.training.catalog import resolve
from ballyhoo.training.ppo.budget import for_budget

GAME = "step-right-up"
PRESETS = [(game, name) for game in ("circus-divas", GAME) for name in preset_names(game) if name != "quick"]


def recipe_for(steps, preset=None, game=GAME, **given):
    return resolve(game, [*sources_of(game, preset), keyword_source({}, given, steps)])[1]


def followed(recipe):
    return recipe.num_games, recipe.minibatch, recipe.epochs, recipe.entropy_bonus, recipe.final_entropy_bonus


@pytest.mark.parametrize(
    ("steps", "settings"),
    [
        ("100M", (1024, 4096, 1, 0.1, 0.01)),
        ("4M", (256, 1024, 2, 0.188, 0.001)),
        ("1M", (64, 512, 3, 0.197, 0)),
        (1, (16, 256, 3, 0.2, 0)),
    ],
)
def test_config_shows_the_recipe_for_a_budget(cli, steps, settings):
    assert followed(Recipe.parse(tomllib.loads(cli(f"config {GAME} --steps {steps}").out)["train"])) == settings


@pytest.mark.parametrize(("game", "preset"), PRESETS)
def test_a_preset_is_itself_at_its_own_budget_and_its_batches_never_shrink_as_steps_grow(game, preset):
    own = merged_recipe(Recipe, [*sources_of(game, "default"), *sources_of(game, preset)])[0]
    assert recipe_for(None, preset, game) == own
    recipes = [own.changed_to(**for_budget(own, int(100_000 * 1.5**power))) for power in range(17)]
    for sizes in [it.num_games for it in recipes], [it.minibatch for it in recipes]:
        assert sizes == sorted(sizes)
    assert all(it.rollout_size % it.minibatch == 0 for it in recipes)


@pytest.mark.parametrize("game", ["circus-divas", GAME])
def test_quick_is_only_a_budget(game):
    quick = recipe_for(None, "quick", game)
    assert quick == recipe_for(quick.steps, game=game, eval_games=quick.eval_games)


def test_a_users_setting_is_kept_and_the_rest_follow(tmp_path):
    assert followed(recipe_for("1M", minibatch=4096, entropy_bonus=0.1)) == (64, 4096, 3, 0.1, 0)
    (tmp_path / "mine.toml").write_text("[train]\nsteps = '1M'\nepochs = 1\n")
    assert followed(resolve(GAME, sources_of(GAME, config=tmp_path / "mine.toml"))[1]) == (64, 512, 1, 0.197, 0)


def test_it_serves_a_users_network_but_not_a_warm_start():
    assert followed(recipe_for("1M", network="nets:Net")) == followed(recipe_for("1M"))
    assert followed(recipe_for("1M", init="pretrained")) == (1024, 4096, 1, 0.01, 0.01)


def test_a_run_that_is_made_longer_keeps_its_recipe(tmp_path):
    first = ballyhoo.train("circus-divas", tmp_path, steps=1024, recipe={"eval_games": 0, "layers": [8]}, target=20)
    with pytest.raises(ballyhoo.InputError, match="keeps its settings"):
        ballyhoo.train("circus-divas", tmp_path, resume=True, recipe={"epochs": 1})
    stop = {"callbacks": lambda *_: False}
    longer = ballyhoo.train("circus-divas", tmp_path, steps="32M", resume=True, **stop)
    assert followed(longer.run.recipe) == followed(first.run.recipe) == (16, 256, 3, 0.2, 0)
