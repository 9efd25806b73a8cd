"""Finds claims, and branches, that end up resting on themselves."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from thoughtline.checks.base import Check, CheckContext, Stage
from thoughtline.checks.circular.argument import argument
from thoughtline.graph.kinds import Kind, name_thoughts
from thoughtline.graph.model import Finding, Link, Thought, new_finding, whole
from thoughtline.text import cues

_WARN_FROM = 0.6
_LONG_CYCLE = 5
_FIRM_MATCH = 0.75
_LINK_SCORE = 0.9


def _message(finding: Finding, thoughts: Sequence[Thought]) -> str:
    if finding.method == "links":
        return f"These branches build upon each other in a ring ({name_thoughts(thoughts)}); which stands alone?"
    return f"A claim seems to rest on itself ({name_thoughts(thoughts)}); what independent evidence is there?"


def _by_links(check: CheckContext) -> Iterator[Finding]:
    """Yield a finding for each builds_upon link of this thought that closes a ring of branches."""
    session = check.session.id
    with check.read() as tx:
        own = [link for link in tx.graph.links(session, thought=check.thought.id) if link.kind == "builds_upon"]
        links = [link for link in tx.graph.links(session) if link.kind == "builds_upon"] if own else []
    earlier = links[: links.index(own[0])] if own else []
    drawn = {(link.from_branch, link.to_branch) for link in earlier}
    for link in own:
        if (link.from_branch, link.to_branch) not in drawn and (way := _way(earlier, link.to_branch, link.from_branch)):
            with check.read() as tx:
                ring = tx.graph.thoughts_by_id(session, (step.thought for step in (*way, link))).values()
            passages = tuple(map(whole, sorted(ring, key=lambda thought: thought.position)))
            yield new_finding("circular", passages, method="links", score=_LINK_SCORE)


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


def _by_judge(check: CheckContext) -> Iterator[Finding]:
    parsed, position = check.vectors.parsed, check.thought.position
    cycle = parsed.graph.strongest_cycle(position)
    found = argument(parsed.table, position, cycle, check.judge.max_chars)
    if found is None or check.corrects:
        return
    standing = check.standing([row.passage for row in found.rows])
    # An argument made twice has all the words of a circle, so earlier thoughts count only if a cycle leads to them.
    reaches_back = cycle is not None and cycle.edges[0].position < position
    found = found.among(
        {
            passage
            for passage, thought in standing.items()
            if check.on_its_line(thought) and (reaches_back or thought.position == position)
        }
    )
    if found is None:
        return
    fits = sum(map(len, found.sentences)) <= check.judge.max_chars
    if cycle and cycle.strength >= _FIRM_MATCH and (len(cycle.edges) >= _LONG_CYCLE or not fits):
        # More than the judge can follow, so the matches have to speak for themselves.
        describes_feedback = any(map(cues.FEEDBACK.search, found.sentences))
        score, method = 0.0 if describes_feedback else min(1.0, cycle.strength), "graph"
    else:
        score, method = check.judge.circular(found.sentences) if fits else 0.0, "judge"
    passages = tuple(row.passage for row in found.reasoned)
    told = check.findings_about(passages[0].thought, ["circular"])
    if score >= _WARN_FROM and not any(passages[0] in known.passages and known.status != "resolved" for known in told):
        yield new_finding("circular", passages, method=method, score=score)


CIRCULAR = Kind(
    "circular",
    _message,
    urgency=40,
    outlasts_step=True,
    advice=("Circular support: {}.", "Find independent evidence for {}."),
    # A circle comes back to its first point, which is not to be reported as a repeat as well.
    supersedes=frozenset({"repeat", "loop"}),
)
CHECK = Check([CIRCULAR], {Stage.WORDS: _by_links, Stage.JUDGE: _by_judge}, judge_calls=1)
