"""Withdraws the claims that a thought takes back in words, such as "I was wrong"."""

import re
from collections.abc import Iterator

from thoughtline.checks.base import Check, CheckContext, Stage
from thoughtline.checks.contradiction.candidates import bare, candidates
from thoughtline.checks.stale import resting_on
from thoughtline.graph.events import ClaimWithdrawn
from thoughtline.graph.model import Finding, Passage
from thoughtline.text import cues
from thoughtline.text.statements import statements

_DENIED_FROM = 0.5
_NAMES_ITS_SUBJECT = 0.35
_CITED_STEP = re.compile(r"\b(?:step|thought) #?(\d{1,9})\b", re.IGNORECASE)


def _withdraw(check: CheckContext) -> Iterator[Finding | ClaimWithdrawn]:
    """Withdraw the claims that the correction denies or, failing that, the claim of the step that it cites."""
    if not check.corrects:
        return
    # A correction is about something, however little it looks like a conflict, so there is no prefilter.
    found = candidates(check.vectors.parsed.table, check.thought.position)
    standing = check.standing([pair.earlier.passage for pair in found])
    found = [pair for pair in found if (source := standing.get(pair.earlier.passage)) and check.on_its_line(source)]
    found = [pair for pair in found if pair.later.statement in check.correcting]
    admissions = [said.text for said in check.correcting if cues.CORRECTION.search(said.text)]
    numbers = {int(number) for text in admissions for number in _CITED_STEP.findall(text)}
    cited = [pair for pair in found if standing[pair.earlier.passage].number in numbers]
    verdicts = list(zip(cited or found, check.judge.compare([bare(pair) for pair in cited or found]), strict=False))
    denied = [pair.earlier.passage for pair, verdict in verdicts if verdict.conflict >= _DENIED_FROM]
    if not denied:
        changed = [pair for pair, verdict in verdicts if verdict.same < 0.5 and pair.similarity >= _NAMES_ITS_SUBJECT]
        denied = [pair.earlier.passage for pair in changed if pair in cited][:1] or _only_claim(check, numbers)
        standing |= check.standing(denied)
    if withdrawn := dict.fromkeys(passage for passage in denied if passage in standing):
        yield from (ClaimWithdrawn(passage=passage, by=check.thought.id) for passage in withdrawn)
        first = min(withdrawn, key=lambda passage: standing[passage].position)
        yield from resting_on(check, standing[first], first)


def _only_claim(check: CheckContext, numbers: set[int]) -> list[Passage]:
    """Find what "step 2 was wrong" means, if that step made one claim and no other step is cited."""
    with check.read() as tx:
        step = (
            tx.graph.thought_numbered(check.session.id, min(numbers), check.thought.branch)
            if len(numbers) == 1
            else None
        )
    if step is None or step.position >= check.thought.position:
        return []
    claims = [Passage(step.id, said.start, said.end) for said in statements(step.text) if said.mood == "claim"]
    return claims if len(claims) == 1 else []


CHECK = Check([], {Stage.JUDGE: _withdraw}, judge_calls=4)
