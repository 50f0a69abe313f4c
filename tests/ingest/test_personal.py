"""Card numbers, SSNs and passwords told in words are redacted; order numbers are not."""

import pytest

CARD = "4111111111111111"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("Charge {} please", CARD),
        ("For my order use {}, exp 12/29.", "4111 1111 1111 1111"),
        ("Card #{}", "5555-5555-5555-4444"),
        ("It's {} 123", "3782 822463 10005"),
        ('{{"card_number": "{}"}}', "6011111111111117"),
        ("cc={}&x=1", CARD),
        ("Mine is {}.", "078-05-1120"),
        ("My social security number is {}", "078051120"),
        ("SSN: {}", "078 05 1120"),
        ("my password is {}", "hunter2"),
        ("My password is {}. Can you log in?", "sunshine"),
        ("the wifi password's {} and the door is open", "marmalade"),
        ("The password for the old router was {}, I think", "Tr0ub4dor&3"),
        ('My passphrase is "{}".', "correct horse battery staple"),
        ("I changed my bank password to {} today", "blueFish"),
        ("my PIN is {}.", "4417"),
    ],
)
def test_it_is_redacted(memory, sentence, secret):
    assert memory.add(sentence.format(secret)).text == sentence.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        f"Where is order {CARD}?",
        f"My order number is {CARD}.",
        f'{{"orderId": "{CARD}", "tracking_no": {CARD}}}',
        f"See #{CARD}, ORD-{CARD}, /orders/{CARD} and 0.{CARD}",
        "4111111111111112 fails the checksum",
        "Order 402-1234567-1234567, at 1741944600000",
        "Invoice 123-45-6789, part no. 123-45-6789",
        "Call 555-123-4567 or 078051120 on 2025-03-14",
        "My password is wrong.",
        "my password is not working and my password is too short",
        "My password was stolen, and the password is stored in the vault",
        "The password is 12 characters, and the password is SHA-256 hashed",
        "Send the password to ana99",
        "What if my password is expired?",
        "The pin is loose, and the LED pin is 13",
    ],
)
def test_it_is_kept(memory, text):
    assert memory.add(text).text == text


def test_in_json_the_key_says_what_a_number_is(memory):
    given = {"order_id": CARD, "n": int(CARD), "card": int(CARD), "note": CARD, "ssn": "078051120"}

    stored = memory.add("Paid", metadata=given).metadata

    assert [name for name in given if stored[name] != given[name]] == ["card", "note", "ssn"]
