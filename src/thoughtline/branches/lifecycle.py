"""A branch's life: set aside, finished, given up, pruned or merged. Its thoughts are kept through all of them."""

from thoughtline.engine import Engine
from thoughtline.errors import InputError, short_repr
from thoughtline.graph.events import BranchesMerged, BranchFocused, BranchStateSet
from thoughtline.graph.model import CONCLUDING_KINDS, Branch, BranchState, Caller, Session
from thoughtline.scoring.assess import Assessment, assess
from thoughtline.scoring.formulas import ScoredThought
from thoughtline.sessions.branches import change, named_branch
from thoughtline.store.store import Transaction

_ENOUGH_TO_JUDGE = 3


def set_state(
    tx: Transaction, caller: Caller, session: Session, branch: Branch, state: BranchState, reason: str | None
) -> Session:
    return change(tx, caller, session, BranchStateSet(name=branch.name, state=state, reason=reason))


def follow_score(engine: Engine, session: Session, name: str, assessment: Assessment) -> None:
    """Move a branch that has just grown to the state its score calls for. A state the agent chose stays."""
    with engine.store.read() as tx:
        branch = named_branch(tx, session, name)
    if branch.state != "active" and branch.state_cause != "score":
        return
    state = _state_by_score(engine, branch, assessment)
    if state != branch.state:
        reason = f"Its score was {assessment.score.overall:.2f} after {branch.thought_count} thoughts."
        with engine.store.write() as tx:
            if tx.graph.branch(session.id, branch.name) == branch:
                tx.log.append(session.id, BranchStateSet(name=branch.name, state=state, reason=reason, cause="score"))


def _state_by_score(engine: Engine, branch: Branch, assessment: Assessment) -> BranchState:
    score, limits = assessment.score, engine.defaults
    if len(assessment.window) < _ENOUGH_TO_JUDGE:
        return "active"
    newest = assessment.window[-1]
    # A branch that was brought back is not given up again on a thought that has something to say.
    # A conflict is something to settle, and no reason to give a branch up.
    if score.once_settled < limits.dead_end_threshold and (branch.state == "dead_end" or not _says_something(newest)):
        return "dead_end"
    on_target = (score.goal_alignment or 0) > limits.completion_goal_alignment
    concludes = (newest.thought.kind or "").lower() in CONCLUDING_KINDS
    return "completed" if concludes and on_target and score.overall > limits.completion_threshold else "active"


def _says_something(scored: ScoredThought) -> bool:
    return scored.worth > 0.7


def prune(engine: Engine, caller: Caller, session: Session, threshold: float) -> list[str]:
    """Give up and hide the branches that score under the threshold, and move the focus off them."""
    with engine.store.read() as tx:
        open_ = [
            branch
            for branch in tx.graph.branches(session.id)
            if branch.thought_count
            and (branch.state == "active" or (branch.state, branch.state_cause) == ("dead_end", "score"))
        ]
    scores = {branch.name: assess(engine, session, branch.name).score.overall for branch in open_}
    weak = [name for name, score in scores.items() if score < threshold]
    if not weak:
        return []
    with engine.store.write() as tx:
        for name in weak:
            reason = f"Pruned: it scored {scores[name]:.2f}, under {threshold:g}."
            tx.log.append(session.id, BranchStateSet(name=name, state="dead_end", reason=reason, cause="prune"))
        best = max(scores, key=scores.__getitem__)
        refocus = [BranchFocused(name=best)] if session.active_branch in weak and best not in weak else []
        change(tx, caller, session, *refocus)
    return weak


def merge(tx: Transaction, caller: Caller, session: Session, source: Branch, target: Branch) -> Session:
    if source.name == target.name:
        raise InputError(f"branchId and into are both {short_repr(source.name)}. Name two different branches.")
    for branch in (source, target):
        if branch.merged_into:
            raise InputError(
                f"{short_repr(branch.name)} is already merged into {short_repr(branch.merged_into)}. Use that one."
            )
    merged = BranchesMerged(name=source.name, into=target.name)
    return change(tx, caller, session, merged, BranchFocused(name=target.name))
