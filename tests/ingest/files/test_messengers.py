"""Messengers' exports give speakers, times and whole text. The samples are model-written."""

import json

import pytest

from tests.ingest.files.test_exports import zipped

WHATSAPP = [
    ("Ana", "Café at ten?\nBring: cups\n\nand plates", "03-04 09:30"),
    ("Ben Ode", "Yes: ten", "03-14 21:31"),
    ("Ana", "Good", "03-14 21:33"),
]
SLACK = ("users.json", "general/2025-03-14.json")


def said(turns):
    return [(turn.speaker, turn.text, f"{turn.at:%m-%d %H:%M}") for turn in turns]


@pytest.mark.parametrize("phone", ["android.txt", "iphone.txt"])
def test_whatsapp_reads_the_same_from_either_phone_and_from_a_zip(memory, write, samples, phone):
    text = samples(phone)

    report = memory.import_files(write(phone, text))
    again = memory.import_files(write("a.zip", zipped({"_chat.txt": text.encode(), "1.jpg": b""})))

    assert said(memory.events()) == WHATSAPP
    assert report.left_out == {"notice": 2}
    assert (again.written, again.left_out["other file in an archive"]) == (0, 1)


@pytest.mark.parametrize(
    "line",
    [
        "14/03/2025 21:31 - Ana: Hi",
        "14/3/25, 9:31\xa0p.\xa0m. - Ana: Hi",
        "[14.3.2025 klo 21.31.00] Ana: Hi",
        "[2025/3/14 下午9:31:00] Ana: Hi",
        "\u200e[2025-03-14, 21:31:00] Ana: \u200eHi",
    ],
)
def test_whatsapp_in_other_locales(load, line):
    assert said(load("WhatsApp Chat.txt", line)) == [("Ana", "Hi", "03-14 21:31")]


def test_whatsapp_dates_are_never_guessed(refusal):
    assert "line 1: " in refusal("WhatsApp Chat.txt", "03/04/25, 09:30 - Ana: Hi")


@pytest.mark.parametrize(
    "line", ["[14/03/2025 09:30:00] INFO: started\n", "2025-03-14 09:30 - Dentist: a filling\n"]
)
def test_a_log_or_a_diary_stays_a_document(memory, write, line):
    memory.import_files(write("notes.txt", line * 3))

    assert [event.kind for event in memory.events()] == ["document"]


@pytest.mark.parametrize("packed", [True, False])
def test_slack_gives_names_and_plain_text(memory, write, samples, packed):
    files = {name: samples(f"slack/{name}").encode() for name in SLACK}
    paths = [write(name, content) for name, content in files.items()]

    report = memory.import_files(write("s.zip", zipped(files)) if packed else paths[0].parent)

    text = "@Ben R&D at the café: a < b, see this (https://a.test?x=1&y=2) in #plans @here"
    assert said(memory.events()) == [
        ("Ana Reis", text, "03-14 09:30"),
        ("Ben", "[file: plan.pdf]", "03-14 09:31"),
        ("deploys", "Shipped", "03-14 09:32"),
    ]
    assert [turn.role for turn in memory.events(session="#general")] == [*["user"] * 2, "assistant"]
    assert report.left_out["notice"] == 1


def test_slack_changes_only_its_own_markup(load):
    [turn] = load("a.json", [{"user": "U1", "ts": "1741944600.000200", "text": "<b>Hi</b> <@U2>"}])

    assert turn.text == "<b>Hi</b> @U2"


@pytest.mark.parametrize("whole_account", [True, False])
def test_telegram_joins_formatted_text_and_takes_the_unix_time(load, samples, whole_account):
    chat = json.loads(samples("telegram.json"))

    turns = load("result.json", {"chats": {"list": [chat]}} if whole_account else chat)

    assert [(turn.role, turn.speaker, turn.text, turn.at.timestamp()) for turn in turns] == [
        ("user", "Ana", "The café's menu (https://a.test)", 1741944600),
        ("user", "Ben", "[photo]", 1741944660),
        ("tool", "Cy, forwarded by Ben", "I live in Oslo.", 1741944720),
    ]


def test_messenger_is_put_in_order_with_its_letters_mended(load, samples):
    turns = load("message_1.json", samples("message_1.json"))

    assert said(turns) == [("Zoë", "Café? 😀", "03-14 09:30"), ("Ben", "[photo]", "03-14 09:31")]
    assert {turn.session for turn in turns} == {"ben_10"}
