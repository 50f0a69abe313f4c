"""Book, move and cancel plans, as statements tell of them."""

import math

from everwhen.index.embedding.encoding import Floats
from everwhen.index.heads.network import bars
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.index.scope.statement_table import Booking, Noted
from everwhen.model.times import PAUSE, Clock
from everwhen.text.english.dates.appointments import (
    Appointment,
    find_appointment,
    named_days,
    shifted,
)
from everwhen.text.english.dates.periods import ONE_DAY
from everwhen.text.words import count_terms

_MOST_CONSIDERED = 200
_FAINTEST = 0.04
_SURE, _SLOPE, _CROWD, _NAMELESS = 0.1, 0.6, 0.3, 0.2
