"""`ballyhoo rules`"""

from ballyhoo.cli import arguments as shared


def command(
    game: shared.Game,
    preset: shared.Preset = None,
    config: shared.Config = None,
    assignments: shared.Assignments = None,
) -> None:
    """Print a game's rules, as the chosen options make them."""
    from ballyhoo.api.tabletop import describe_rules

    print(describe_rules(shared.rules_from(game, preset, config, assignments)))
