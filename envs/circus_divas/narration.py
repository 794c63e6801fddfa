"""Circus Divas, told event by event."""

from collections.abc import Sequence

import numpy as np

from ballyhoo.core.wording import counted, does
from ballyhoo.envs.circus_divas import flavour
from ballyhoo.envs.circus_divas.kernel import Event
from ballyhoo.envs.circus_divas.rules import SIDES, CircusDivasRules, Phase
from ballyhoo.envs.circus_divas.view import POOL, Performer
from ballyhoo.envs.rendering.narrator import Narrator, Tone

_ACTS = dict(star for stars in flavour.STARS for star in stars)
# Only a big die can bring the house down, or disappoint it.
_BIG_DIE = 10


class CircusNarrator(Narrator[CircusDivasRules]):
    """The engine only counts dice of each kind. This keeps track of which performer is which."""

    events = Event

    def __init__(
        self, game: np.void, rules: CircusDivasRules, names: Sequence[str], seed: int, plain: bool = False
    ) -> None:
        super().__init__(game, rules, names, seed, plain)
        self._circuses = self.rng.sample(flavour.CIRCUSES, 2)
        self._cast = [
            Performer(POOL, die, "" if plain else name)
            for die, stars in enumerate(flavour.STARS)
            for name, _ in self.rng.sample(stars, rules.dice_sets)
        ]
        self._last_owner: dict[int, int] = {}
        self._on_stage = 0

    def props(self) -> tuple[Performer, ...]:
        return tuple(self._cast)

    def begin(self) -> None:
        self.say("Opening hires", Tone.HEADING)
        if not self.plain:
            owners = (f"{does(name, 'run')} {circus}." for name, circus in zip(self.names, self._circuses, strict=True))
            self.say(f"Hard times, one town, two circuses. {' '.join(owners)}", Tone.FLAVOUR)
        self.say(
            f"Each circus has ${self.rules.start_money} and needs ${self.rules.target}. {self.does('be')} the opener."
        )

    def end(self) -> None:
        scene = self.scene()
        takings = ", ".join(f"{name} ${scene.money(player)}" for player, name in enumerate(self.names))
        stuck = " Nobody has a performer, or can get one." if len(scene.winners) > 1 else ""
        self.say(f"{scene.result()}{stuck} Final money: {takings}.", Tone.RESULT)
        if len(scene.winners) == 1:
            self.quip(flavour.GLOATS, self.names[scene.winners[0]])

    def on_hired(self, die: int, price: int) -> None:
        star = self._call(POOL, die)
        self._recast(owner=self.player)
        self.say(f"{self.does('hire')} {star} for ${price}. {self._bank(-price)}")
        before = self._last_owner.get(self._on_stage)
        if before is None:
            self.quip(flavour.SIGNINGS, star.name, chance=0.7)
        else:
            self.quip(flavour.COMEBACKS if before == self.player else flavour.DEFECTIONS, star.name)
        self._last_owner[self._on_stage] = self.player

    def on_finished_hiring(self, subject: int, amount: int) -> None:
        prices = [SIDES[star.die] for star in self._cast if star.owner == POOL]
        if not prices:
            self.say(f"{self.does('find')} nobody left to hire.")
        elif min(prices) > self.game["money"][self.player]:
            self.say(f"{self.names[self.player]} cannot afford anyone in the pool.")
        else:
            self.say(f"{self.does('be')} done hiring.")

    def on_round_began(self, extra: int, number: int) -> None:
        self.game["round"], self.game["extra_show"], self.game["phase"] = number, extra, Phase.SHOW
        self.game["earned"] = 0
        self._cast = [star._replace(face=0) for star in self._cast]
        self.say(f"Round {number}{': level, so an extra show' if extra else ''}", Tone.HEADING)

    def on_gate(self, subject: int, dollars: int) -> None:
        if dollars:
            troupe = counted(sum(star.owner == self.player for star in self._cast), "performer")
            self.say(f"{self.does('open')} the show: {troupe}, so ${dollars} at the gate. {self._earn(dollars)}")
        else:
            self.say(f"{self.does('put')} on no show, having no performers.")
            self.quip(flavour.EMPTY_RING, chance=0.5)

    def on_performed(self, die: int, dollars: int) -> None:
        star = self._roll(die)
        act = f" {_ACTS[star.name]} and" if star.name else ""
        self.say(f"{_opening(star)}{act} rolls [{self.faces[0]}]. {self._earn(dollars)}", Tone.GOOD)
        if SIDES[die] >= _BIG_DIE and dollars >= SIDES[die] - 1:
            self.quip(flavour.OVATIONS, chance=0.6)
        elif SIDES[die] >= _BIG_DIE and dollars == 2:
            self.quip(flavour.FLOPS, chance=0.6)

    def on_tantrum(self, die: int, amount: int) -> None:
        star = self._roll(die)
        self.say(f"{_opening(star)} rolls [{self.faces[0]}] and throws a tantrum!", Tone.BAD)
        self.quip(flavour.THREATS, star.name, rival=self._circuses[1 - self.player])

    def on_consoled(self, die: int, amount: int) -> None:
        star = self._cast[self._on_stage]
        self.say(f"{self.does('console')} {star}, who stays.")
        self.quip(flavour.SWEET_TALK, self.names[self.player], star=star.name)

    def on_released(self, die: int, amount: int) -> None:
        star = self._recast(owner=POOL, face=0)
        self.say(f"{self.does('release')} {star}, who goes back to the pool.", Tone.BAD)
        self.quip(flavour.DISMISSALS, self.names[self.player], star=star.name)

    def on_walked_out(self, die: int, amount: int) -> None:
        star = self._recast(owner=POOL, face=0)
        self.say(f"Tonight's consolation is used up, so {star} walks out to the pool.", Tone.BAD)
        self.quip(flavour.WALKOUTS, star.name)

    def on_hires_first(self, level: int, amount: int) -> None:
        less, more = self.game["earned"][[self.player, 1 - self.player]]
        if level:
            side = "heads" if self.faces[0] == 1 else "tails"
            self.say(f"Both earned ${less} tonight. The coin shows {side}: {self.does('hire')} first.")
            return
        self.say(f"{self.names[self.player]} earned less tonight, ${less} to ${more}. {self.does('hire')} first.")
        said = len(self._lines)
        self.quip(flavour.HECKLES, self.names[1 - self.player], chance=0.7 if more >= 2 * less else 0.3)
        if len(self._lines) > said:
            self.quip(flavour.RETORTS, self.names[self.player], chance=0.4)

    def _call(self, owner: int, die: int) -> Performer:
        """Bring on that owner's next performer with this die."""
        waiting = (star.owner == owner and star.die == die and not star.face for star in self._cast)
        self._on_stage = list(waiting).index(True)
        return self._cast[self._on_stage]

    def _recast(self, owner: int, face: int = 0) -> Performer:
        star = self._cast[self._on_stage] = self._cast[self._on_stage]._replace(owner=owner, face=face)
        return star

    def _roll(self, die: int) -> Performer:
        self._call(self.player, die)
        return self._recast(self.player, self.faces[0])

    def _earn(self, dollars: int) -> str:
        self.game["earned"][self.player] += dollars
        return self._bank(dollars)

    def _bank(self, dollars: int) -> str:
        self.game["money"][self.player] += dollars
        return f"({'-' if dollars < 0 else '+'}${abs(dollars)}, now ${self.game['money'][self.player]})"


def _opening(star: Performer) -> str:
    """A performer at the start of a sentence."""
    return str(star)[0].upper() + str(star)[1:]
