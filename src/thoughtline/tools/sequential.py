"""sequential_thinking: numbered steps."""

from thoughtline.graph.model import MAIN, Step, ToolKind
from thoughtline.sessions.steps import record_step
from thoughtline.tools.call import Call, Pending
from thoughtline.tools.definitions import StepArguments
from thoughtline.tools.replies.paging import fill_page

_BRANCH_NAME_BYTES = 2_000
_ASK_FOR_ID = "Parallel chains fit this step, so its session is a guess. Send your own sessionId with each step."


def begin(call: Call, arguments: StepArguments, tool: ToolKind = "sequential") -> Pending:
    # A strict client may fill in revisesThought on every step; isRevision false then says it means nothing.
    is_revision = bool(arguments.revises_thought) if arguments.is_revision is None else arguments.is_revision
    step = Step(
        tool=tool,
        text=arguments.thought,
        number=arguments.thought_number or None,
        total=arguments.total_thoughts or None,
        next_needed=arguments.next_thought_needed,
        needs_more=arguments.needs_more_thoughts,
        is_revision=is_revision,
        revises=(arguments.revises_thought or None) if is_revision else None,
        branch=arguments.branch_id or MAIN,
        forks_from=arguments.branch_from_thought or None,
        session=arguments.session_id,
    )
    recorded = record_step(call.engine, call.caller, step)
    session, thought = recorded.session, recorded.thought
    call.show(thought, session.total, step.revises or step.forks_from)
    answer = {
        "thoughtNumber": thought.number,
        "totalThoughts": session.total,
        "nextThoughtNeeded": not session.finished,
        "branches": fill_page(reversed(recorded.side_branches), _BRANCH_NAME_BYTES)[::-1],
        "thoughtHistoryLength": session.thought_count,
        "sessionId": arguments.session_id or session.id,
    }
    if thought.session_guessed and not arguments.session_id:
        answer["note"] = _ASK_FOR_ID
    return Pending(lambda: answer, session, thought, receipt=answer)
