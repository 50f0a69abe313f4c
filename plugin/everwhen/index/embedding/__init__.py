"""Embedders, the local model, and the stored form of their output."""
