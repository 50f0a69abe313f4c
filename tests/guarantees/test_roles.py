"""A PostgreSQL role that owns nothing can use a store, and is told what it can't do."""

import secrets
from urllib.parse import urlsplit

import pytest

from everwhen import Memory, StoreError
from tests.guarantees.inspection import sql, texts

CAR = "the car is parked outside"


@pytest.fixture
def guest(postgres):
    """The URL of a role with the grants that docs/postgres.md lists, on a store made by another."""
    Memory(postgres, embedder=None, extract="rules").close()
    role, password = f"guest_{secrets.token_hex(6)}", secrets.token_hex()
    sql(postgres, f"CREATE ROLE {role} LOGIN PASSWORD '{password}'")
    for grant in (
        "USAGE ON SCHEMA everwhen",
        "SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA everwhen",
        "USAGE ON ALL SEQUENCES IN SCHEMA everwhen",
    ):
        sql(postgres, f"GRANT {grant} TO {role}")
    url = urlsplit(postgres)
    yield url._replace(netloc=f"{role}:{password}@{url.hostname}:{url.port}").geturl()
    sql(postgres, f"REASSIGN OWNED BY {role} TO CURRENT_USER")
    sql(postgres, f"DROP OWNED BY {role}")
    sql(postgres, f"DROP ROLE {role}")


def file_of_events(postgres):
    return sql(postgres, "SELECT pg_relation_filenode('events')")


def test_it_can_do_all_but_compact_which_names_the_owner(postgres, guest, embedder):
    with Memory(guest, embedder=embedder) as memory:
        memory.add(CAR)
        assert memory.forget(memory.add("I live in Zanzibarra").id) == 1
        memory.rebuild()

        owner = urlsplit(postgres).username
        with pytest.raises(StoreError, match=rf"everwhen\.events.*forgotten text.*owner, {owner}"):
            memory.compact()

        assert texts(memory.recall("automobile")) == [CAR]
        assert memory.verify().ok


def test_one_table_of_another_owner_is_enough_for_the_error(postgres, guest):
    for (table,) in sql(postgres, "SELECT tablename FROM pg_tables WHERE schemaname = 'everwhen'"):
        if table != "names":
            sql(postgres, f"ALTER TABLE {table} OWNER TO {urlsplit(guest).username}")

    with (
        Memory(guest, embedder=None, extract="rules") as memory,
        pytest.raises(StoreError, match=r"rewrite everwhen\.names at"),
    ):
        memory.compact()


@pytest.mark.parametrize("right", ["owns the database", "is in the owner's role"])
def test_a_role_that_postgresql_lets_rewrite_the_tables_may_compact(postgres, guest, right):
    role, server = urlsplit(guest).username, urlsplit(postgres)
    if right == "owns the database":
        sql(postgres, f"ALTER DATABASE {server.path[1:]} OWNER TO {role}")
    else:
        sql(postgres, f"GRANT {server.username} TO {role}")
    before = file_of_events(postgres)

    with Memory(guest, embedder=None, extract="rules") as memory:
        memory.compact()

    assert file_of_events(postgres) != before
