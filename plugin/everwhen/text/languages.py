"""Tell languages apart by their script and their most common words, which are also not indexed."""

import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from everwhen.text.english import words as english

# Written as folding leaves them: lower case, and without accents in the Latin script.
_COMMON = {
    "english": english.COMMON,
    "german": """aber als am an auch auf aus bei bin bis das dass dem den der des die doch du ein
        eine einem einen einer eines er es fur gibt habe haben hast hat hatte ich ihr ihre im in
        ist kann mein meine meinem meinen meiner meines mich mir mit nach nicht noch nur oder schon
        sehr sein seine sich sie sind uber um und uns unser unsere vom von vor wann war warum was
        welche welchem welchen welcher welches wem wen wer werden wie wir wird wo wurde zu zum
        zur""",
    "spanish": """a al como con cual cuales cuando cuanto cuantos de del donde el ella ellos en era
        es esa ese eso esta estaba estan este esto estoy fue ha hay he la las le les lo los mas me
        mi mis muy no nos nuestra nuestro para pero por porque que quien se sin sobre son soy su
        sus tambien te tengo tiene tu un una unas uno unos y ya yo""",
    "french": """a ai au aux avec c ce ces cette comment d dans de des du elle en est et etait il
        ils j je l la le les ma mais me mes moi mon ne nous on ou par pas pour pourquoi qu quand
        que quel quelle qui quoi sa se ses son sont suis sur tres tu un une vous""",
    "portuguese": """a ao as com como da das de do dos e ela ele em era essa esse esta estou eu foi
        isso mas me meu meus minha muito na nao no nos o onde os para pela pelo por qual quando que
        quem se seu sua tambem tem tenho um uma voce""",
    "italian": """a al alla anche che chi ci come con cosa da dei del della di dove e era gli ha ho
        i il in io la le lo ma mi mia mio molto nel nella non per perche quale quando questa questo
        si sono su un una uno""",
    "dutch": """aan als bij dat de deze die dit een en er haar heb heeft het hij hoe ik in is je
        maar met mij mijn naar niet nog of ook op te uit van voor waar wanneer was wat we welke wie
        wij zij zijn""",
    "swedish": """ar att av de den det du en ett for fran han har hon hur i inte jag med men mig
        min mina mitt nar och om pa sig som till vad var vem vi vilken""",
    "polish": """ale byl byla co czy dla do gdzie i ja jak jaki jest jestem kiedy kto ktory mam mi
        mnie moj moja moje na nie o od po sie sa to w z za ze""",
    "turkish": "ama ben benim bir biz bu cok da de hangi icin ile kim mi nasil ne nerede o sen ve",
    "russian": """а без бы был была были было в вам вас во вот все вы где да для до его ее если
        есть еще же за и из или им их к как какая какие каким каких какого какое какой каком какую
        когда кого кому кто куда ли меня мне мое моего моей моем мои моих мой мою моя мы на нам нас
        наш не нет ни но ну о об он она они оно от очень по под почему при про с сколько со так там
        тебе тебя то тоже ты у уже чего чем что чтобы эта эти это этот я""",
    "hebrew": """אבל או אז איזה איזו איך אין איפה אל אלה אם אנחנו אני את אתה גם הוא היא היה היו
        הייתה הם הן הזאת הזה זאת זה זו יש כי כל כמה לא לה להם לו לי לך למה לנו מה מי מן מתי עד על
        עם רק של שלה שלו שלי שלך שלנו""",
    "arabic": """الى التي الذي انا انت ان او اين ثم ذلك على عن عند عندي في قد كان كانت كم كيف لا لقد
        لكن لم لماذا لي ما ماذا متى مع من نحن هذا هذه هل هم هو هي و""",
}
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
_LATIN = [language for language in COMMON_WORDS if _COMMON[language].isascii()]
_FOREIGN = frozenset().union(*(COMMON_WORDS[name] for name in _LATIN)) - COMMON_WORDS["english"]

_BY_SCRIPT = {
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "HEBREW": "hebrew",
    "ARMENIAN": "armenian",
    "DEVANAGARI": "hindi",
    "TAMIL": "tamil",
}


def latin_language(words: Collection[str]) -> str:
    """The language of a text's Latin-script words: English, unless another clearly fits better."""
    foreign = _FOREIGN.intersection(words)
    if not foreign:
        return "english"
    in_english = len(COMMON_WORDS["english"].intersection(words))
    # One word alone may be a name ("Los Angeles", "Al") in an English text.
    if len(foreign) < 2 and (in_english or len(words) < 3):
        return "english"
    counts = {name: len(COMMON_WORDS[name].intersection(words)) for name in _LATIN}
    return max(counts, key=counts.__getitem__)


@lru_cache(maxsize=4096)
def script_language(letter: str) -> str | None:
    """The language that a letter's script is read as: "latin" if that can't tell, None if none."""
    script = unicodedata.name(letter, "").partition(" ")[0]
    return "latin" if script in ("LATIN", "DIGIT") else _BY_SCRIPT.get(script)


def is_english(words: Sequence[str]) -> bool:
    """Whether a text with these folded words is mostly English."""
    latin = sum(script_language(word[0]) == "latin" for word in words)
    return 2 * latin > len(words) and latin_language(words) == "english"
