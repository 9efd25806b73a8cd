"""Commands on the session as a whole."""

from thoughtline.sessions import branches as branching
from thoughtline.text.words import clip
from thoughtline.tools.arguments import Arguments, Text
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Finish

_GOAL_CHARS = 2_000


class _MaybeGoal(Arguments):
    goal: Text | None = None


class _Goal(Arguments):
    goal: Text


def new_session(request: Request) -> Finish:
    goal = request.parse(_MaybeGoal).goal
    # Sent with a thought, the id was for that thought's session.
    name = None if request.arguments.content else request.arguments.session_id
    session, alias = branching.new_session(request.tx, request.call.caller, name)
    request.switch_to(branching.set_goal(request.tx, request.call.caller, session, goal) if goal else session, alias)
    return lambda: {"status": "success", "message": "Opened a new session; earlier ones are kept."}


def set_goal(request: Request) -> Finish:
    goal = request.parse(_Goal).goal
    request.session = branching.set_goal(request.tx, request.call.caller, request.session, goal)
    shown = goal if len(goal) <= _GOAL_CHARS else clip(goal, _GOAL_CHARS)
    return lambda: {"status": "success", "message": "Branches are now scored against this goal.", "goal": shown}
