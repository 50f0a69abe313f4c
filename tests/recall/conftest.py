"""One store with the real encoder for all the tests that read chat, and a scope for each."""

from uuid import uuid4

import pytest

from everwhen import Memory


@pytest.fixture(scope="session")
def shared(tmp_path_factory, model):
    with Memory(tmp_path_factory.mktemp("shared") / "store", embedder=model) as opened:
        yield opened


@pytest.fixture
def person(shared):
    """An empty scope whose messages are read by the heads."""
    return shared.scoped(uuid4().hex)
