"""One scope's records and words in memory, and the cache of loaded scopes."""
