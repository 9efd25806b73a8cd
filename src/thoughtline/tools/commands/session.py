"""Commands on the session as a whole."""

from thoughtline.graph.events import GoalSet
from thoughtline.sessions.findings import resolve_findings_on_old_goals
from thoughtline.sessions.log import open_session
from thoughtline.sessions.lookup import as_alias
from thoughtline.text.words import clip
from thoughtline.tools.arguments import Arguments, Text
from thoughtline.tools.commands.base import Request
from thoughtline.tools.replies.base import Reply

_GOAL_CHARS = 2_000


class _MaybeGoal(Arguments):
    goal: Text | None = None


class _Goal(Arguments):
    goal: Text


def new_session(request: Request, args: _MaybeGoal) -> Reply:
    """Open a new session."""
    # Sent with a thought, the id was for that thought's session.
    alias = None if request.arguments.content else as_alias(request.arguments.session_id)
    request.switch_to(open_session(request.ctx, request.caller, "branch", alias), alias)
    if args.goal:
        request.apply(GoalSet(goal=args.goal))
    return {"status": "success", "message": "Opened a new session; earlier ones are kept."}


def set_goal(request: Request, args: _Goal) -> Reply:
    """Set the goal that branches are scored against."""
    request.apply(GoalSet(goal=args.goal))
    resolve_findings_on_old_goals(request.ctx, request.session.id)
    goal = request.session.goal or ""
    shown = goal if len(goal) <= _GOAL_CHARS else clip(goal, _GOAL_CHARS)
    return {"status": "success", "message": "Branches are now scored against this goal.", "goal": shown}
