"""Write files and import them."""

import json
from pathlib import Path

import pytest

from everwhen import InvalidArgumentError


@pytest.fixture
def write(tmp_path):
    """Write bytes, text or a JSON value under a folder of files."""

    def write(name, content):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.fixture
def samples():
    """The text of a model-written sample."""
    return lambda name: (Path(__file__).with_name("samples") / name).read_text("utf-8")


@pytest.fixture
def load(memory, write):
    """Import a new file, and return the current messages."""

    def load(name, content, **options):
        memory.import_files(write(name, content), **options)
        return memory.events(kind="message", current=True)

    return load


@pytest.fixture
def refusal(memory, write):
    """Import a bad file, check that nothing was written, and return the error's message."""

    def refusal(name, content, **options):
        with pytest.raises(InvalidArgumentError) as raised:
            memory.import_files(write(name, content), **options)
        assert memory.events() == []
        return str(raised.value)

    return refusal
