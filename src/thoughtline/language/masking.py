"""Hiding obvious credentials before a text is stored."""

import re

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
_GAP = r"(?:[\s>]|\\[nr])*+"
_PATTERNS = [
    # With its end line or, if it was pasted in part, as far as lines of base64 go.
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?P<secret>(?:(?!-----).){0,12000}+(?=-----END)|" + _GAP + r"(?:[A-Za-z0-9+/=]{16,}+" + _GAP + ")++)",
    rf"(?<![\w-])(?P<secret>{'|'.join(_TOKENS)})",
    r"://[^\s:/@]{0,100}+:(?P<secret>(?![$<{%*\[])[^\s/@]{1,200}+)@",
    r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,}+)",
    r"(?i:Authorization[\"']?: ?[\"']?(?:Basic|token)|Bearer) (?P<secret>(?=[\w.+/~-]{0,100}?\d)[\w.+/~-]{16,}+=*)",
    # A value with letters and digits, so that `password = read_password()` and `max_tokens = 4096` stay.
    r"(?i:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)[\"']? ?[:=] ?[\"']?"
    r"(?P<secret>(?=[^\s\"']{0,60}?\d)(?=[^\s\"']{0,60}?[A-Za-z])(?![$<{]|[a-z_]++[.(\[])[\w+/=!@#$%^&*~-]{8,}+(?![(\[]))",
]
_SECRETS = [re.compile(pattern, re.DOTALL | re.ASCII) for pattern in _PATTERNS]


def masked(text: str, *, keep_length: bool = False) -> str:
    """Never longer than the text. `keep_length` is for text that findings already point into."""

    def hide(found: re.Match[str]) -> str:
        start, end = (edge - found.start() for edge in found.span("secret"))
        mask = MASK if end - start >= len(MASK) else "*" * (end - start)
        return found[0][:start] + mask.ljust(end - start if keep_length else 0, "*") + found[0][end:]

    for secret in _SECRETS:
        text = secret.sub(lambda found: found[0] if found["secret"].startswith(MASK) else hide(found), text)
    return text
