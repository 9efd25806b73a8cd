"""Masks obvious credentials before a text is stored."""

import re
from functools import lru_cache

MASK = "[masked]"

_TOKENS = [
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"gh[pousr]_[A-Za-z0-9]{20,}+",
    r"(?:github_pat_|glpat-|xox[abeprs]-|xapp-|pypi-Ag|dckr_pat_)[\w-]{16,}+",
    r"sk-(?=[\w-]{0,200}[A-Z0-9])(?=[\w-]{0,200}?[A-Za-z0-9]{12})[\w-]{20,}+",
    r"(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}+",
    r"(?:hf_|npm_|shpat_|dop_v1_|gsk_)[A-Za-z0-9]{30,}+",
    r"(?:AIza|ya29\.|tlk_)[\w-]{30,}+",
    r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    r"eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]{8,}+",
]
_GAP = r"(?>(?:[\s>]|\\[nr])*)"
_KEY_HEADERS = rf"(?>(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}+)*)"
_NAMES = r"(?i:password|passwd|secret|token|(?:api|access|account|secret|private)[_-]?key(?:_base)?)"
_ASSIGNED = r"\\?[\"'`]?[ \t]{0,8}(?::=|=>|[:=])[ \t]{0,8}"
_NO_PLACEHOLDER = r"(?![$<{%*\[])"

# Each with words of which a text must have one, which spares most texts most of the patterns.
_SECRETS = [
    (
        ["private key"],
        rf"-----BEGIN [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----{_KEY_HEADERS}{_GAP}(?P<secret>[A-Za-z0-9+/=]{{16,}}+"
        rf"(?>(?:{_GAP}(?:[A-Za-z0-9+/=]{{16,}}+|[A-Za-z0-9+/=]++(?={_GAP}(?:=\S{{4}}{_GAP})?-----END)))*))",
    ),
    ([""], rf"(?=[AgxpdsrwhnytSe])(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[0-9A-F]{{2}}))(?P<secret>{'|'.join(_TOKENS)})"),
    (["://"], rf"://[^\s:/@]{{0,100}}+:(?P<secret>{_NO_PLACEHOLDER}[^\s/?#\"']{{1,200}})@"),
    (["slack.com"], r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,}+)"),
    (
        ["authorization", "bearer"],
        r"(?i:Authorization[\"']?: ?[\"']?(?:Basic|token)|Bearer) (?P<secret>(?=[\w.+/~-]{0,100}?\d)[\w.+/~-]{16,}+=*)",
    ),
    (
        ["passw", "secret", "token", "key"],
        rf"{_NAMES}{_ASSIGNED}(?:\\?[\"'`](?P<quoted>{_NO_PLACEHOLDER}[^\s\"'`\\]{{8,512}}+)"
        rf"|(?P<secret>{_NO_PLACEHOLDER}[\w+/=!@#$%^&*~-]{{8,512}}+)(?![(\[]|\.\w))",
    ),
]
_PATTERNS = [(signs, re.compile(pattern, re.ASCII)) for signs, pattern in _SECRETS]
_ASSIGNMENT = _PATTERNS[-1][1]
# snake_case, kebab-case and CamelCase made of words: the name of a secret, or of its type.
_IDENTIFIER = re.compile(r"[a-z]{1,12}\d{0,3}(?:[_-][a-z]{1,12}\d{0,3})+|(?:[A-Z][a-z]+\d{0,5}){2,}(?<!\d)")


# A step is masked for routing, and again on its way into the log.
@lru_cache(maxsize=1)
def masked(text: str, *, keep_length: bool = False) -> str:
    """Mask credentials, never lengthening the text. `keep_length` is for text that findings already point into."""

    def hide(found: re.Match[str]) -> str:
        group = "secret" if found["secret"] else "quoted"
        if found.re is _ASSIGNMENT and not _looks_random(found[group], is_quoted=group == "quoted"):
            return found[0]
        start, end = (edge - found.start() for edge in found.span(group))
        mask = MASK if end - start >= len(MASK) else "*" * (end - start)
        return found[0][:start] + mask.ljust(end - start if keep_length else 0, "*") + found[0][end:]

    lower = text.lower()
    for signs, pattern in _PATTERNS:
        if any(sign in lower for sign in signs):
            text = pattern.sub(hide, text)
    return text


def _looks_random(value: str, *, is_quoted: bool) -> bool:
    """Tell a secret from a plain value, as in `max_tokens = 40960000` or `next_token = page2_cursor`."""
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return mixed and (is_quoted or not _IDENTIFIER.fullmatch(value))
