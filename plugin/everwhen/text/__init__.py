"""Words, identifiers, dates and statements: pure functions over text."""
