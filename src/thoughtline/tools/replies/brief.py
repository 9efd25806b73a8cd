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
_ORDER = ["constraints", "conclusions", "rejected", "open", "facts", "branches"]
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
    sections: dict[str, list[tuple[float, str]]] = {key: [] for key in _ORDER}

    def reply() -> Reply:
        return head | drop_empty({key: [line for _, line in sorted(lines)] for key, lines in sections.items()})

    room = limit - len(encode(head))
    told = [str(head["goal"])]
    for _, key, order, line in sorted(_lines(brief, limit), key=lambda each: -each[0]):
        cost = len(encode(line)) + 1 + (0 if sections[key] else len(key) + 5)
        if cost <= room and not any(line in other for other in told):
            sections[key].append((order, line))
            told.append(line)
            room -= cost
    return reply()


def _lines(brief: Brief, limit: int) -> Iterator[tuple[float, str, float, str]]:
    """Each with its claim to the room, its section and its place there. A forgotten constraint costs the most."""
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
        yield (
            1.5 if is_active else 0.9 / (1 + at / 4),
            "branches",
            -at,
            f"{branch.name}: {branch.state}" + ", current" * is_active,
        )
        if (
            branch.state in {"active", "suspended"}
            and summary.status != "concluded"
            and (said := brief.latest.get(branch.name))
        ):
            yield 0.4 / (1 + at / 4), "open", count + 1, f"On {branch.name}: {key_sentences(said, 120)}"
    taken = dict.fromkeys(_KEYS, 0)
    recency = {
        each: each.chance * (0.6 + 0.4 * each.said.thought.position / max(count, 1)) for each in brief.highlights
    }
    for each in sorted(recency, key=recency.__getitem__, reverse=True):
        taken[each.role] += 1
        # The best of each other kind is worth an unlikely constraint; the rest get what room is left.
        claim = each.chance if each.role == "constraint" else recency[each] * 0.55 / taken[each.role]
        yield claim, _KEYS[each.shown_as], each.said.thought.position + each.said.statement.start / 1e6, each.quote
