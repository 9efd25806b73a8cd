"""Reduces a claim, with no model, to its subject, its polarity and its quantities."""

import re
from dataclasses import dataclass
from functools import lru_cache

from thoughtline.text.words import AUXILIARIES, NEGATIONS, stem, word_set, words

# Each unit's dimension and size, so that 2 s and 2,000 ms compare equal.
_SIZES: dict[str, dict[str, float]] = {
    "time": {"ms millisecond": 0.001, "s sec second": 1, "min minute": 60, "h hr hour": 3_600, "day": 86_400},
    "data": {"byte": 1, "kb kib": 2**10, "mb mib": 2**20, "gb gib": 2**30, "tb tib": 2**40},
    "share": {"% percent": 1},
}
_UNITS = {
    name: (dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}
_QUANTITY = re.compile(r"(?<![\w.])(-?\d{1,15}(?:,\d{3})*(?:\.\d+)?)(?!\.?\d)(?:\s?(%|[a-z]+))?", re.IGNORECASE)
_TENSE = {
    "has": "have",
    "have": "have",
    "was": "was",
    "were": "was",
    "did": "was",
    "had": "was",
    "will": "will",
    "wo": "will",
    "ca": "can",
}
_MODALS = word_set("would can could should may might must shall")
_INTERJECTION = re.compile(r"^(?:no|yes)[,:!—] ?", re.IGNORECASE)
_SYMBOL = re.compile(r"[+#<>=≤≥!&|](?!$)")
_SILENT = word_set("a an the")
_PLAIN_NEGATION = word_set("not no never cannot") | {word for word in NEGATIONS if word.endswith("n't")}


@dataclass(frozen=True, slots=True)
class NormalForm:
    proposition: str
    """The claim's words in order, less articles and negation; tense and modality are kept."""
    negative: bool
    frame: str
    """The proposition with its quantities blanked."""
    quantities: tuple[tuple[str, float], ...]

    def has_other_figures(self, other: "NormalForm") -> bool:
        return bool(self.quantities and other.quantities and set(self.quantities).isdisjoint(other.quantities))


@lru_cache(maxsize=8_192)
def normal_form(text: str) -> NormalForm:
    quantities = []

    def blank(match: re.Match[str]) -> str:
        unit = (match[2] or "").lower()
        known = _UNITS.get(unit) or _UNITS.get(unit.removesuffix("s"))
        dimension, size = known or ("count", 1)
        quantities.append((dimension, round(float(match[1].replace(",", "")) * size, 9)))
        return f" _{dimension} " + ("" if known else unit)

    blanked = _QUANTITY.sub(blank, _INTERJECTION.sub("", text))
    kept, negations = [], 0
    for word in words(_SYMBOL.sub(lambda symbol: f" _{ord(symbol[0])} ", blanked)):
        if word in _PLAIN_NEGATION:
            negations += 1
            word = "can" if word == "cannot" else word.removesuffix("n't") if word.endswith("n't") else "the"
        if word in _TENSE or word in _MODALS:
            kept.append(_TENSE.get(word, word))
        elif word not in _SILENT and word not in AUXILIARIES:
            kept.append(stem(word))
    frame = " ".join(kept)
    return NormalForm(f"{frame} {quantities}", negations % 2 == 1, frame, tuple(quantities))


def only_the_units_differ(first: str, second: str) -> bool:
    """Tell whether two claims give the same amounts in other units, which the judge cannot convert."""
    one, other = normal_form(first), normal_form(second)
    written = [{match[1].replace(",", "") for match in _QUANTITY.finditer(text)} for text in (first, second)]
    return one.negative == other.negative and set(one.quantities) == set(other.quantities) and written[0] != written[1]
