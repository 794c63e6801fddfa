"""What must hold of every game in a batch after any legal step. Vectorised, so that a long soak can afford it."""

import numpy as np

from ballyhoo.envs.engine.record import Status


def assert_invariants(batch):
    """Check a batch whose games were dealt without a script."""
    rules, games = batch.rules, batch.records
    live = games["status"] == Status.LIVE
    layout, choices = rules.layout, batch.masks.sum(axis=1)
    assert np.all((layout.low <= batch.observations) & (batch.observations <= layout.high)), "observation out of bounds"
    assert np.all((batch.masks == 0) | (batch.masks == 1)), "mask is not 0 or 1"
    assert np.all(choices[live] >= 2), "decision without a choice"
    assert not choices[~live].any(), "legal action in a finished game"
    assert np.all((batch.players >= 0) & (batch.players < rules.players)), "no such mover"
    if not rules.pays_money:
        _assert_results(batch)
    _BY_GAME[rules.game](batch, live)


def _assert_results(batch):
    assert np.all(np.abs(batch.rewards.sum(axis=1)) < 1e-6), "rewards do not sum to zero"
    assert not batch.rewards[~batch.terminated].any(), "reward without a result"
    paid = batch.rewards.any(axis=1)
    money = batch.final_money[paid]
    richest = money == money.max(axis=1, keepdims=True)
    assert np.array_equal(batch.rewards[paid] > 0, richest), "the winners are not the richest"


def _assert_circus_divas(batch, live):
    rules, games = batch.rules, batch.records
    troupes, pool = games["troupe"], games["pool"]
    assert min(troupes.min(), pool.min()) >= 0, "negative performers"
    assert np.all(troupes.sum(axis=1) + pool == rules.dice_sets), "performers not conserved"
    assert batch.money.min() >= 0, "debt"
    assert games["round"].max() <= rules.max_rounds, "past the last round"
    assert np.all(games["round"][games["status"] == Status.TRUNCATED] == rules.max_rounds), "truncated early"


def _assert_step_right_up(batch, live):
    rules, games = batch.rules, batch.records
    assert rules.allow_debt or batch.money.min() >= 0, "debt"
    assert games["round"].max() < rules.rounds, "past the last round"
    hirings = rules.rounds - 1 if rules.keep_employees else 1
    assert games["staff"].min() >= 0, "negative staff"
    assert games["staff"].sum(axis=2).max() <= hirings * len(rules.hire_prices), "too many staff"
    _assert_dice(batch)
    _assert_cards(rules, games, live)


def _assert_dice(batch):
    def read(feature):
        return batch.rules.layout.read(batch.observations, feature)

    dice, customers = batch.records["dice"], read("customers")
    showing, sixes = dice[:, :5].sum(axis=1), dice[:, 5]
    _, _, pitch, sale, _ = read("phase").T.astype(bool)
    assert dice.min() >= 0, "negative dice"
    assert np.all((read("supply") + customers + sixes == 13)[pitch]), "dice not conserved in the Pitch"
    assert np.all(((showing <= 3) & (showing + sixes >= 3))[pitch]), "a Pitch roll is not three dice"
    assert np.all(((showing <= customers) & (showing + sixes >= customers))[sale]), "dice not conserved in the Sale"
    assert not dice[~(pitch | sale)].any(), "dice left on the table"


def _assert_cards(rules, games, live):
    held, played, numbers = (games[pile][:, : rules.players, :, : rules.rounds] for pile in ("hand", "played", "card"))
    assert np.all((held == 0) != (played == 0)), "a card is not either held or played"
    assert not held[~live].any(), "cards left at the end"
    for deck, cards in enumerate(rules.decks):
        faces = np.array([sum(1 << (face - 1) for face in card.faces) for card in cards])
        assert np.array_equal((held | played)[:, :, deck], faces[numbers[:, :, deck]]), "a card has changed"
        assert np.all(np.diff(np.sort(numbers[:, :, deck].reshape(len(games), -1)))), "a card was dealt twice"


_BY_GAME = {"circus-divas": _assert_circus_divas, "step-right-up": _assert_step_right_up}
