"""The encoder that the evals use."""

from platformdirs import user_cache_path

from everwhen import LocalEmbedder


def cached_embedder() -> LocalEmbedder:
    """The default encoder, with its output kept between runs."""
    return LocalEmbedder(cache_dir=user_cache_path("everwhen") / "evals")
