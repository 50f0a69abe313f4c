"""Here `memory` runs on each kind of log in turn."""

import pytest

from everwhen import Memory
from tests.guarantees.servers import location, postgres  # noqa: F401


@pytest.fixture
def memory(location):  # noqa: F811
    with Memory(location, embedder=None, extract="rules") as opened:
        yield opened
