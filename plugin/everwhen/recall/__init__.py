"""From a question to candidates, signals, a ranking and a context."""
