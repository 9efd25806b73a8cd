"""Tells English from other languages, which the English models and word lists cannot judge."""

from collections.abc import Sequence

from thoughtline.text.words import FUNCTION_WORDS, word_set

# Frequent in German, French, Spanish, Portuguese, Italian, Dutch, Scandinavian, Polish, Turkish or Indonesian text,
# and rare in English text about software.
FOREIGN_FUNCTION_WORDS = word_set(
    "der die das und ist nicht ein eine einen dem den mit für von auf wird sind hat auch sich aber weil kein keine zu "
    "le la les des une est et pas dans pour avec sur qui que du ne sont ce cette il elle au "
    "el los las es en de por para una con está son pero porque se "
    "não uma um com na é são foi di che è della gli sono più "
    "het een niet van zijn voor op och att är inte ikke og det på "
    "nie jest się że bir ve bu için değil yang dan tidak ini dengan adalah"
)


def is_foreign(words: Sequence[str]) -> bool:
    """Tell whether the words are not English. Grammar words and another script count; names and loanwords do not."""
    alphabetic = [word for word in words if word.isalpha()]
    english = sum(word in FUNCTION_WORDS and len(word) > 1 for word in alphabetic)
    foreign = sum(word in FOREIGN_FUNCTION_WORDS for word in alphabetic)
    accented = sum(not word.isascii() for word in alphabetic)
    evidence = foreign + accented
    return evidence > 2 * english and evidence >= min(2, len(alphabetic)) and evidence >= 0.15 * len(alphabetic)
