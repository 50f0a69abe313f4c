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
        "14/03/2015 21:31:00: Ana: Hi",
        "3/14/15, 9:31:00 PM: Ana: Hi",
        "14/03/2025, 21:31 PM - Ana: Hi",
        "[14/03/2025, 21:31:00] Ana: \u200eHi",
        "14/03/2025, 21:31 - Ana: \u200eHi",
    ],
)
def test_whatsapp_in_other_locales(load, line):
    assert said(load("WhatsApp Chat.txt", line)) == [("Ana", "Hi", "03-14 21:31")]


@pytest.mark.parametrize(
    "later",
    [
        "\n\ufeff14/03/2025, 21:32 - Ben: I live in Oslo",
        "\ufeff14/03/2025, 21:32 - Ben: I live in Oslo",
        "\n[14.03.25, 21:32:00] Ben: I live in Oslo",
        "\n[3/14/25, 9:32:00 PM] Ben: I live in Oslo",
        "\n14/03/2025 21:32:00: Ben: I live in Oslo",
    ],
)
def test_whatsapp_exports_that_were_joined_keep_their_speakers(load, later):
    turns = load("chat.txt", f"14/03/2025, 21:31 - Ana: Hi{later}")

    assert said(turns) == [("Ana", "Hi", "03-14 21:31"), ("Ben", "I live in Oslo", "03-14 21:32")]


def test_dated_lines_within_a_whatsapp_message_stay_in_it(load):
    [turn] = load("_chat.txt", "[14/03/2025, 21:31:00] Ana: Plan\n15/03/2025 10:00 - dentist")

    assert turn.text == "Plan\n15/03/2025 10:00 - dentist"


@pytest.mark.parametrize(
    "notice",
    [
        "Ana: \u200eMissed voice call, \u200eTap to call back",
        "Ana: \u200eThis message was deleted.",
        "Ana: \u200eAna hat die Gruppe verlassen.",
        "Ana: \u200eBen added Ana",
        "Plans: \u200eBen heeft de groepsafbeelding gewijzigd",
    ],
)
def test_an_iphones_notices_are_told_from_what_people_wrote(load, notice):
    opening = "Plans: \u200eMessages and calls are end-to-end encrypted."
    lines = [opening, notice, "Ben: \u200eI added salt", "Ana: Good"]

    turns = load("_chat.txt", "\n".join(f"[14/03/2025, 21:31:00] {line}" for line in lines))

    assert [turn.text for turn in turns] == ["I added salt", "Good"]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("<Media omitted>", "[media]"),
        ("<Medien ausgeschlossen>", "[media]"),
        ("<\u200eimage omitted>", "[photo]"),
        ("\u200eimage omitted", "[photo]"),
        ("Our view \u200evideo omitted", "Our view [video]"),
        ("\u200eContact card omitted", "[contact]"),
        ("\u200e<attached: 00000012-AUDIO-2025-03-14.opus>", "[audio]"),
        ("IMG-20250314-WA0001.jpg (file attached)\nOur view", "[photo]\nOur view"),
        ("Lease.pdf (file attached)", "[file: Lease.pdf]"),
        ("This message was deleted", "[deleted]"),
        ("Send it with the image omitted", "Send it with the image omitted"),
    ],
)
def test_whatsapps_stand_ins_say_what_was_sent(load, written, read):
    [turn] = load("_chat.txt", f"14/03/2025, 21:31 - Ana: {written}")

    assert turn.text == read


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


@pytest.mark.parametrize(
    ("sender", "name"),
    [
        ({"bot_id": "B1"}, "Deploys"),
        ({"bot_id": "B1", "subtype": "bot_message"}, "Deploys"),
        ({"user": "U9"}, "Deploys"),
        ({"bot_id": "B2", "username": "Pager"}, "Pager"),
        ({"bot_id": "B2", "user": "U8", "bot_profile": {"name": "Pager"}}, "Pager"),
        ({"bot_id": "B2", "attachments": [{"service_name": "Pager"}]}, "Pager"),
        ({"user": "USLACKBOT"}, "Slackbot"),
        ({"bot_id": "B2"}, "B2"),
    ],
)
def test_slacks_bots_are_assistants_with_their_names(write, load, sender, name):
    bot = {"id": "U9", "is_bot": True, "profile": {"real_name": "Deploys", "bot_id": "B1"}}
    write("users.json", [bot])
    blocks = [{"type": "section", "text": {"type": "mrkdwn", "text": "Shipped"}}]

    [turn] = load("ops/2025-03-14.json", [{"ts": "1741944600.000200", "blocks": blocks, **sender}])

    assert (turn.role, turn.speaker, turn.text) == ("assistant", name, "Shipped")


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
