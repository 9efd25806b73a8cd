"""Reads a confidence out of text, as models write it."""

import re

_NUMBER = r"(?<![\w.,])(?P<value>-?\d{1,3}(?:[.,]\d+)?|\.\d+)(?![.,]?\d)"
_SCALE = r"(?:\s{0,3}(?P<percent>%|percent\b|per cent\b)|\s{0,3}(?:/|out of)\s{0,3}(?P<scale>\d{1,3}(?:\.0)?)(?!\d))?"
_VALUE = _NUMBER + _SCALE
_PUNCTUATION = r"[\s:=*_`\"'\[\]()<>,~≈→|–—]|-(?![\d.])"
_LINKING = (
    r"level|score|rating|value|estimate|is|was|now|of|at|to|about|around|roughly|approximately|approx\.|currently|still"
    r"|only|just|has|have|remains|stays|stands|would|be|rises|rose|risen|up|down|increased|raised|improved|dropped"
    r"|decreased|lowered|fell|very|high|low|medium|moderate"
)
_RANGE = r"0(?:\.0)?\s?(?:-|–|to)\s?(?:1\.0|100|10|1)(?![.,]?\d)"
_EARLIER_VALUE = r"(?!0 to 1(?!\.?\d))(?:from\s)?\d?\.?\d{1,3}%?\s?(?:to|→|-+>|=>)"
_OBJECT = r"in (?:this|that|the|my|our)(?: [a-z-]+){0,4}"
_BETWEEN = rf"(?:{_PUNCTUATION}|(?<=[_(\[]){_RANGE}|{_EARLIER_VALUE}|(?:{_LINKING}|{_OBJECT})(?![a-z]))"
_LABEL = r"(?<![a-z])(?<!min_)(?:(?:new|final|overall|my|current|updated)[ _]?)?confidence"
_STATEMENTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_LABEL}{_BETWEEN}{{0,24}}+{_VALUE}(?![a-z])",
        rf"{_LABEL} (?:that|for|in|of|on) [^\n:.]{{1,80}}:[\s*]{{0,6}}{_VALUE}(?![a-z])",
        rf"{_VALUE}[*_]{{0,2}} (?:confiden(?:t|ce)|sure|certain)\b(?! (?:interval|bound|band|limit|level of the))",
        # [approach][issues][0.9], but not the index in grid[i][1].
        rf"\]\s{{0,3}}\[\s?(?!-?\d+\s?\]){_VALUE}\s?\](?=[\s.]{{0,4}}(?:\n|$))",
    )
]
# "Confidence in 3 replicas" and "confidence of 2 reviewers" count things.
_COUNTS_THINGS = re.compile(r" (?!and|but|because|since|as|so|now|that|in|for|with|after|given|overall|on|based)[a-z]")
_NOT_CLAIMED = re.compile(
    r"(?:\b(?:not|never|needs?|requires?|wants?|until|target|minimum)|n['’]t)\b[^.\n,;]{0,15}$", re.IGNORECASE
)
_LIST_NUMBER = re.compile(r"\n\s{0,8}\d{1,2}[.)] ")
_CODE = re.compile(r"```(?!json).*?```", re.DOTALL)
_ALONE = re.compile(rf"[a-z'’ ]{{0,25}}(?=\d?[.,]\d|\d+ ?[%/]){_VALUE}\.?", re.IGNORECASE)
_LEFT_AROUND = re.compile(r"[\[(*]{0,3}\0[\])*]{0,3}")


def stated_confidence(text: str) -> float | None:
    """Return the last confidence that the text states, from 0 to 1. One whose scale is unclear counts as none."""
    matches = _matches(text)
    return _as_share(matches[-1]) if matches else None


def bare_confidence(text: str) -> float | None:
    """Parse a reply such as "0.9" or "I'd say 80%", which is a confidence only where one was asked for."""
    match = _ALONE.fullmatch(text.strip())
    return _as_share(match) if match else None


def without_confidence(text: str) -> str:
    kept, position = [], 0
    for match in _matches(text):
        kept.append(text[position : match.start()])
        position = max(position, match.end())
    return _LEFT_AROUND.sub(" ", "\0".join([*kept, text[position:]])) if kept else text


def _matches(text: str) -> list[re.Match[str]]:
    prose = _CODE.sub(lambda code: code[0] if '"confidence"' in code[0] else " " * len(code[0]), text)
    found = (match for pattern in _STATEMENTS for match in pattern.finditer(prose))
    return sorted(filter(_is_a_statement, found), key=lambda match: match.end("value"))


def _is_a_statement(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 30) : match.start()]
    begins_a_list = _LIST_NUMBER.search(match.string, match.start(), match.end("value") + 2)
    wished_or_denied = match.start() == match.start("value") and _NOT_CLAIMED.search(before)
    bare_integer = match["value"].isdecimal() and match.end() == match.end("value")
    counts_things = bare_integer and _COUNTS_THINGS.match(match.string, match.end())
    return not (begins_a_list or wished_or_denied or counts_things)


def _as_share(match: re.Match[str]) -> float | None:
    value = float(match["value"].replace(",", "."))
    # A bare 85 can only be a percentage; a bare 3 could be out of 5 or of 10.
    scale = float(match["scale"]) if match["scale"] else 100 if match["percent"] or value > 10 else 1
    return round(value / scale, 4) if scale and 0 <= value <= scale else None
