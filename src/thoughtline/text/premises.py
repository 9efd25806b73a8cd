"""Finds the premises and conclusions in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from thoughtline.text.statements import Statement, statements
from thoughtline.text.words import terms

MAX_SUPPORTS = 200

_SHOWS = "(?:show|prove|mean|impl(?:y|ie)|confirm|demonstrate|establishe?|indicate|suggest|guarantee|ensure|tell)"
_KNOW = r"(?:know|infer|conclude|deduce|tell|say|believe|see|derived?|worked (?:\w+ )?out|get|got)"
_SHOWN = "(?:shown|prove[dn]|confirmed|demonstrated|established|evidenced|supported|justified|guaranteed|implied)"
_REASON_FOLLOWS = "|".join(
    [
        "because(?: of)?|since|given(?: that)?|due to|owing to|thanks to|by virtue of|on account of",
        "on the (?:grounds|basis)(?: that| of)?|(?:judging|going) (?:by|from)|considering|seeing (?:that|as)",
        r"based on|in (?:view|light) of|after all|follows? (?:\w+ly )?from|as a (?:consequence|result) of",
        r"in that(?= (?:it|they|the)\b)|rests? on|from the fact that|what with",
        "the (?:reason|proof|evidence) (?:being|is)(?: that)?",
        rf"(?:(?:is|are|as) )?(?:\w+ly )?(?:{_SHOWN}|ruled out) by",
        "(?:is|are) (?:clear|evident|apparent|known|obvious|inferred) from",
        rf"(?:which )?(?:i|we|you) (?:can |only )?{_KNOW} (?:(?:this|that|it) )?(?:from|by)",
        r"(?<=, )(?:as|for)(?= (?:the|it|its|they|their|there|we|i|he|she|a|no|all|every)\b)",
        r"(?<!such )as(?= (?:it|they|there|no)\b)",
    ]
)
_CONCLUSION_FOLLOWS = "|".join(
    [
        "(?:(?<=, )|^|(?<=and ))so(?! that| far| much| many)|therefore|thus|hence|ergo|consequently|accordingly",
        "as a result|it follows that|for (?:that|this) reason|(?:which|that|this)(?: is|'s) (?:why|how (?:i|we) know)",
        r"(?:from (?:which|this|that) )?(?:i|we) (?:can |may )?(?:conclude|infer|deduce)(?! \w+ from)(?: that)?",
        rf"(?:which|this|that) (?:in turn |\w+ly )?{_SHOWS}s(?: us| me)?(?: that)?",
        "(?:which|this|that) (?:makes|explains why)",
        "(?<=, )(?:showing|proving|meaning|implying|confirming|demonstrating)(?: that)?",
        "(?:means?|impl(?:y|ies)|proves?|guarantees?|requires|suggests?|indicates?|verifies)(?: that)?",
        rf"(?:tells? (?:us|me)|(?:is|are) (?:\w+ )?(?:proof|evidence))(?: that)?|{_SHOWS}s? that",
    ]
)
_CONNECTIVE = re.compile(
    rf"(?<!\w)(?:(?P<reason>{_REASON_FOLLOWS})|(?P<conclusion>{_CONCLUSION_FOLLOWS}))(?![\w-])", re.IGNORECASE
)
_FRONTED = re.compile(
    r"(?:(?:and|but|now|so),? )?(?:because(?: of)?|since|given(?: that)?|as(?! (?:for|a result|to)\b)|if|with|from"
    r"|seeing that|now that|considering|due to|based on) (?P<reason>[^,]+), (?:then )?(?P<conclusion>.+)",
    re.IGNORECASE,
)
_ABSOLUTE = re.compile(r"(?P<first>[^,]+), (?P<second>[^,]+)")
_MID_SENTENCE = re.compile(r"^([^,]{0,120}\b(?:is|are|was|were|must|can|has|have)) (therefore|thus) ", re.IGNORECASE)
_INDEPENDENT = re.compile(r"; |: |(?:,| —| -) (?:and|but|while|yet) (?!so\b|therefore|thus|hence)")
_FRAMING = re.compile(
    r"^(?:(?:and|but|then|in turn|that|the fact that|clearly|of course)\b[ ,]*"
    r"|(?:i|we|you)(?:'m| am| are| can)? (?:know|tell|say|think|believe|conclude|confident|sure|certain)\b"
    r"(?: that| this)? ?)+",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Support:
    premise: str
    conclusion: str
    start: int
    end: int


@lru_cache(maxsize=32)
def supports(text: str) -> tuple[Support, ...]:
    """Find the text's premise-conclusion pairs. An empty premise stands for the previous thought's last clause."""
    found = []
    last, last_start = "", 0
    for statement in statements(text):
        if statement.mood in {"question", "plan", "label", "foreign", "result"}:
            continue
        for part in _INDEPENDENT.split(statement.text):
            for premise, conclusion in _supports_in(part):
                reaches_back = not (premise and conclusion) and last
                start = min(last_start, statement.start) if reaches_back else statement.start
                if conclusion or last:
                    found.append(Support(premise or last, conclusion or last, start, statement.end))
            last, last_start = main_clause(part) or last, statement.start
    return tuple(found[-MAX_SUPPORTS:])


def reasons_given(sentence: str) -> int:
    return sum(1 for part in _INDEPENDENT.split(sentence) for _ in _supports_in(part))


def closing_clause(said: tuple[Statement, ...]) -> str:
    """Return the clause that a "Therefore" at the start of the next thought refers to."""
    claims = [statement.text for statement in said if statement.mood == "claim"]
    return main_clause(_INDEPENDENT.split(claims[-1])[-1]) if claims else ""


def main_clause(sentence: str) -> str:
    """Return the sentence's final conclusion, or all of it if it gives no reasons."""
    links = list(_supports_in(sentence))
    premises = {premise for premise, _ in links}
    return next((conclusion for _, conclusion in reversed(links) if conclusion not in premises), _clause(sentence))


def _supports_in(sentence: str) -> Iterator[tuple[str, str]]:
    """Yield pairs of premise and conclusion. An empty one was said before the sentence."""
    if fronted := _FRONTED.fullmatch(sentence):
        rest = fronted["conclusion"]
        clauses = [_clause(piece) for piece in _CONNECTIVE.split(rest)[::3]]
        if (premise := _clause(fronted["reason"])) and (conclusion := next(filter(None, clauses), "")):
            yield premise, conclusion
        yield from (link for link in _links(rest) if all(link))
    elif links := list(_links(sentence)):
        yield from links
    elif parts := _ABSOLUTE.fullmatch(sentence):
        # "The graph being acyclic, an order exists", in either order.
        for premise, conclusion in (parts.groups(), parts.groups()[::-1]):
            if "being" in premise.lower().split() and _clause(premise) and _clause(conclusion):
                yield _clause(premise), _clause(conclusion)
                return


def _links(sentence: str) -> Iterator[tuple[str, str]]:
    # "X is therefore Y" draws one conclusion from the sentence before.
    pieces = _CONNECTIVE.split(_MID_SENTENCE.sub(r"\2 \1 ", sentence))
    before = _clause(pieces[0])
    for reason_follows, text in zip(pieces[1::3], pieces[3::3], strict=True):
        if after := _clause(text):
            yield (after, before) if reason_follows else (before, after)
            before = after


def _clause(text: str) -> str:
    """Return the clause without framing like "we know this", or "" if nothing else is left."""
    clause = _FRAMING.sub("", text.strip(" ,.;:!—-")).removesuffix(" and").strip(" ,")
    return clause if terms(clause) else ""
