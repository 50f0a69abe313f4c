"""Candidates, signals and weights. A ranking is final once made."""
