"""Look inside a store, as someone with its files could."""

import sqlite3
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

from everwhen.index.vectors.chroma import close_client
from tests.guarantees.processes import Child

BY_MEANING = {"*": 0, "meaning": 10}  # Weights that don't change when ranking is fitted again.


def files_holding(folder, needle):
    """Never call this while the store is open here: closing its file drops SQLite's locks."""
    needle = needle.encode() if isinstance(needle, str) else needle
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(str(path.relative_to(folder)) for path in files if needle in path.read_bytes())


def found_in_files(folder, *needles):
    """Those that any file holds. Another process looks, so the store may be open in this one."""
    with Child(_look, folder, needles) as child:
        return child.receive()


def _look(pipe, folder, needles):
    return [needle for needle in needles if files_holding(folder, needle)]


def sql(location, statement, *parameters):
    """Run one statement on either kind of log."""
    if isinstance(location, str):
        import psycopg

        with psycopg.connect(location, options="-c search_path=everwhen") as db:
            cursor = db.execute(statement.replace("?", "%s"), parameters or None)
            return cursor.fetchall() if cursor.description else []
    with closing(sqlite3.connect(location / "log.db", timeout=60)) as db, db:
        return db.execute(statement, parameters).fetchall()


@contextmanager
def chroma_client(place):
    """A client for a server's URL, or for the folder of a store that is closed."""
    import chromadb
    from chromadb.config import Settings

    settings = Settings(anonymized_telemetry=False, _env_file=None)
    if isinstance(place, str):
        url = urlsplit(place)
        client = chromadb.HttpClient(url.hostname, url.port, settings=settings)
    else:
        client = chromadb.PersistentClient(str(place / "chroma"), settings)
    try:
        yield client
    finally:
        close_client(client)


def in_chroma(location, server=None):
    """The sequence number of each vector that Chroma holds for a store, sorted."""
    [(store_id,)] = sql(location, "SELECT value FROM meta WHERE name = 'id'")
    with chroma_client(server or location) as client:
        ours = [one for one in client.list_collections() if store_id in one.name]
        ids = [id_ for one in ours for id_ in one.get(include=["embeddings"])["ids"]]
    return sorted(int(id_.split(".")[0]) for id_ in ids)


def encoded(location):
    """The same for the vectors that are kept beside the log."""
    found = sql(location, "SELECT seq FROM encodings WHERE body IS NOT NULL")
    return sorted(seq for (seq,) in found)


def texts(found):
    return [one.text for one in found]


def turns(*contents):
    return [{"role": "user", "content": content} for content in contents]
