import pytest

from everwhen import Memory

PAIRS = [
    ("我下个月要去北京出差", "北京"),
    ("昨日は京都でお寺を見ました", "京都"),
    ("어제 서울에서 친구를 만났어요", "서울"),
    ("ฉันชอบกินข้าวผัดกุ้ง", "ข้าวผัด"),
    ("Мы купили новую стиральную машину", "Какая у нас стиральная машина?"),
    ("Die Lieferung der Bücher kommt am Montag", "Wann kommt das Buch?"),
    ("Compré dos entradas para los conciertos", "¿Tengo entrada para el concierto?"),
    ("Χθες αγόρασα δύο ποδήλατα", "ποδηλατο"),
    ("मुझे किताबें पढ़ना पसंद है", "किताब"),
    ("The café on Große Straße is ＣＬＯＳＥＤ", "cafe grosse strasse closed"),
]


@pytest.mark.parametrize("with_encoder", [False, True])
def test_each_language_is_found_by_an_inflected_or_partial_question(folder, model, with_encoder):
    with Memory(folder, embedder=model if with_encoder else None) as memory:
        for text, _ in PAIRS:
            memory.add(text)
        memory.flush()

        for text, question in PAIRS:
            assert memory.recall(question)[0].text == text
            assert text in memory.context(question).text


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("הדרכון שלי פג במרץ", "דרכון"),
        ("חידשתי דרכון", "איפה הדרכון?"),
        ("יש טעות בדרכון", "דרכון"),
        ("יש טעות בדרכון", "הדרכון"),
        ("וכשהדרכון הגיע שמחתי", "דרכון"),
        ("נסענו לירושלים", "ירושלים"),
        ("יצאנו מהמלון", "מלון"),
        ("היינו בים", "הים"),
        ("בית־ספר חדש", "ספר"),
        ("السيارة في المرآب", "سيارة"),
        ("اشتريت سيارة", "أين السيارة؟"),
        ("سافرنا بالسيارة", "سيارة"),
        ("سافرنا بسيارة", "السيارة"),
        ("تذكرة وجواز", "الجواز"),
        ("ذهبت للمستشفى", "مستشفى"),
        ("فبالقطار وصلنا", "قطار"),
    ],
)
def test_a_word_is_found_with_or_without_the_short_words_joined_to_it(memory, stored, asked):
    memory.add(stored)
    memory.add("אני אוהב תפוחים")
    memory.add("أحب التفاح")

    assert [hit.text for hit in memory.recall(asked)] == [stored]


def test_words_that_differ_in_a_letter_that_could_be_a_prefix_stay_apart(memory):
    hotel = memory.add("הזמנתי מלון")
    memory.add("קניתי בלון")

    assert [hit.text for hit in memory.recall("מלון")] == [hotel.text]
