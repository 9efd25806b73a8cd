"""Repeats, and the loops that they turn into."""

from typing import TYPE_CHECKING

from thoughtline.checks.base import CheckContext
from thoughtline.checks.fingerprints import wording_fingerprint
from thoughtline.graph.model import Thought, new_finding
from thoughtline.sessions.findings import whole
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.statements import statements

if TYPE_CHECKING:
    from thoughtline.models.onnx.judge import Judge
    from thoughtline.similarity.session_cache import SessionVectors

_LONGEST_ROUND = 8
_CANDIDATES = 8


def by_wording(subject: CheckContext) -> None:
    thought = subject.thought
    with subject.store.read() as tx:
        passages = tx.derived.latest_fingerprinted(
            subject.session.id, wording_fingerprint(thought.text).key, before=thought.position
        )
        alike = tx.graph.thoughts_by_id(subject.session.id, (passage.thought for passage in passages)).values()
    if earlier := max(filter(subject.on_its_line, alike), key=lambda each: each.position, default=None):
        _report(subject, earlier, 1.0, "wording")


def by_judge(subject: CheckContext, memory: "SessionVectors", judge: "Judge") -> None:
    from thoughtline.checks.repeats import JUDGED_CHARS, NEAR_ENOUGH, names_another_thing, needed_score, restated_share

    thought = subject.thought
    if not _may_repeat(subject):
        return
    nearest = dict(memory.nearest(thought.position, _CANDIDATES))
    with subject.store.read() as tx:
        near = tx.graph.thoughts_at(
            subject.session.id, [at for at, likeness in nearest.items() if likeness >= NEAR_ENOUGH]
        )
    eligible = [each for each in near if subject.on_its_line(each) and not each.superseded]
    earlier = max(eligible, key=lambda each: nearest[each.position], default=None)
    if earlier is None:
        return
    if max(len(earlier.text), len(thought.text)) > JUDGED_CHARS:
        score = restated_share(memory.reading.table, earlier.position, thought.position)
    else:
        score = (
            None if names_another_thing(earlier.text, thought.text) else judge.compare(earlier.text, thought.text).same
        )
    if score and score >= needed_score(nearest[earlier.position]) and not _plan_and_lack(earlier, thought):
        _report(subject, earlier, score, "judge")


def _plan_and_lack(first: Thought, second: Thought) -> bool:
    """One plans a thing and the other says that it is not there yet: two steps, though each implies the other."""
    said = [statement for thought in (first, second) for statement in statements(thought.text)]
    return {(each.mood, normal_form(each.text).negative) for each in said} == {("plan", False), ("claim", True)}


def _may_repeat(subject: CheckContext) -> bool:
    """Summing up and correcting both say things again, and rightly."""
    thought = subject.thought
    if (
        thought.is_revision
        or thought.tool == "recursive"
        or subject.corrects
        or cues.SUMMARY.search(thought.text[:300])
    ):
        return False
    if any(statement.mood == "foreign" for statement in statements(thought.text)):
        return False
    return not any(each.kind in {"repeat", "loop"} for each in subject.findings_about(thought.id))


def _report(subject: CheckContext, earlier: Thought, score: float, method: str) -> None:
    thought = subject.thought
    rounds = [each for each in subject.findings_about(earlier.id) if each.kind in {"repeat", "loop"}]
    # Once one round is dismissed, later ones are kept as unsure, which passes the dismissal along the chain.
    wanted = not any(each.status == "dismissed" or not each.sure for each in rounds)
    with subject.store.read() as tx:
        latest = tx.graph.thought(subject.session.id, rounds[-1].passages[-1].thought) if rounds else None
    third_time = (rounds or earlier.retries) and thought.position - (latest or earlier).position <= _LONGEST_ROUND
    if third_time or not thought.concludes:
        passages = (whole(earlier), whole(thought))
        subject.findings.append(
            new_finding("loop" if third_time else "repeat", passages, method=method, score=score, sure=wanted)
        )
