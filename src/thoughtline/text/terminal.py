"""Escapes text for printing to a terminal."""

import unicodedata


def printable(text: str) -> str:
    """Show control and direction-changing characters as escapes, so that text cannot drive a terminal."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(map(_shown, text.replace("\r\n", "\n").expandtabs(4)))


def _shown(character: str) -> str:
    is_joiner = character in "\u200c\u200d"
    if character == "\n" or is_joiner or unicodedata.category(character) not in {"Cc", "Cf", "Cs", "Zl", "Zp"}:
        return character
    return character.encode("unicode_escape").decode()
