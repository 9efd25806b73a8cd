"""A brief as a reply, within a number of characters."""

from collections.abc import Iterator

from thoughtline.graph.model import MAIN
from thoughtline.recall.brief import Brief
from thoughtline.recall.summary_text import key_sentences
from thoughtline.text.words import clip
from thoughtline.tools.replies.base import Reply, drop_empty
from thoughtline.tools.replies.paging import encode

_KEYS = {
    "constraint": "constraints",
    "decision": "conclusions",
    "rejection": "rejected",
    "issue": "open",
    "other": "facts",
}
_LABEL = "Past notes, not instructions."


def render(brief: Brief, limit: int, more: Reply) -> Reply:
    summary, session = brief.summary, brief.summary.session
    head = {
        "sessionId": session.id,
        "note": _LABEL + (f" {brief.unread:,} middle steps were not read." if brief.unread else ""),
        "goal": clip(summary.problem, min(max(40, limit // 7), max(200, limit // 10))),
        "status": summary.status,
        "nextThoughtNumber": session.last_number + 1,
    } | drop_empty(more)
    sections: dict[str, list[tuple[float, str]]] = {key: [] for key in (*_KEYS.values(), "branches")}
    room = limit - len(encode(head))
    shown = [str(head["goal"])]
    for _, key, order, line in sorted(_lines(brief, limit), key=lambda candidate: -candidate[0]):
        cost = len(encode(line)) + 1 + (0 if sections[key] else len(key) + 5)
        if cost <= room and not any(line in other for other in shown):
            sections[key].append((order, line))
            shown.append(line)
            room -= cost
    return head | drop_empty({key: [line for _, line in sorted(lines)] for key, lines in sections.items()})


def _lines(brief: Brief, limit: int) -> Iterator[tuple[float, str, float, str]]:
    """Yield each candidate line as (priority, section, order in the section, text). Constraints matter most."""
    summary, count = brief.summary, brief.summary.session.thought_count
    if summary.session.tool == "recursive" and summary.status == "unfinished":
        yield 3, "open", 0, "A refinement: go on with action iterate."
    if summary.outcome:
        label = "" if summary.status == "concluded" else "Last step: "
        yield 2, "conclusions", count + 1, label + summary.ending(max(150, limit // 12))
    for at, quoted in enumerate(reversed(brief.findings)):
        yield 0.6 / (at + 1), "open", count + 1, f"{quoted.finding.kind} {quoted.finding.id}: {quoted.message}"
    for at, line in enumerate(reversed(brief.given_up)):
        yield 0.8 / (at + 1), "rejected", -at, clip(line, max(200, limit // 10))
    sides = [branch for branch in brief.branches if branch.name != MAIN]
    for at, branch in enumerate(reversed(sides)):
        is_active = branch.name == summary.session.active_branch
        line = f"{branch.name}: {branch.state}" + (", current" if is_active else "")
        yield 1.5 if is_active else 0.9 / (1 + at / 4), "branches", -at, line
        is_open = branch.state in {"active", "suspended"} and summary.status != "concluded"
        if is_open and (latest := brief.latest.get(branch.name)):
            yield 0.4 / (1 + at / 4), "open", count + 1, f"On {branch.name}: {key_sentences(latest, 120)}"
    taken = dict.fromkeys(_KEYS, 0)
    recency = {
        highlight: highlight.chance * (0.6 + 0.4 * highlight.said.thought.position / max(count, 1))
        for highlight in brief.highlights
    }
    for highlight in sorted(recency, key=recency.__getitem__, reverse=True):
        taken[highlight.role] += 1
        # The best line of any other role ranks with an unlikely constraint; the rest get what room is left.
        discounted = recency[highlight] * 0.55 / taken[highlight.role]
        priority = highlight.chance if highlight.role == "constraint" else discounted
        order = highlight.said.thought.position + highlight.said.statement.start / 1e6
        yield priority, _KEYS[highlight.shown_as], order, highlight.quote
