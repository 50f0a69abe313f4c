"""Fixtures for every test."""

import pytest
from hypothesis import HealthCheck, settings

from tests.doubles import WordEmbedder

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def memory(folder):
    """A memory on words alone, which is all that most tests need."""
    from everwhen import Memory

    with Memory(folder, embedder=None) as opened:
        yield opened


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture(scope="session")
def model():
    """The real encoder, already on disk."""
    from everwhen import LocalEmbedder

    local = LocalEmbedder()
    local.fetch()
    return local


@pytest.fixture
def real_memory(folder, model):
    """A memory with the real encoder."""
    from everwhen import Memory

    with Memory(folder, embedder=model) as opened:
        yield opened
