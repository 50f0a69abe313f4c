"""The append-only, hash-chained event log and its two back ends."""
