"""`verify` names the first event that someone altered."""

from tests.guarantees.inspection import sql, turns

ALTERATIONS = {
    "payload": (b'{"text":"forged"}', "does not match its digest"),
    "salt": (b"pepper", "does not match its digest"),
    "recorded_at": (1, "its hash does not follow"),
    "kind": ("fact", "its hash does not follow"),
    "digest": (b"other", "its hash does not follow"),
    "hash": (b"other", "its hash does not follow"),
    "session_tag": (None, "wrong session or key"),
}


def test_a_change_to_any_column_is_found_at_the_first_event_that_has_it(memory, location):
    events = memory.add_messages(turns("one", "two", "three", "four"), session="s")
    sql(location, "UPDATE events SET salt = ? WHERE seq = 4", b"later damage")

    for column, (value, problem) in ALTERATIONS.items():
        [(original,)] = sql(location, f"SELECT {column} FROM events WHERE seq = 2")
        sql(location, f"UPDATE events SET {column} = ? WHERE seq = 2", value)
        report = memory.verify()
        sql(location, f"UPDATE events SET {column} = ? WHERE seq = 2", original)

        assert (report.ok, report.event_id) == (False, events[1].id), column
        assert "scope 'default', event 2" in report.problem and problem in report.problem


def test_a_deleted_event_is_missed_at_the_end_or_in_the_middle(memory, location):
    memory.add_messages(turns("one", "two", "three", "four"))

    for seq in (4, 2):
        sql(location, "DELETE FROM events WHERE seq = ?", seq)
        assert f"event {seq} is missing" in memory.verify().problem


def test_an_erasure_needs_a_tombstone_and_a_tombstone_an_erasure(memory, location):
    first, second = memory.add_messages(turns("one", "two"))
    [saved] = sql(location, "SELECT payload, salt FROM events WHERE seq = 1")
    memory.forget(first.id)
    assert memory.verify().ok

    sql(location, "UPDATE events SET payload = NULL, salt = NULL WHERE seq = 2")
    assert memory.verify().event_id == second.id
    sql(location, "UPDATE events SET payload = ?, salt = ? WHERE seq = 1", *saved)
    assert "erased event 1, which is back" in memory.verify().problem


def test_a_scope_verifies_only_itself_and_its_head_moves_with_each_write(memory, location):
    ana, ben = memory.scoped("ana"), memory.scoped("ben")
    ana.add("one")
    before = ana.verify().heads
    ana.add("two")
    sql(location, "UPDATE events SET kind = 'fact' WHERE id = ?", ben.add("three").id)

    assert ana.verify().heads.keys() == before.keys() == {"ana"}
    assert ana.verify().heads != before
    assert not ben.verify() and not memory.verify()
