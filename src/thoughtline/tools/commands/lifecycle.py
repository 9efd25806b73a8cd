"""Commands that change a branch's state."""

from typing import Annotated

from thoughtline.branches import lifecycle
from thoughtline.branches.compare import compare_branches, profile
from thoughtline.errors import short_repr
from thoughtline.graph.events import BranchStateSet
from thoughtline.graph.model import BranchState
from thoughtline.sessions.branches import named_branch
from thoughtline.tools.arguments import AnyCase, Arguments, Name, Share, Text
from thoughtline.tools.commands.base import OnBranch, Request
from thoughtline.tools.commands.comparison import compared_claims
from thoughtline.tools.replies.base import Reply

_NAMES_LISTED = 60


class _State(OnBranch):
    state: Annotated[BranchState, AnyCase]
    reason: Text | None = None


class _Threshold(Arguments):
    threshold: Share | None = None


class _Target(OnBranch):
    into: Name


def set_state(request: Request, args: _State) -> Reply:
    """Mark a branch as active, suspended, completed or a dead end."""
    name = request.branch.name
    request.apply(BranchStateSet(name=name, state=args.state, reason=args.reason))
    message = f"{short_repr(name)} is now {args.state}."
    return {"status": "success", "message": message, "branchId": name, "branchState": args.state}


def prune(request: Request, args: _Threshold) -> Reply:
    """Give up and hide the branches that score under a threshold."""
    threshold = request.ctx.defaults.prune_threshold if args.threshold is None else args.threshold
    pruned = lifecycle.prune(request.ctx, request.caller, request.session, threshold)
    return {"prunedCount": len(pruned), "pruned": pruned[:_NAMES_LISTED]}


def merge(request: Request, args: _Target) -> Reply:
    """Join a branch into another, and name the claims on which they still clash."""
    target = named_branch(request.ctx, request.session, args.into, "into")
    lifecycle.merge(request.ctx, request.caller, request.session, request.branch, target)
    source, into = short_repr(request.branch.name), short_repr(target.name)
    message = f"{source} is merged: new thoughts on {into} are checked against it too."
    return {"status": "success", "message": message, "activeBranch": target.name}


def remaining_clashes(request: Request, args: _Target) -> Reply:
    ctx, session = request.ctx, request.session
    sides = (profile(ctx, session, branch) for branch in (request.branch, named_branch(ctx, session, args.into)))
    clashes = [compared_claims(clash) for clash in compare_branches(ctx, session, *sides).clashes[:3]]
    message = f"{request.written['message']} The two still clash; which claim holds?"
    return {"message": message, "clashes": clashes} if clashes else {}
