"""Commands that change a branch's state."""

from typing import Annotated

from thoughtline.branches import lifecycle
from thoughtline.branches.compare import compare_branches, profile
from thoughtline.errors import short_repr
from thoughtline.graph.model import BranchState
from thoughtline.sessions.branches import named_branch
from thoughtline.tools.arguments import AnyCase, Arguments, Name, Share, Text
from thoughtline.tools.commands.comparison import meeting
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Finish, Reply, drop_empty

_NAMES_LISTED = 60


class _State(Arguments):
    state: Annotated[BranchState, AnyCase]
    reason: Text | None = None


class _Threshold(Arguments):
    threshold: Share | None = None


class _Target(Arguments):
    into: Name


def set_state(request: Request) -> Finish:
    branch, asked = request.branch(), request.parse(_State)
    lifecycle.set_state(request.tx, request.call.caller, request.open_session(), branch, asked.state, asked.reason)
    message = f"{short_repr(branch.name)} is now {asked.state}."
    return lambda: {"status": "success", "message": message, "branchId": branch.name, "branchState": asked.state}


def prune(request: Request) -> Finish:
    given = request.parse(_Threshold).threshold
    threshold = request.engine.defaults.prune_threshold if given is None else given

    def finish() -> Reply:
        pruned = lifecycle.prune(request.engine, request.call.caller, request.session, threshold)
        return {"prunedCount": len(pruned), "pruned": pruned[:_NAMES_LISTED]}

    return finish


def merge(request: Request) -> Finish:
    engine, source = request.engine, request.branch()
    target = named_branch(request.tx, request.session, request.parse(_Target).into, "into")
    session = lifecycle.merge(request.tx, request.call.caller, request.open_session(), source, target)

    def finish() -> Reply:
        sides = (profile(engine, session, branch) for branch in (source, target))
        clashes = [meeting(each) for each in compare_branches(engine, session, *sides).clashes[:3]]
        message = f"{short_repr(source.name)} is merged: new thoughts on {short_repr(target.name)} are checked against it too."
        if clashes:
            message += " The two still clash; which claim holds?"
        return {"status": "success", "message": message, "activeBranch": target.name} | drop_empty({"clashes": clashes})

    return finish
