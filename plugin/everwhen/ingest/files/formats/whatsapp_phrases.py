"""Know the words that WhatsApp itself writes into a chat: notices, and stand-ins for media."""

import re

_ENCRYPTED = re.compile(
    r"end-to-end|ende-zu-ende|extremo a extremo|bout en bout|ponta a ponta|uçtan uca|сквозн",
    re.IGNORECASE,
)
_DELETED = re.compile(
    r"(?:This message was deleted|You deleted this message)(?: (?:as|by) admin.{0,60})?\.?"
    r"|Diese Nachricht wurde gelöscht\.?|Du hast diese Nachricht gelöscht\.?"
    r"|(?:Se eliminó|Eliminaste) este mensaje\.?|Ce message a été supprimé\.?"
    r"|Vous avez supprimé ce message\.?|Mensagem apagada\.?|Questo messaggio è stato eliminato\.?"
)
_NOTICE = re.compile(
    r"(?:(?:missed|silenced) )?(?:group )?(?:voice|video) call(?:[,.].{0,60})?"
    r"|(?:verpasster )?(?:sprach|video)anruf(?:[,.].{0,60})?"
    r"|(?:video)?llamada(?: de voz)?(?: perdida)?(?:[,.].{0,60})?"
    r"|appel (?:vocal|vidéo)(?: manqué)?(?:[,.].{0,60})?"
    r"|(?:chamada|ligação) de (?:voz|vídeo)(?: perdida)?(?:[,.].{0,60})?"
    r"|you (?:left|were added|joined using .*|(?:un)?blocked this \w+|pinned a message)\.?"
    r"|you(?:'re|’re| are) (?:now|no longer) an admin|your security code with .*"
    r"|.{1,60} (?:created (?:this |the )?(?:group|community)|changed (?:the|this) group"
    r"|changed the subject|turned (?:on|off) disappearing messages|(?:added|removed) you$).*"
    r"|disappearing messages were turned .*|waiting for this message.*"
    r"|this (?:chat is with a )?business .*",
    re.IGNORECASE,
)
_KINDS = {
    word: kind
    for kind, words in {
        "photo": "image imagen imagem immagine bild afbeelding photo jpg jpeg png heic",
        "video": "video vidéo vídeo mp4 mov",
        "audio": "audio áudio opus m4a mp3 ogg",
        "sticker": "sticker figurinha webp",
        "gif": "gif",
        "file": "document dokument documento",
        "contact": "contact vcf",
        "media": "media medien multimedia médias mídia arquivo archivo",
    }.items()
    for word in words.split()
}
_OMITTED = (
    rf"(?P<kind>{'|'.join(_KINDS)})(?: card| note| de mídia)? "
    r"(?:omitted|weggelassen|ausgeschlossen|omitid[oa]|omise?|absente?|ocult(?:ad)?[oa]"
    r"|omess[oai]|weggelaten)"
)
_STAND_INS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"<\u200e?{_OMITTED}>",
        rf"(?:\A|\u200e){_OMITTED}(?=\Z| \u200e?<)",
        r"<(?:attached|anhang|adjunto|pièce jointe|anexado|allegato|bijlage) ?: "
        r"(?P<file>[^<>\n]{1,200}\.\w{2,5})>",
        r"\A(?P<file>[^<>\n]{1,200}\.\w{2,5}) (?:<\u200e?attached>|\((?:file attached"
        r"|datei angehängt|archivo adjunto|fichier joint|arquivo anexado|file allegato"
        r"|bestand bijgevoegd)\))",
    )
]


def is_opening(words: str) -> bool:
    """Whether this is the notice about encryption with which a chat opens."""
    return len(words) > 30 and bool(_ENCRYPTED.search(words))


def is_membership(words: str) -> bool:
    """Whether this could say that one person added or removed another."""
    return " added " in words or " removed " in words


def is_notice(words: str) -> bool:
    """Whether WhatsApp says this about a chat."""
    return is_opening(words) or bool(_NOTICE.fullmatch(words) or _DELETED.fullmatch(words))


def plain(words: str) -> str:
    """A message with a label such as [photo] in place of each stand-in. A caption stays.

    The words must still have their marks, which tell an iPhone's stand-in from a sentence's end.
    """
    if _DELETED.fullmatch(words):
        return "[deleted]"
    for stand_in in _STAND_INS:
        words = stand_in.sub(_label, words)
    return words


def _label(stand_in: re.Match[str]) -> str:
    if "kind" in stand_in.re.groupindex:
        return f"[{_KINDS.get(stand_in['kind'].lower(), 'media')}]"
    name = stand_in["file"]
    kind = _KINDS.get(name.rpartition(".")[2].lower())
    return f"[{kind}]" if kind else f"[file: {name}]"
