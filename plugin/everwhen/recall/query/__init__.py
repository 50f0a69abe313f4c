"""The request, and what it asks of one scope: terms, identifiers, names and times."""
