"""Model-written German. Questions change the case or number, and some lose their umlauts."""

from everwhen_evals.multilingual.language import Language, Topic

_ARTICLES = {
    "der": ("den", "dem", "des"),
    "das": ("das", "dem", "des"),
    "die": ("die", "der", "der"),
}
_NOUNS = """das Fahrrad Fahrrads, der Kühlschrank Kühlschranks, das Klavier Klaviers,
der Drucker Druckers, das Zelt Zeltes, der Staubsauger Staubsaugers, das Boot Bootes,
der Rasenmäher Rasenmähers, das Fernrohr Fernrohrs, der Koffer Koffers, der Herd Herdes,
die Gitarre Gitarre, die Waschmaschine Waschmaschine, die Nähmaschine Nähmaschine,
der Schreibtisch Schreibtisches, das Motorrad Motorrads"""


def _forms(article: str, noun: str, genitive: str) -> dict[str, str]:
    acc, dat, gen = _ARTICLES[article]
    return {
        "acc": f"{acc} {noun}",
        "dat": f"{dat} {noun}",
        "gen": f"{gen} {genitive}",
        "bare": f"{gen} {genitive.replace('ü', 'ue').replace('ä', 'ae')}",
    }


GERMAN = Language(
    "German",
    16,
    tuple(_forms(*entry.split()) for entry in _NOUNS.split(",")),
    (
        Topic(
            "Ich habe {acc} zur Reparatur gebracht, das dauert wohl {n} Tage.",
            "Wie steht es um die Reparaturen {gen}?",
        ),
        Topic(
            "Die Lieferung {gen} wurde auf den {n}. März verschoben.",
            "Wann wollten sie {acc} liefern?",
        ),
        Topic(
            "Unser Nachbar hat sich {acc} für {n} Tage geliehen.",
            "Was war mit {dat} und dem Nachbarn?",
        ),
        Topic(
            "Die Rechnungen für {acc} liegen im Ordner Nummer {n}.",
            "Wo finde ich die Rechnung {bare}?",
        ),
        Topic(
            "Beim Umzug sind {n} Schäden an {dat} entstanden.",
            "Woher kommt der Schaden {gen}?",
        ),
    ),
    ("Hallo, hast du kurz Zeit?", "Guten Abend.", "Merk dir bitte etwas.", "Es gibt Neuigkeiten."),
    ("Alles klar, notiert.", "Verstanden, danke.", "Gut zu wissen.", "In Ordnung."),
)
