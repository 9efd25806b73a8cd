"""branch-thinking: thoughts on named branches, and commands on any session."""

import contextlib

from thoughtline.branches import lifecycle
from thoughtline.errors import InputError, StoreError
from thoughtline.graph.model import Scope, Session, Thought
from thoughtline.scoring.assess import assess, priority_of
from thoughtline.scoring.formulas import WINDOW
from thoughtline.sessions.branches import (
    BranchThought,
    CrossReference,
    named_branch,
    record_thought,
    session_to_read,
    session_to_write,
)
from thoughtline.sessions.record import title
from thoughtline.tools.commands.evaluation import evaluation
from thoughtline.tools.commands.registry import COMMANDS, CommandEntry, find_command
from thoughtline.tools.commands.request import Request
from thoughtline.tools.definitions import BranchArguments
from thoughtline.tools.replies.base import Call, Finish, Reply, drop_empty, rounded, with_feedback

_RESUMABLE = 5


def begin(call: Call, arguments: BranchArguments) -> Finish:
    if arguments.content is None and arguments.command is None:
        raise InputError(
            'content and command are both missing or blank. Send a thought, or a command like {"type":"list"}.',
            availableCommands=list(COMMANDS),
        )
    entry = find_command(arguments.command.type) if arguments.command else None
    store, name = call.engine.store, arguments.session_id
    thought = answer = None
    # One transaction, so that a mistake in the command leaves no thought behind.
    with store.write() if arguments.content or (entry and entry.access != "reads") else store.read() as tx:
        if arguments.content or (entry and entry.access == "writes"):
            session: Session | None = session_to_write(tx, call.caller, name)
        else:
            session = None if entry and entry.access == "opens" else session_to_read(tx, call.caller, name)
        if session and arguments.content:
            thought = record_thought(tx, call.caller, session, _thought(arguments, arguments.content))
            session = tx.graph.session(session.id)
        request = Request(call, tx, session, arguments)
        if entry:
            answer = entry.run(request)
    if thought:
        call.show(thought, 0, None)
    return lambda: _finish(request, session, thought, entry, answer)


def _thought(arguments: BranchArguments, content: str) -> BranchThought:
    return BranchThought(
        text=content,
        kind=arguments.type,
        confidence=arguments.confidence,
        key_points=tuple(arguments.key_points),
        branch=arguments.branch_id,
        parent=arguments.parent_branch_id,
        references=tuple(CrossReference(r.to_branch, r.type, r.reason, r.strength) for r in arguments.cross_refs),
    )


def _finish(
    request: Request,
    written: Session | None,
    thought: Thought | None,
    entry: CommandEntry | None,
    answer: Finish | None,
) -> Reply:
    session = request.session
    if not request.has_session:
        return (answer() if answer else {}) | _no_session(request)
    heard = request.call.feedback(
        session, thought, needs=entry.needs if entry else (), may_recall=bool(thought or (entry and entry.recalls))
    )
    reply = _added(request, written, thought) if written and thought else {}
    reply |= answer() if answer else {}
    return with_feedback(reply | {"sessionId": request.session_name}, heard)


def _added(request: Request, session: Session, thought: Thought) -> Reply:
    engine = request.engine
    assessment = assess(engine, session, thought.branch)
    automatic = engine.evaluation(session).enabled
    if automatic:
        # The thought is committed; a state that cannot be stored now is worked out again with the next one.
        with contextlib.suppress(StoreError):
            lifecycle.follow_score(engine, session, thought.branch, assessment)
    with engine.store.read() as tx:
        branch = named_branch(tx, session, thought.branch)
        # Calls sent together are all recorded before the first is answered.
        since = sum(
            each.position > thought.position
            for each in tx.graph.recent_thoughts(session.id, WINDOW, branch=branch.name)
        )
    reply = {
        "thoughtId": thought.id,
        "branchId": branch.name,
        "branchState": branch.state,
        "branchPriority": rounded(priority_of(engine, session, branch, assessment)),
        "numThoughts": branch.thought_count - since,
        "activeBranch": thought.branch,
    }
    if branch.state == "dead_end" and request.arguments.branch_id is None:
        reply["note"] = "This went to the active branch, a dead end, which recall leaves out. Name another branchId."
    return reply | ({"evaluation": evaluation(assessment)} if automatic else {})


def _no_session(request: Request) -> Reply:
    caller = request.call.caller
    with request.engine.store.read() as tx:
        latest = tx.listing.latest(Scope(caller.workspace, caller.project), _RESUMABLE)
        resumable = [{"sessionId": session.id, "title": title(tx, session)} for session in latest]
    note = "No session is open. Add a thought" + (", or send a resumable sessionId." if resumable else ".")
    return {"sessionId": None, "note": note} | drop_empty({"resumable": resumable})
