"""Cut events into passages, and analyse these into records and terms."""
