"""Changes a branch's state: suspended, completed, given up, pruned or merged. Its thoughts are always kept."""

from contextlib import suppress
from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.errors import InputError, StoreError, short_repr
from thoughtline.graph.events import BranchesMerged, BranchFocused, BranchStateSet
from thoughtline.graph.model import CONCLUDING_KINDS, Branch, BranchState, Caller, Session, Thought
from thoughtline.scoring.assess import Assessment, assess, priority_of
from thoughtline.scoring.formulas import WINDOW
from thoughtline.sessions.branches import all_branches, change, named_branch
from thoughtline.sessions.log import append
from thoughtline.sessions.reading import recent_thoughts

_ENOUGH_TO_JUDGE = 3
_WORTH_SAYING = 0.7


@dataclass(frozen=True, slots=True)
class GrownBranch:
    branch: Branch
    assessment: Assessment
    priority: float
    thought_count: int
    """Up to the new thought. Calls sent together are all recorded before the first is answered."""


def after_thought(ctx: Context, session: Session, thought: Thought) -> GrownBranch:
    """Score the branch that a thought was added to, and move it to the state that its score calls for."""
    assessment = assess(ctx, session, thought.branch)
    if ctx.evaluation(session).enabled:
        # The thought is committed; a state that cannot be stored now is worked out again with the next one.
        with suppress(StoreError):
            _follow_score(ctx, session, named_branch(ctx, session, thought.branch), assessment)
    with ctx.store.read():
        branch = named_branch(ctx, session, thought.branch)
        since = sum(other.position > thought.position for other in recent_thoughts(ctx, session, WINDOW, branch.name))
    return GrownBranch(branch, assessment, priority_of(ctx, session, branch, assessment), branch.thought_count - since)


def _follow_score(ctx: Context, session: Session, branch: Branch, assessment: Assessment) -> None:
    chosen_by_the_agent = branch.state != "active" and branch.state_cause != "score"
    if not chosen_by_the_agent and (state := _state_by_score(ctx, branch, assessment)) != branch.state:
        reason = f"Its score was {assessment.score.overall:.2f} after {branch.thought_count} thoughts."
        with ctx.store.write() as tx:
            if tx.graph.branch(session.id, branch.name) == branch:
                append(ctx, session.id, BranchStateSet(name=branch.name, state=state, reason=reason, cause="score"))


def _state_by_score(ctx: Context, branch: Branch, assessment: Assessment) -> BranchState:
    score, limits = assessment.score, ctx.defaults
    if len(assessment.window) < _ENOUGH_TO_JUDGE:
        return "active"
    newest = assessment.window[-1]
    # A branch that was brought back is not given up again on a thought that has something to say.
    # A conflict is something to settle, and no reason to give a branch up.
    if score.once_settled < limits.dead_end_threshold and (branch.state == "dead_end" or newest.worth <= _WORTH_SAYING):
        return "dead_end"
    on_target = (score.goal_alignment or 0) > limits.completion_goal_alignment
    concludes = newest.thought.label in CONCLUDING_KINDS
    return "completed" if concludes and on_target and score.overall > limits.completion_threshold else "active"


def prune(ctx: Context, caller: Caller, session: Session, threshold: float) -> list[str]:
    """Give up and hide the branches that score under the threshold, and move the focus off them."""
    scores = {
        branch.name: assess(ctx, session, branch.name).score.overall
        for branch in all_branches(ctx, session)
        if branch.thought_count
        and (branch.state == "active" or (branch.state, branch.state_cause) == ("dead_end", "score"))
    }
    weak = [name for name, score in scores.items() if score < threshold]
    if not weak:
        return []
    with ctx.store.write():
        for name in weak:
            reason = f"Pruned: it scored {scores[name]:.2f}, under {threshold:g}."
            append(ctx, session.id, BranchStateSet(name=name, state="dead_end", reason=reason, cause="prune"))
        best = max(scores, key=scores.__getitem__)
        refocus = [BranchFocused(name=best)] if session.active_branch in weak and best not in weak else []
        change(ctx, caller, session, *refocus)
    return weak


def focus(ctx: Context, caller: Caller, session: Session, branch: Branch) -> Session:
    """Make the branch the active one, bringing it back if it was set aside."""
    revived = [BranchStateSet(name=branch.name, state="active")] if branch.state in {"dead_end", "suspended"} else []
    return change(ctx, caller, session, *revived, BranchFocused(name=branch.name))


def merge(ctx: Context, caller: Caller, session: Session, source: Branch, target: Branch) -> Session:
    if source.name == target.name:
        raise InputError(f"branchId and into are both {short_repr(source.name)}. Name two different branches.")
    for branch in (source, target):
        if branch.merged_into:
            name, into = short_repr(branch.name), short_repr(branch.merged_into)
            raise InputError(f"{name} is already merged into {into}. Use that one.")
    merged = BranchesMerged(name=source.name, into=target.name)
    return change(ctx, caller, session, merged, BranchFocused(name=target.name))
