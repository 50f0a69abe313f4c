"""Fixtures for the LlamaIndex adapter."""

import pytest
from llama_index.core import Settings

from everwhen_llamaindex import EverwhenMemory


@pytest.fixture(autouse=True)
def no_default_models(monkeypatch):
    """Fail any test that reaches for LlamaIndex's default models, which are OpenAI's."""

    def refuse(_):
        pytest.fail("Something fell back to a default model.")

    monkeypatch.setattr(type(Settings), "llm", property(refuse))
    monkeypatch.setattr(type(Settings), "embed_model", property(refuse))


@pytest.fixture
def alice(memory):
    return memory.scoped("alice")


@pytest.fixture
def chat(alice):
    return EverwhenMemory.from_memory(alice, session="chat")


@pytest.fixture
def reopened(alice):
    """Makes another memory on `chat`'s session, as a restart or a new web request would."""
    return lambda **options: EverwhenMemory.from_memory(alice, session="chat", **options)
