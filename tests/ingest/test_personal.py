"""Card numbers, SSNs and passwords told in words are redacted; order numbers are not."""

import pytest

CARD = "4111111111111111"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("Charge {} please", CARD),
        ("For my order use {}, thanks.", "4111 1111 1111 1111"),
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
        ("the cvv is {}", "123"),
        ("My card's security code is {}.", "1234"),
        ("Log in as ana with password {} please", "hunter2"),
        ("My password for the bank: {}", "Tr0ub4dor&3"),
        ("my password, {}, stopped working", "hunter2"),
        ("the pw is {}", "hunter2"),
        ("The wifi key is {}", "8f3k2m9x"),
        ("{} is my password", "hunter2"),
        ("Use '{}' as the admin password.", "s3cretive!"),
        ("The password is {}.", "swordfish"),
        ("my passphrase is {}", "correct horse battery staple"),
        ("PIN: {}", "4417"),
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
        "My card expires 04/27, and my passport expires in March 2031",
        f"Order {CARD} expires 04/27",
        "The security code for the gate is 4471, and I teach CSC 101",
        "The password is mandatory. My password is pretty weak honestly.",
        "my password is getting rejected constantly",
        "Bitwarden2 is my password manager, and 1Password is the password app at work",
        "password VARCHAR(255), pwd /home/ana2024, password argon2id, password 2025-03-14",
        "Send the password to ana1999 or ana1999@example.com",
    ],
)
def test_it_is_kept(memory, text):
    assert memory.add(text).text == text


@pytest.mark.parametrize(
    ("sentence", "secrets"),
    [
        ("my card is {} exp {} cvv {}", ["4111 1111 1111 1111", "04/27", "123"]),
        ("Card: {}\nExpiry date: {}\nSecurity code: {}", [CARD, "04/2027", "1234"]),
        ("{} {} {}", [CARD, "04/27", "123"]),
        ("{}|{}|{}", [CARD, "04|2027", "123"]),
        ("It expires in {}, the number is {}.", ["April 2027", CARD]),
        ("Use {}, valid thru {}, and the digits on the back are fine", [CARD, "0427"]),
        ("exp {}, CVC: {}", ["4/27", "123"]),
        ('{{"number": "{}", "exp_month": {}, "exp_year": {}}}', [CARD, "4", "2027"]),
        ("Charge {} on 04/27/2026 for 120 euros", [CARD]),
    ],
)
def test_a_cards_expiry_and_code_go_with_its_number(memory, sentence, secrets):
    stored = memory.add(sentence.format(*secrets)).text

    assert stored == sentence.format(*["[redacted]"] * len(secrets))


def test_in_json_a_cards_expiry_and_code_go_and_another_expiry_stays(memory):
    given = {
        "payment": {"number": CARD, "exp_month": 4, "expYear": "2027", "amount": 120},
        "check": {"cvc": 123},
        "voucher": {"expires": "04/27"},
    }

    assert memory.add("Paid", metadata=given).metadata == given | {
        "payment": dict.fromkeys(given["payment"], "[redacted]") | {"amount": 120},
        "check": {"cvc": "[redacted]"},
    }


def test_in_json_the_key_says_what_a_number_is(memory):
    given = {"order_id": CARD, "n": int(CARD), "card": int(CARD), "note": CARD, "ssn": "078051120"}

    stored = memory.add("Paid", metadata=given).metadata

    assert [name for name in given if stored[name] != given[name]] == ["card", "note", "ssn"]
