"""Find what speakers clearly say about themselves, as changes to their facts."""

from everwhen.text.english.statements.finding import Stated, find_statements
from everwhen.text.english.statements.predicates import predicate_words

__all__ = ["Stated", "find_statements", "predicate_words"]
