"""Commands that show branches and move between them."""

from collections.abc import Sequence

from thoughtline import limits
from thoughtline.errors import InputError, short_repr
from thoughtline.graph.model import DEFAULT_KIND, Branch, Link, Thought, iso_time
from thoughtline.scoring.assess import priority_of
from thoughtline.sessions.branches import all_branches, focus_branch, named_branch
from thoughtline.text.words import clip
from thoughtline.tools.commands import paging
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Finish, Reply, drop_empty, rounded
from thoughtline.tools.replies.paging import fill_page, size

_PREVIEW_CHARS = 160
_THOUGHTS_PER_PAGE = 60


def list_branches(request: Request) -> Finish:
    engine, session = request.engine, request.session
    (skip, _), with_pruned = paging.cursor(request), request.wants_all()

    def describe(branch: Branch) -> Reply:
        with engine.store.read() as tx:
            last = tx.graph.recent_thoughts(session.id, 1, branch=branch.name)
        return {
            "id": branch.name,
            "state": branch.state,
            "isActive": branch.name == session.active_branch,
            "thoughtCount": branch.thought_count,
            "lastThought": preview(last[0].text) if last else None,
            "priority": rounded(priority_of(engine, session, branch)),
        } | _particulars(branch)

    def finish() -> Reply:
        with engine.store.read() as tx:
            branches = all_branches(tx, session)
        visible = [branch for branch in branches if with_pruned or not branch.pruned]
        reply = paging.page("branches", visible, skip, describe) | {"totalBranches": len(visible)}
        if hidden := len(branches) - len(visible):
            reply["hidden"] = f"{hidden} pruned; data.all shows them"
        return reply | drop_empty(
            {"activeBranchId": session.active_branch, "goal": session.goal and preview(session.goal)}
        )

    return finish


def _particulars(branch: Branch) -> Reply:
    reason = branch.state_reason and preview(branch.state_reason, 300)
    return drop_empty({"parentBranchId": branch.parent, "stateReason": reason, "mergedInto": branch.merged_into})


def cross_reference(link: Link) -> Reply:
    return {"toBranch": link.to_branch, "type": link.kind, "reason": link.reason, "strength": link.strength}


def preview(text: str, limit: int = _PREVIEW_CHARS) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def focus(request: Request) -> Finish:
    name = request.branch_name()
    if name is None:
        raise InputError("command.branchId is missing or blank. Name the branch to focus on.")
    request.branch()
    request.session = focus_branch(request.tx, request.call.caller, request.open_session(), name)
    return lambda: {"status": "success", "message": f"New thoughts go to {short_repr(name)}.", "activeBranch": name}


def history(request: Request) -> Finish:
    session, name = request.session, request.branch().name
    skip, start = paging.cursor(request)

    def finish() -> Reply:
        with request.engine.store.read() as tx:
            branch = named_branch(tx, session, name)
            thoughts = tx.graph.thoughts(session.id, branch=name, skip=skip, count=_THOUGHTS_PER_PAGE)
            links = tx.graph.links(session.id)
        entries = fill_page(_entry(request, index, thought, links) for index, thought in enumerate(thoughts, skip + 1))
        following = str(skip + len(entries)) if skip + len(entries) < branch.thought_count else None
        if entries and (start or size(entries[0]) > limits.PAGE_BYTES):
            entries, end = [entries[0]], _cut(entries[0], start)
            following = f"{skip}:{end}" if end else str(skip + 1) if skip + 1 < branch.thought_count else None
        reply = {"branchId": name, "state": branch.state, "thoughtCount": branch.thought_count, "thoughts": entries}
        incoming = [
            {"fromBranch": link.from_branch, "type": link.kind, "thoughtId": link.thought}
            for link in links
            if link.to_branch == name
        ]
        prompt = branch.prompt and {"content": branch.prompt, "generated": True}
        if not (skip or start):
            reply |= _particulars(branch) | drop_empty({"prompt": prompt, "referencedBy": incoming[-5:]})
        return reply | (paging.more(following) if following else {})

    return finish


def _entry(request: Request, index: int, thought: Thought, links: Sequence[Link]) -> Reply:
    references = [cross_reference(link) for link in links if link.thought == thought.id]
    return {
        "index": index,
        "id": thought.id,
        "number": thought.number,
        "timestamp": iso_time(thought.created_at),
        "type": thought.kind or DEFAULT_KIND,
        "content": thought.text,
        "keyPoints": list(thought.key_points),
        "confidence": request.confidence(thought),
    } | drop_empty({"crossRefs": references, "revises": thought.revises, "superseded": thought.superseded or None})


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
