"""Pure functions over text in any language: words, identifiers, chunks and tokens."""
