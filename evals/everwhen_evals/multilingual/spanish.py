"""Model-written Spanish. Questions change the number or verb form, and some drop their accents."""

from everwhen_evals.multilingual.language import Language, Topic

_NOUNS = """la bicicleta, la nevera, la guitarra, la lavadora, la impresora, la cámara, la lámpara,
la maleta, el ordenador, el televisor, el sofá, el violín, el colchón, el telescopio, el reloj,
el sillón"""
_NO_ACCENTS = str.maketrans("áéíóú", "aeiou")


def _forms(noun: str) -> dict[str, str]:
    of = f"de {noun}".replace("de el ", "del ")
    return {"it": noun, "of": of, "bare": noun.translate(_NO_ACCENTS)}


SPANISH = Language(
    "Spanish",
    16,
    tuple(_forms(noun.strip()) for noun in _NOUNS.split(",")),
    (
        Topic(
            "Ayer llevé {it} a reparar y tardarán unos {n} días.",
            "¿Ya han reparado {it}?",
        ),
        Topic("Por fin vendimos {it} por {n}0 euros.", "en cuanto se vendio {bare}"),
        Topic(
            "Los vecinos nos pidieron {it} hasta el {n} de marzo.",
            "¿Hasta cuándo tiene {it} la vecina?",
        ),
        Topic(
            "Las facturas {of} están en la carpeta número {n}.",
            "donde guarde la factura que venia con {bare}",
        ),
        Topic("Mi hermana nos regaló {it} el {n} de junio.", "¿Quién nos había regalado {it}?"),
    ),
    ("Hola, ¿tienes un momento?", "Buenas tardes.", "Apunta una cosa.", "Tengo novedades."),
    ("Vale, anotado.", "Entendido, gracias.", "De acuerdo.", "Perfecto, lo recordaré."),
)
