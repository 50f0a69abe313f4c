"""A table reads the same however it was saved, or is refused with its line and the cause."""

import csv
import io

import pytest

CLEAN = 'role,content,timestamp\nuser,"Café, please",2025-03-14 09:30\nassistant,Sure,2025-03-15\n'
TURNS = [
    ("user", "Café, please", "2025-03-14T09:30:00+00:00"),
    ("assistant", "Sure", "2025-03-15T00:00:00+00:00"),
]


def separated(separator):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


SAVED = {
    "clean": CLEAN,
    **{f"separator {mark!r}": separated(mark) for mark in ";\t|"},
    **{name: CLEAN.encode(name) for name in "utf-8-sig utf-16 utf-16-be utf-32 cp1252".split()},
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "a title": "Message\nExported today,,\n\n" + CLEAN,
    "Excel's sep line": "sep=;\n" + separated(";"),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "other names": CLEAN.replace("role,content,timestamp", " Sender , TEXT ,Created At (UTC)"),
    "other role words": CLEAN.replace("user", "Ｈuman:").replace("assistant", "BOT"),
    "a role under any name": CLEAN.replace("role", "Wer").replace("assistant", "bot"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "spaces": CLEAN.replace(',"', ', "'),
    "the header again": CLEAN.replace("assistant", "role,content,timestamp\nassistant"),
    "an index": ',role,text,at\n0,user,"Café, please",2025-03-14 9:30\n1,ai,Sure,2025-03-15\n',
    "newest first": 'date,time,from,text\n3/15/2025,,ai,Sure\n3/14/2025,9:30,user,"Café, please"',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_each_way_of_saving_gives_the_same_turns_and_no_second_copy(load, content):
    turns = load("chat.CSV", content)

    assert [(turn.role, turn.text, turn.at.isoformat()) for turn in turns] == TURNS
    assert load("clean.csv", CLEAN) == turns


def test_speakers_sessions_ids_and_other_columns_are_kept(load):
    [turn] = load("chat.csv", "Thread ID,id,author,body,topic\nt1,12.0,Ana,Hello,client\n")

    assert (turn.session, turn.key, turn.role, turn.speaker) == ("t1", "12", "user", "Ana")
    assert turn.metadata == {"topic": "client"}


def test_a_reply_is_not_put_in_the_mouth_of_the_user_whom_it_is_for(load):
    turns = load("chat.csv", "user,role,text\nana,user,Hi\nana,assistant,Hello\n")

    assert [turn.speaker for turn in turns] == ["ana", None]


@pytest.mark.parametrize(
    "header",
    ["Prompt,Response", "user_input,ai_output", "User Query,Bot Reply", "message,response"],
)
def test_a_prompt_and_its_response_are_two_turns(load, header):
    turns = load("chat.csv", f"{header}\nHi,Hello\n")

    assert [(turn.role, turn.text) for turn in turns] == [("user", "Hi"), ("assistant", "Hello")]


def test_quotation_marks_in_an_unquoted_tsv_swallow_no_rows(load):
    turns = load("chat.tsv", 'role\ttext\nuser\t"Wait\nuser\tit is 5"\n')

    assert [turn.text for turn in turns] == ['"Wait', 'it is 5"']


def test_a_cell_may_be_long_and_hold_lines(load):
    text = "a line\n" * 30_000 + "end"

    assert load("chat.csv", f'role,text\ntool,"{text}"\n')[0].text == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("role,text\nuser,Hi\nuser,Well, no\n", "line 3: the header has 2 cells and this row 3"),
        ("role,text\nuser,Hi\nand more\n", "line 3: the header has 2 cells and this row 1"),
        ('role,text\nuser,"a\nb"\nuser,"Hi\nuser,Bye\n', "line 4: a quoted cell"),
        ("role,text\nuser,Hi\nwizard,Hi\n", 'line 3: the role "wizard"'),
        ("role,text\nuser,Hi\n,Hi\n", "line 3: the message has no role"),
        ("role,text,Text\nuser,a,b\n", 'line 1: two columns are named "text"'),
        ("role,text,Datum\nuser,Hi,2025-03-01\n", 'line 2: "Datum" holds a date'),
        ("Wer,text\nAna,Hi\n", "line 2: the message has no role or speaker"),
        ("name,value\nport,80\n", "line 1: no header"),
        ("sku,price\n1,2\n", "line 1: no header"),
        ("role,text\n", "no messages"),
    ],
)
def test_a_bad_table_is_refused_whole(refusal, content, message):
    error = refusal("chat.csv", content)

    assert "chat.csv" in error
    assert message in error


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Привет, как дела", "cp1251"),
        ("Dziękuję bardzo", "cp1250"),
        ("Děkuji, čaj", "cp1250"),
        ("Teşekkürler", "cp1254"),
        ("こんにちは", "shift_jis"),
        ("こんにちは", "iso2022_jp"),
        ("I’m at the café", "mac_roman"),
    ],
)
def test_a_named_encoding_is_used(load, text, encoding):
    content = f"role\ttext\nuser\t{text}\n".encode(encoding)

    assert load("chat.tsv", content, encoding=encoding)[0].text == text


def test_an_unclear_encoding_is_asked_for(refusal):
    assert "--encoding" in refusal("chat.csv", "role,text\nuser,Привет как дела".encode("cp1251"))


def test_the_report_names_each_encoding_that_is_not_utf8(memory, write):
    write("new.csv", CLEAN)

    report = memory.import_files(write("old.csv", CLEAN.encode("cp1252")).parent)

    assert report.encodings == {"old.csv": "cp1252"}


@pytest.mark.parametrize("text", ["abc abc →abc abc →abc", "😀😀😀éé", "é" * 18])
def test_valid_utf8_is_never_taken_for_anything_else(memory, write, text):
    memory.import_files(write("note.md", text))

    assert memory.events()[0].text == text


def test_a_named_encoding_does_not_garble_a_file_that_is_utf8(load):
    assert load("chat.csv", CLEAN, encoding="cp1251")[0].text == "Café, please"


@pytest.mark.parametrize("encoding", ["klingon", "base64", 7])
def test_an_unknown_encoding_is_refused(refusal, encoding):
    assert "not a text encoding" in refusal("chat.csv", CLEAN, encoding=encoding)
