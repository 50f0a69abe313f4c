"""Write the commands that the page offers, for a POSIX shell."""

import os
import shlex

from everwhen_cli.store import StoreOptions


def store_flags(scope: str, options: StoreOptions) -> str:
    """The options with which a command reaches this scope from any folder, and reads it alike."""
    # A URL may hold a password, which must not be in the page.
    store = '"$EVERWHEN_STORE"' if options.folder is None else quoted(str(options.folder))
    flags = [f"--scope={quoted(scope)}", f"--store={store}"]
    if options.chroma_url and set(options.chroma_url).isdisjoint("@?"):
        flags.append(f"--chroma-url={quoted(options.chroma_url)}")
    if options.timezone:
        flags.append(f"--timezone={quoted(options.timezone)}")
    if options.words_only:
        flags.append("--words-only")
    if options.extract != "auto":
        flags.append(f"--extract={options.extract}")
    return " ".join(flags)


def quoted(word: str) -> str:
    """One word. A control character is spelled out, since a terminal would obey it when pasted."""
    if word.isprintable():
        return shlex.quote(word)
    spelt = (
        one if one.isalnum() else "".join(f"\\{byte:03o}" for byte in os.fsencode(one))
        for one in word
    )
    return f"$'{''.join(spelt)}'"
