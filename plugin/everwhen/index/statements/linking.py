"""Add statements to a scope, and work out which earlier ones each ends, corrects or follows."""

import math
import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from rapidfuzz import fuzz

from everwhen.index.analysis.passages import Claim
from everwhen.index.embedding.encoding import Floats
from everwhen.index.facts.fact_index import topic_of
from everwhen.index.heads.network import bars, replaced_by
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.scope.statement_table import Noted, Statement
from everwhen.index.statements import people
from everwhen.index.statements.plans import note_plans
from everwhen.model.times import PAUSE
from everwhen.text.english.remarks import HAS_AMOUNT, denies
from everwhen.text.english.statements.people import relation_of
from everwhen.text.english.statements.predicates import EXCLUSIVE_DIETS, INSTRUCTION, ONE_VALUE
from everwhen.text.words import count_terms, name_key

_LOOK_BACK = 2000  # Statements.
_RIVALS = 8
_SHARED_WORD = 0.3  # What one word in common adds to a likeness, if it is in no other statement.
_CORRECTED = 1.5
_TYPO = 55  # The ratio from which one value may be a slip for another.
_RECENT_TURNS = 4
_LASTING = 0.3  # From this sureness a statement can replace another, or be replaced.
_SURE, _SLOPE, _WITHDRAWN = 1.1, 0.4, 0.7
