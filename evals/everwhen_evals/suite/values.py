"""Deal out values that occur once in a workload, so that a term points to one record.

Every value has a space in it, which no citation has, and none can be read as part of a date.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

_FIRST = """Amara Bjorn Carmen Dmitri Elif Farid Greta Hiroshi Ingrid Jamal Keiko Lorenzo Miriam
Nikhil Odette Pavel Quentin Rosalind Santiago Thandi Ulrich Valeria Wendell Ximena Yusuf Zofia
Anton Beatriz Cormac Delphine""".split()
_LAST = """Abernathy Bianchi Castellano Dubois Eriksen Fontaine Gallagher Haddad Ivanova Jankowski
Kowalczyk Lindqvist Moreau Nakamura Okafor Petrakis Quiroga Rasmussen Sandoval Takahashi Underhill
Vasquez Whitlock Yilmaz Zielinski Achebe Brandt Chaudhry""".split()
_COLOURS = """amber cobalt crimson ivory jade lilac ochre olive russet saffron scarlet silver slate
teal umber violet indigo coral bronze charcoal""".split()
_ANIMALS = """falcon otter badger heron lynx marten osprey panther raven salmon tapir walrus bison
gecko ibis jackal koala lemur moose narwhal""".split()
_SCENES = "dusk dawn fog frost glow haze meadow mist night rain".split()
_TREES = """Alder Birch Cedar Chestnut Cypress Hawthorn Hazel Juniper Laurel Linden Maple Poplar
Rowan Spruce Sycamore Willow""".split()
_ROADS = "Avenue Close Crescent Lane Road Row Street Terrace".split()
_BRANDS = """Norvik Talos Brightwater Kestrel Ostrava Pinnacle Quillon Redfern Solstice Tidewell
Vantor Wexford Yarrow Zenith Halcyon Ironbark""".split()
_TRADES = "Analytics Biotech Foods Freight Insurance Media Robotics Textiles".split()
_CITIES = "Dublin Frankfurt Helsinki Lisbon Madrid Montreal Osaka Singapore Sydney Warsaw".split()
_FAULTS = """expired|misconfigured|overloaded|corrupted|unpatched|throttled|duplicated""".split("|")
_PARTS = """TLS certificate|DNS record|load balancer|message broker|cron job|read replica|\
feature toggle|service account""".split("|")
_CHANGES = "faster|resumable|encrypted|scheduled|offline|bulk|incremental".split("|")
_FEATURES = """CSV exports|photo uploads|calendar sync|database backups|search indexing|\
contact imports|PDF previews""".split("|")


class Values:
    """Seeded pools. Each `next` gives a value that no pool has given before."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.people = self._pool(_FIRST, _LAST)
        self.code_names = self._pool(_COLOURS, _ANIMALS)
        self.themes = self._pool(_COLOURS, _SCENES)
        self.fonts = self._pool(_TREES, ["Sans", "Serif", "Mono", "Grotesk"])
        self.rooms = self._pool(_TREES, ["Suite", "Hall", "Lounge"])
        self.companies = self._pool(_BRANDS, _TRADES)
        self.sites = self._pool(_CITIES, ["North", "South", "Harbour", "Airport"])
        self.causes = self._pool(_FAULTS, _PARTS)
        self.features = self._pool(_CHANGES, _FEATURES)
        self.addresses = (f"{rng.randint(32, 199)} {road}" for road in self._pool(_TREES, _ROADS))
        self.amounts = (f"EUR {n / 100:,.2f}" for n in rng.sample(range(100_000, 999_999), 100))
        self.delays = (f"{n} milliseconds" for n in rng.sample(range(110, 990), 100))
        self.sizes = (f"{n} MiB" for n in rng.sample(range(256, 1900), 100))

    def run(self, count: int, low: int, high: int) -> range:
        """Consecutive numbers, so that every identifier has a neighbour one digit away."""
        start = self.rng.randint(low, high)
        return range(start, start + count)

    def moment(self, year: int) -> datetime:
        """A time in the first quarter of `year`."""
        minutes = self.rng.randrange(88 * 24 * 60)
        return datetime(year, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)

    def _pool(self, first: Sequence[str], second: Sequence[str]) -> Iterator[str]:
        pairs = [" ".join(pair) for pair in itertools.product(first, second)]
        self.rng.shuffle(pairs)
        return iter(pairs)


def beside(values: Sequence[str], index: int) -> tuple[str, ...]:
    """The values of the two neighbours on each side of `index`."""
    return (*values[max(index - 2, 0) : index], *values[index + 1 : index + 3])
