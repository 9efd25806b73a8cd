"""Contradictions: by fingerprints first, then by the judge."""

import re
from typing import TYPE_CHECKING

from thoughtline.checks import stale
from thoughtline.checks.base import CheckContext
from thoughtline.checks.fingerprints import FingerprintFilters, clash, plain_claims, undisturbed
from thoughtline.graph.model import RIVAL, Finding, Passage, Thought, new_finding
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form, only_the_units_differ
from thoughtline.text.statements import Statement, statements
from thoughtline.text.words import clip

if TYPE_CHECKING:
    from thoughtline.checks.contradiction.candidates import Candidate
    from thoughtline.models.onnx.judge import Judge
    from thoughtline.similarity.statement_table import StatementTable

WARN_FROM = 0.85
LIST_FROM = 0.2

_WORDING_SCORE = 0.95
_HITS_CONFIRMED = 40
_THOUGHTS_BETWEEN = 200
_NAMES_ITS_SUBJECT = 0.35
_CITED_STEP = re.compile(r"\b(?:step|thought) #?(\d{1,9})\b", re.IGNORECASE)


def by_fingerprint(subject: CheckContext, filters: FingerprintFilters) -> None:
    thought = subject.thought
    if subject.corrects or thought.is_revision:
        return
    hits = [(claim, key) for claim in plain_claims(thought.text) for key in filters.suspects(claim)]
    for claim, key in hits[-_HITS_CONFIRMED:]:
        with subject.store.read() as tx:
            standing = subject.standing(
                tx.derived.latest_fingerprinted(subject.session.id, key, before=thought.position)
            )
        if not standing:
            continue
        passage, earlier = max(standing.items(), key=lambda each: (subject.on_its_line(each[1]), each[1].position))
        said = next((each for each in statements(earlier.text) if each.start == passage.start), None)
        if not said or not clash(said.text, claim.text):
            continue
        if not subject.on_its_line(earlier) or undisturbed(said, claim, _between(subject, earlier, said, claim)):
            _report(subject, earlier, passage, claim, _WORDING_SCORE, "wording")


def _between(subject: CheckContext, earlier: Thought, first: Statement, last: Statement) -> list[Statement]:
    thought = subject.thought
    with subject.store.read() as tx:
        thoughts = tx.graph.thoughts_at(
            subject.session.id, range(earlier.position + 1, thought.position)[-_THOUGHTS_BETWEEN:]
        )
    return [
        *(each for each in statements(earlier.text) if each.start > first.start),
        *(each for other in thoughts for each in statements(other.text)),
        *(each for each in statements(thought.text) if each.start < last.start),
    ]


def by_judge(subject: CheckContext, table: "StatementTable", judge: "Judge", budget: int) -> None:
    from thoughtline.checks.contradiction.candidates import candidates, question
    from thoughtline.checks.contradiction.prefilter import worth_judging

    found = candidates(table, subject.thought.position)
    # A correction is about something, however little it looks like a conflict.
    found = found if subject.corrects else worth_judging(table, found)
    standing = subject.standing(candidate.earlier.passage for candidate in found)
    found = [candidate for candidate in found if candidate.earlier.passage in standing]
    own = [candidate for candidate in found if subject.on_its_line(standing[candidate.earlier.passage])]
    rivals = [candidate for candidate in found if candidate not in own]
    if subject.corrects:
        _withdraw(subject, own, standing, judge, budget)
        return
    # A thought that sits on a rival branch's very subject gets one comparison with it, whatever else there is.
    chosen = own[: budget - 1] + sorted([*own[budget - 1 :], *rivals], key=lambda each: -each.priority)
    asked = [question(table, each) if each in own else _bare(each) for each in chosen[:budget]]
    verdicts = [
        (each.weigh(verdict.conflict), each) for each, verdict in zip(chosen, judge.compare_each(asked), strict=False)
    ]
    for score, candidate in sorted(verdicts, key=lambda verdict: -verdict[0]):
        if score >= LIST_FROM and not only_the_units_differ(
            candidate.earlier.statement.text, candidate.later.statement.text
        ):
            earlier = candidate.earlier.passage
            _report(subject, standing[earlier], earlier, candidate.later.statement, score, "judge")


def _bare(candidate: "Candidate") -> tuple[str, str]:
    """Without the context, which would rightly tell the judge that this disagreement is no mistake."""
    later = candidate.later.statement.standalone
    cue = cues.CORRECTION.search(later)
    after_cue = re.split(r"[:;,—]|\. ", later[cue.end() :], maxsplit=1)[-1] if cue else ""
    return clip(candidate.earlier.statement.standalone, 320), clip((after_cue.strip(" .") and after_cue) or later, 320)


def _report(
    subject: CheckContext, earlier: Thought, passage: Passage, claim: Statement, score: float, method: str
) -> None:
    thought = subject.thought
    if thought.session_guessed or earlier.session_guessed:
        return
    later = Passage(thought.id, claim.start, claim.end)
    known = [each for each in subject.findings_about(earlier.id) if each.kind in {"contradiction", "stale"}]
    on_it = [each for each in known if any(map(passage.overlaps, each.passages))]
    if any(each.status == "dismissed" and _restates(subject, each, claim) for each in on_it):
        return
    rival = not subject.on_its_line(earlier)
    said_already = any(each.sure and each.status == "open" for each in on_it) or any(
        each.sure and each.kind == "contradiction" and each.passages[-1] == later for each in subject.findings
    )
    noticed = any(cues.SECOND_LOOK.search(text) for text in (claim.text, claim.context))
    tentative = "hypothesis" in {(earlier.kind or "").lower(), (thought.kind or "").lower()} or claim.mood == "plan"
    sure = score >= WARN_FROM and not (rival or said_already or noticed or tentative)
    finding = new_finding("contradiction", (passage, later), method=RIVAL if rival else method, score=score, sure=sure)
    subject.findings.append(finding)


def _restates(subject: CheckContext, finding: Finding, claim: Statement) -> bool:
    """Whether the claim takes one of the finding's sides, rather than giving yet another figure."""
    with subject.store.read() as tx:
        quoted = tx.graph.thoughts_by_id(subject.session.id, (passage.thought for passage in finding.passages))
    sides = (normal_form(quoted[each.thought].text[each.start : each.end][:2_000]) for each in finding.passages)
    figures = {quantity for side in sides for quantity in side.quantities}
    return not figures or figures.issuperset(normal_form(claim.text).quantities)


def _withdraw(
    subject: CheckContext, found: list["Candidate"], standing: dict[Passage, Thought], judge: "Judge", budget: int
) -> None:
    """Find what "I was wrong" is about: the claims that the thought now denies, else the one it names."""
    cited = {int(number) for number in _CITED_STEP.findall(subject.thought.text)}
    found = [each for each in found if standing[each.earlier.passage].number in cited] or found
    verdicts = list(zip(found, judge.compare_each([_bare(each) for each in found[:budget]]), strict=False))
    denied = [each for each, verdict in verdicts if verdict.conflict >= 0.5]
    named = [
        each
        for each, verdict in verdicts
        if cues.CORRECTION.search(each.later.statement.text)
        and each.similarity >= _NAMES_ITS_SUBJECT
        and verdict.same < 0.5
    ]
    subject.withdrawn += dict.fromkeys(each.earlier.passage for each in denied or named[:1])
    if subject.withdrawn:
        first = min(subject.withdrawn, key=lambda passage: standing[passage].position)
        stale.check(subject, standing[first], first)
