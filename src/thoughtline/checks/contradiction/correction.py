"""Withdraws the claims that a thought takes back in words, such as "I was wrong"."""

import re
from collections.abc import Iterator

from thoughtline.checks.base import Check, CheckContext, Stage
from thoughtline.checks.contradiction.candidates import bare, candidates
from thoughtline.checks.stale import resting_on
from thoughtline.graph.events import ClaimWithdrawn
from thoughtline.graph.model import Finding
from thoughtline.text import cues

_NAMES_ITS_SUBJECT = 0.35
_CITED_STEP = re.compile(r"\b(?:step|thought) #?(\d{1,9})\b", re.IGNORECASE)


def _withdraw(check: CheckContext) -> Iterator[Finding | ClaimWithdrawn]:
    """Withdraw the claims that the thought now denies, else the one that it names."""
    if not check.corrects:
        return
    # A correction is about something, however little it looks like a conflict, so there is no prefilter.
    found = candidates(check.vectors.parsed.table, check.thought.position)
    standing = check.standing([pair.earlier.passage for pair in found])
    found = [pair for pair in found if (source := standing.get(pair.earlier.passage)) and check.on_its_line(source)]
    cited = {int(number) for number in _CITED_STEP.findall(check.thought.text)}
    found = [pair for pair in found if standing[pair.earlier.passage].number in cited] or found
    verdicts = list(zip(found, check.judge.compare([bare(pair) for pair in found]), strict=False))
    denied = [pair for pair, verdict in verdicts if verdict.conflict >= 0.5]
    changed = [pair for pair, verdict in verdicts if verdict.same < 0.5 and pair.similarity >= _NAMES_ITS_SUBJECT]
    named = [pair for pair in changed if cues.CORRECTION.search(pair.later.statement.text)]
    if withdrawn := dict.fromkeys(pair.earlier.passage for pair in denied or named[:1]):
        yield from (ClaimWithdrawn(passage=passage, by=check.thought.id) for passage in withdrawn)
        first = min(withdrawn, key=lambda passage: standing[passage].position)
        yield from resting_on(check, standing[first], first)


CHECK = Check([], {Stage.JUDGE: _withdraw}, judge_calls=5)
