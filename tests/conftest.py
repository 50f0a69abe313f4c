"""Fixtures for every test."""

from uuid import uuid4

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
    """A memory on words and rules alone, which is all that most tests need."""
    from everwhen import Memory

    with Memory(folder, embedder=None, extract="rules") as opened:
        yield opened


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture
def every_scope_in_chroma(monkeypatch):
    """Even one vector gets a collection, here and in the processes that the test starts."""
    monkeypatch.setattr("everwhen.index.vectors.large_scopes.EXACT_SCAN", 0)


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


@pytest.fixture(scope="session")
def shared(tmp_path_factory, model):
    """One store with the real models, for the tests that read chat."""
    from everwhen import Memory

    with Memory(tmp_path_factory.mktemp("shared") / "store", embedder=model) as opened:
        yield opened


@pytest.fixture
def person(shared):
    """An empty scope whose messages are read by the model."""
    return shared.scoped(uuid4().hex)
