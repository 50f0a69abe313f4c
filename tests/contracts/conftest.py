"""A running mock of each provider, and a user of whom something is known."""

import pytest

from tests.contracts import providers


@pytest.fixture
def anthropic():
    with providers.Anthropic() as mock:
        yield mock


@pytest.fixture
def bedrock():
    with providers.Bedrock() as mock:
        yield mock


@pytest.fixture
def openai():
    with providers.OpenAI() as mock:
        yield mock


@pytest.fixture
def ana(memory):
    ana = memory.scoped("ana")
    ana.add_instruction("Answer in metric", at="2025-01-01")
    ana.add("My locker is by the kumquat", session="earlier", at="2025-01-01")
    return ana
