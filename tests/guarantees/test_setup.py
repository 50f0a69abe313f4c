"""A store opens beside the application's own settings, or says why it can't."""

import os
import select
import socket
import sqlite3

import pytest

from everwhen import InvalidArgumentError, Memory, StoreError
from tests.guarantees.inspection import in_chroma, texts
from tests.guarantees.processes import run_script

WRITE = """
import os, sys
from everwhen import Memory
from tests.doubles import WordEmbedder

os.chdir(sys.argv[1])
with Memory("store", embedder=WordEmbedder(), chroma_url=sys.argv[2] or None) as memory:
    memory.add("the car is parked outside")
    memory.flush()
"""


@pytest.mark.parametrize(
    ("ours", "place"), [("folder", "environment"), ("folder", ".env"), ("server", "environment")]
)
@pytest.mark.usefixtures("every_scope_in_chroma")
def test_the_applications_own_chroma_is_left_alone(request, tmp_path, ours, place):
    url = request.getfixturevalue("chroma_url") if ours == "server" else ""
    with socket.create_server(("127.0.0.1", 0)) as theirs:
        port = theirs.getsockname()[1]
        variables = {
            "CHROMA_API_IMPL": "chromadb.api.fastapi.FastAPI",
            "CHROMA_SERVER_HOST": "127.0.0.1",
            "CHROMA_SERVER_HTTP_PORT": str(port),
            "CHROMA_OTEL_COLLECTION_ENDPOINT": f"http://127.0.0.1:{port}",
            "CHROMA_OTEL_GRANULARITY": "all",
            "PERSIST_DIRECTORY": str(tmp_path / "theirs"),
        }
        if place == ".env":
            lines = [f"{name}={value}" for name, value in variables.items()]
            (tmp_path / ".env").write_text("\n".join([*lines, "APP_COLOUR=blue"]), "utf-8")

        environment = os.environ | (variables if place == "environment" else {})
        paths = map(os.path.abspath, filter(None, os.getenv("PYTHONPATH", "").split(os.pathsep)))
        environment["PYTHONPATH"] = os.pathsep.join(paths)
        run_script(WRITE, tmp_path, url, env=environment)

        assert select.select([theirs], [], [], 0)[0] == []
    assert in_chroma(tmp_path / "store", url) == [1]
    assert not (tmp_path / "theirs").exists()


@pytest.mark.parametrize("scheme", ["postgresql+psycopg", "postgresql+asyncpg", "postgres"])
def test_sqlalchemys_url_names_the_same_store(postgres, scheme):
    with Memory(
        postgres.replace("postgresql", scheme, 1), embedder=None, extract="rules"
    ) as memory:
        memory.add("hello")

    with Memory(postgres, embedder=None, extract="rules") as memory:
        assert texts(memory.events()) == ["hello"]


def test_another_databases_url_is_refused_by_name():
    with pytest.raises(InvalidArgumentError, match="no sqlite:// store"):
        Memory("sqlite:///memory.db", embedder=None, extract="rules")


def test_an_old_sqlite_is_named_before_anything_is_made(folder, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")

    with pytest.raises(StoreError, match=r"needs SQLite 3\.35 or later, .* has 3\.34\.1"):
        Memory(folder, embedder=None, extract="rules")

    assert not folder.exists()
