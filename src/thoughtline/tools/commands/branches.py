"""Commands that show branches and move between them."""

from collections.abc import Sequence

from thoughtline import limits
from thoughtline.engine import branching, scoring
from thoughtline.errors import InputError, shown
from thoughtline.graph.model import DEFAULT_CONFIDENCE, DEFAULT_KIND, Branch, Link, Thought, iso_time
from thoughtline.language.words import clip
from thoughtline.tools.commands import paging
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies import Finish, Reply, fill_page, present, rounded, size

_PREVIEW_CHARS = 160
_THOUGHTS_PER_PAGE = 60


def list_branches(request: Request) -> Finish:
    engine, session = request.engine, request.session
    skip, _ = paging.cursor(request)

    def describe(branch: Branch) -> Reply:
        with engine.store.read() as tx:
            last = tx.graph.recent_thoughts(session.id, 1, branch=branch.name)
        return {
            "id": branch.name,
            "state": branch.state,
            "isActive": branch.name == session.active_branch,
            "thoughtCount": branch.thought_count,
            "lastThought": preview(last[0].text) if last else None,
            "priority": rounded(scoring.priority(engine, session, branch)),
        } | present({"parentBranchId": branch.parent})

    def finish() -> Reply:
        with engine.store.read() as tx:
            branches = branching.branches(tx, session)
        reply = paging.page("branches", branches, skip, describe) | {"totalBranches": len(branches)}
        return reply | present(
            {"activeBranchId": session.active_branch, "goal": session.goal and preview(session.goal)}
        )

    return finish


def preview(text: str, limit: int = _PREVIEW_CHARS) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def focus(request: Request) -> Finish:
    name = request.branch_name()
    if name is None:
        raise InputError("command.branchId is missing or blank. Name the branch to focus on.")
    request.branch()
    if not request.has_session:
        raise InputError("No session is open. Add a thought first, or send a sessionId.")
    request.session = branching.focus(request.tx, request.call.caller, request.session, name)
    return lambda: {"status": "success", "message": f"New thoughts go to {shown(name)}.", "activeBranch": name}


def history(request: Request) -> Finish:
    session, name = request.session, request.branch().name
    skip, start = paging.cursor(request)

    def finish() -> Reply:
        with request.engine.store.read() as tx:
            branch = branching.named_branch(tx, session, name)
            thoughts = tx.graph.thoughts(session.id, branch=name, skip=skip, count=_THOUGHTS_PER_PAGE)
            links = tx.graph.links(session.id)
        entries = fill_page(_entry(index, thought, links) for index, thought in enumerate(thoughts, skip + 1))
        following = str(skip + len(entries)) if skip + len(entries) < branch.thought_count else None
        if entries and (start or size(entries[0]) > limits.PAGE_BYTES):
            entries, end = [entries[0]], _cut(entries[0], start)
            following = f"{skip}:{end}" if end else str(skip + 1) if skip + 1 < branch.thought_count else None
        reply = {"branchId": name, "state": branch.state, "thoughtCount": branch.thought_count, "thoughts": entries}
        return reply | (paging.more(following) if following else {})

    return finish


def _entry(index: int, thought: Thought, links: Sequence[Link]) -> Reply:
    references = [
        {"toBranch": link.to_branch, "type": link.kind, "reason": link.reason, "strength": link.strength}
        for link in links
        if link.thought == thought.id
    ]
    return {
        "index": index,
        "id": thought.id,
        "number": thought.number,
        "timestamp": iso_time(thought.created_at),
        "type": thought.kind or DEFAULT_KIND,
        "content": thought.text,
        "keyPoints": list(thought.key_points),
        "confidence": DEFAULT_CONFIDENCE if thought.confidence is None else thought.confidence,
    } | present({"crossRefs": references, "revises": thought.revises, "superseded": thought.superseded or None})


def _cut(entry: Reply, start: int) -> int | None:
    """Shorten a thought that overflows a page to the part from `start`. Returns where the next part begins."""
    text = entry["content"]
    entry["partial"] = True
    if size(entry | {"content": ""}) > limits.PAGE_BYTES // 2:
        entry["keyPoints"] = [clip(point, 60) for point in entry["keyPoints"][:10]]
        if "crossRefs" in entry:
            entry["crossRefs"] = [each | {"reason": clip(each["reason"], 60)} for each in entry["crossRefs"][:5]]
    length = limits.PAGE_BYTES
    while size(entry | {"content": text[start : start + length]}) > limits.PAGE_BYTES and length > 200:
        length = length * 4 // 5
    entry["content"] = text[start : start + length]
    return start + length if start + length < len(text) else None
