"""The words by which people name those around them."""

from everwhen.text.english.scanning import compiled, lowered
from everwhen.text.english.statements.predicates import Op

ONE_PERSON = frozenset(
    "manager boss supervisor wife husband spouse partner girlfriend boyfriend fiance fiancee "
    "fiancé fiancée doctor gp dentist therapist landlord landlady accountant lawyer advisor vet "
    "mother father mom mum dad".split()
)
PETS = frozenset("dog cat puppy kitten pet rabbit hamster parrot horse bird".split())
MANY_PEOPLE = frozenset("sister brother son daughter friend cousin niece nephew".split())
PRONOUNS = frozenset("he she they him her them his their hes shes s it".split())

_SLANG = {
    "bf": "boyfriend",
    "gf": "girlfriend",
    "hubby": "husband",
    "boss": "manager",
    "puppy": "dog",
    "pup": "dog",
    "kitten": "cat",
    "bro": "brother",
    "sis": "sister",
}
_SAME_PERSON = {
    **dict.fromkeys("mum mom mam mama mummy mommy".split(), "mother"),
    **dict.fromkeys("dad papa daddy".split(), "father"),
    **dict.fromkeys("grandma granny gran nan nana".split(), "grandmother"),
    **dict.fromkeys("grandpa grandad granddad".split(), "grandfather"),
    **dict.fromkeys("wife husband spouse girlfriend boyfriend fiance fiancee".split(), "partner"),
    "gp": "doctor",
}
# One has so many of these that the word alone names nobody.
_ANYBODY = frozenset("friend mate buddy colleague coworker neighbour neighbor client guest".split())
_RELATION = (
    r"(?:(?:best|ex|step|half|great|line)(?: |-))?"
    r"(?:[\w'’]{1,20}(?: |-)in(?: |-)laws?|[\w'’-]{1,30})\Z"
)
_OWNER = r"\b(?:(?P<own>my|our)|his|her|their|your|\w{1,30}'s) (?:[\w-]{1,20} ){0,2}?\Z"


def relation_ending_at(text: str, end: int) -> tuple[int, str]:
    """Where the relation starts whose last word ends here, as "mother in law", and its name."""
    match = compiled(_RELATION).search(lowered(text), max(end - 50, 0), end)
    words = "_".join(match[0].replace("-", " ").split()) if match else ""
    return (match.start() if match else end), _SLANG.get(words, words)


def owner_before(text: str, start: int) -> bool | None:
    """True after "my", False after "her" or "Tom's", and None where no owner is named."""
    before = lowered(text[max(start - 60, 0) : start])
    owners = [m for n in range(len(before)) if (m := compiled(_OWNER).match(before, n))]
    return bool(owners[-1]["own"]) if owners else None


def is_relation(word: str) -> bool:
    """Whether a word names somebody by what they are to the speaker, even without "my"."""
    return word in ONE_PERSON | PETS | MANY_PEOPLE or word in _SAME_PERSON or word in _ANYBODY


def is_a_relation_s(text: str, thing: str) -> bool:
    """Whether the text calls a thing somebody else's: "my colleague's interview"."""
    end = text.find(thing) + len(thing) if thing else 0
    owners = compiled(r"(\w+)'s\b").findall(lowered(text[max(end - len(thing) - 20, 0) : end]))
    return any(map(is_relation, owners))


def names_nobody(relation: str) -> bool:
    """Whether two mentions of the relation, such as "friend", are likely to be two people."""
    return relation in _ANYBODY


def relation_predicate(relation: str) -> tuple[Op, str]:
    """How a relation is kept as a fact: its operation and its predicate."""
    return ("set", relation) if relation in ONE_PERSON else ("add", f"{relation}_name")


def relation_of(predicate: str) -> str | None:
    """The relation that a predicate names somebody by."""
    relation = predicate.removesuffix("_name")
    is_own = relation in ("first", "last", "middle", "company", "business", "user", "nick")
    return relation if predicate in ONE_PERSON or not (is_own or relation == predicate) else None


def same_person(relation: str) -> str:
    """What the words for one relation share, such as "mum" and "mother"."""
    return _SAME_PERSON.get(relation, relation)
