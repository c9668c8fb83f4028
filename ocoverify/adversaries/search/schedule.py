"""Which method runs when. Turns are shared out by counted work, so the clock can only cut a search short."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from ...limits import OutOfTime
from .. import strategies
from ..arena import generator
from ..measures import DynamicRegret
from . import ascent, beam, edits, families
from .hunt import Hunt

WORK = 5e6  # Of an attack with effort 1.


def construct(hunt: Hunt, seed: int) -> None:
    """Offer every construction that applies, as `constructions` would play it with this seed."""
    arena = hunt.arena
    plays: dict[str, Callable[[], strategies.Played]] = {
        "random signs": lambda: strategies.random_signs(arena, generator(seed)),
        "orthogonal gradients": lambda: strategies.orthogonal(arena, generator(seed)),
        "halving the experts": lambda: strategies.experts(arena, generator(seed)),
        "alternating losses": partial(strategies.alternating, arena),
        "betting on a long walk": partial(strategies.unconstrained, arena, 1.0),
        "rare spikes": partial(strategies.rare_spikes, arena, 3.0),
    }
    if isinstance(measure := hunt.measure, DynamicRegret):
        plays["blocks of signs"] = lambda: strategies.blocks(arena, measure.budget, generator(seed))
    for name, played in plays.items():
        try:
            with suppress(strategies.NotApplicable):
                hunt.offer(played().losses, name)
        except OutOfTime:
            raise
        except Exception as error:
            hunt.error = hunt.error or error


class Schedule:
    def __init__(self, hunt: Hunt) -> None:
        self.hunt = hunt
        self.methods = {
            "pulses": families.evolve(hunt, families.pulses, "pulses"),
            "feedback": families.evolve(hunt, families.feedback, "feedback"),
            "ascent": ascent.ascend(hunt),
            "beam": beam.explore(hunt),
            "edits": edits.climb(hunt),
        }
        self.shares = {"pulses": 1.0, "feedback": 0.7, "ascent": 4.0, "beam": 2.0, "edits": 2.0}
        self.used = dict.fromkeys(self.methods, 0.0)

    def run(self, work: float, enough: float) -> None:
        """Give out turns until this much work is done in all, or the regret is enough."""
        hunt, meter = self.hunt, self.hunt.meter
        while sum(self.used.values()) < work and hunt.best.score < enough:
            name = min(self.methods, key=lambda name: self.used[name] / self.shares[name])
            before = meter.spent
            try:
                next(self.methods[name])
            except StopIteration:
                del self.methods[name]
            self.used[name] += meter.spent - before + 1
