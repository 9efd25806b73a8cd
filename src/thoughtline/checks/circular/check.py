"""Claims, and branches, that end up resting on themselves."""

from collections import defaultdict, deque
from typing import TYPE_CHECKING

from thoughtline.checks.base import CheckContext
from thoughtline.graph.model import Link, Passage, new_finding
from thoughtline.sessions.findings import whole
from thoughtline.text import cues

if TYPE_CHECKING:
    from thoughtline.models.onnx.judge import Judge
    from thoughtline.similarity.reading import ParsedSession

WARN_FROM = 0.6

_LONG_CYCLE = 5
_FIRM_MATCH = 0.75
_LINK_SCORE = 0.9


def by_links(subject: CheckContext) -> None:
    """Whether a builds_upon link of this thought closes a ring of branches."""
    with subject.store.read() as tx:
        own = tx.graph.links(subject.session.id, thought=subject.thought.id)
        if not any(link.kind == "builds_upon" for link in own):
            return
        links = [link for link in tx.graph.links(subject.session.id) if link.kind == "builds_upon"]
        own = [link for link in links if link.thought == subject.thought.id]
        earlier = links[: links.index(own[0])]
        drawn = {(link.from_branch, link.to_branch) for link in earlier}
        for link in own:
            if (link.from_branch, link.to_branch) not in drawn and (
                way := _way(earlier, link.to_branch, link.from_branch)
            ):
                found = tx.graph.thoughts_by_id(subject.session.id, (each.thought for each in (*way, link))).values()
                passages = tuple(map(whole, sorted(found, key=lambda thought: thought.position)))
                subject.findings.append(new_finding("circular", passages, method="links", score=_LINK_SCORE))


def _way(links: list[Link], start: str, goal: str) -> list[Link]:
    leaving = defaultdict(list)
    for link in links:
        leaving[link.from_branch].append(link)
    ways: dict[str, list[Link]] = {start: []}
    frontier = deque([start])
    while frontier and goal not in ways:
        branch = frontier.popleft()
        for link in leaving[branch]:
            if link.to_branch not in ways:
                ways[link.to_branch] = [*ways[branch], link]
                frontier.append(link.to_branch)
    return ways.get(goal, [])


def by_judge(subject: CheckContext, reading: "ParsedSession", judge: "Judge") -> None:
    from thoughtline.checks.circular.argument import argument

    cycle = reading.graph.strongest_cycle(subject.thought.position)
    found = argument(reading.table, subject.thought.position, cycle)
    if found is None or subject.corrects:
        return
    standing = subject.standing(entry.passage for entry in found.rows)
    # An argument made twice has all the words of a circle, so earlier thoughts count only if a cycle leads to them.
    reaches_back = cycle is not None and cycle.edges[0].position < subject.thought.position
    found = found.among(
        {
            passage
            for passage, thought in standing.items()
            if subject.on_its_line(thought) and (reaches_back or thought.id == subject.thought.id)
        }
    )
    if found is None:
        return
    passages: tuple[Passage, ...] = tuple(entry.passage for entry in found.reasoned)
    if cycle and cycle.strength >= _FIRM_MATCH and (len(cycle.edges) >= _LONG_CYCLE or not found.fits_the_judge):
        # More than the judge can follow, so the joints have to speak for themselves.
        describes_feedback = any(cues.FEEDBACK.search(entry.statement.text) for entry in found.rows)
        score, method = 0.0 if describes_feedback else min(1.0, max(cycle.strength, WARN_FROM)), "graph"
    else:
        score, method = judge.compare(*found.question).circular if found.fits_the_judge else 0.0, "judge"
    told = [each for each in subject.findings_about(passages[0].thought) if each.kind == "circular"]
    if score >= WARN_FROM and not any(passages[0] in each.passages and each.status != "resolved" for each in told):
        # A circle comes back to its first point, which is not to be reported as a repeat as well.
        subject.findings[:] = [each for each in subject.findings if each.kind not in {"repeat", "loop"}]
        subject.findings.append(new_finding("circular", passages, method=method, score=score))
