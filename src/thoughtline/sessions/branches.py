"""Thoughts on named branches, as branch-thinking sends them, and moving between branches."""

from dataclasses import dataclass
from itertools import count

from thoughtline.errors import InputError, join_reprs, short_repr
from thoughtline.graph.events import BranchFocused, BranchOpened, BranchStateSet, Event, GoalSet, LinkAdded
from thoughtline.graph.model import MAIN, Branch, Caller, LinkKind, Session, Thought, looks_like_session_id
from thoughtline.sessions import findings
from thoughtline.sessions.record import add_thought, as_alias, latest_session, named_session, open_session
from thoughtline.store.store import Transaction


@dataclass(frozen=True, slots=True)
class CrossReference:
    to_branch: str
    kind: LinkKind
    reason: str
    strength: float


@dataclass(frozen=True, slots=True)
class BranchThought:
    text: str
    kind: str | None = None
    confidence: float | None = None
    key_points: tuple[str, ...] = ()
    branch: str | None = None
    parent: str | None = None
    references: tuple[CrossReference, ...] = ()


def session_to_write(tx: Transaction, caller: Caller, name: str | None) -> Session:
    found = tx.routes.find(caller.workspace, name) if name else latest_session(tx, caller, "branch")
    if found:
        return found
    # Once the caller has a session only newSession opens another, so an unknown name is a mistake.
    if name and (looks_like_session_id(name) or tx.routes.recent(caller, 1, "branch")):
        return named_session(tx, caller, name)
    return open_session(tx, caller, "branch", name)


def new_session(tx: Transaction, caller: Caller, name: str | None) -> tuple[Session, str | None]:
    """The new session, and its alias if the caller gave it one."""
    alias = as_alias(name)
    return open_session(tx, caller, "branch", alias), alias


def change(tx: Transaction, caller: Caller, session: Session, *events: Event) -> Session:
    """Apply events, and make the session the one that the caller's later commands go to."""
    tx.log.append(session.id, *events)
    tx.routes.touch(caller, "branch", session.id)
    return tx.graph.session(session.id)


def set_goal(tx: Transaction, caller: Caller, session: Session, goal: str) -> Session:
    return change(tx, caller, session, GoalSet(goal=goal))


def all_branches(tx: Transaction, session: Session) -> list[Branch]:
    """A session that is not stored yet has an empty main branch, like any new one."""
    return tx.graph.branches(session.id) or [Branch(MAIN)]


def session_to_read(tx: Transaction, caller: Caller, name: str | None) -> Session | None:
    if name:
        return named_session(tx, caller, name)
    return latest_session(tx, caller, "branch") or latest_session(tx, caller)


def record_thought(tx: Transaction, caller: Caller, session: Session, new: BranchThought) -> Thought:
    names = {branch.name for branch in tx.graph.branches(session.id)}
    name = new.branch or (unused_name(names, "branch") if new.parent else session.active_branch or MAIN)
    missing = []
    if name not in names:
        parent = new.parent if new.parent in names else None
        if new.parent and not parent:
            missing.append(("parentBranchId", new.parent))
        open_branch(tx, session, name, parent)
    thought = add_thought(
        tx,
        caller,
        session,
        tool="branch",
        text=new.text,
        number=session.thought_count + 1,
        branch=name,
        kind=new.kind,
        confidence=new.confidence,
        key_points=new.key_points,
    )
    if named_branch(tx, session, name).pruned:
        # A new thought must not be hidden.
        tx.log.append(session.id, BranchStateSet(name=name, state="active"))
    for each in new.references:
        link = LinkAdded(
            thought=thought.id, to_branch=each.to_branch, kind=each.kind, reason=each.reason, strength=each.strength
        )
        tx.log.append(session.id, link)
        if each.to_branch not in {*names, name}:
            missing.append(("crossRefs", each.to_branch))
    findings.raise_findings(tx, session.id, (findings.missing_reference(thought, *each) for each in missing))
    return thought


def open_branch(tx: Transaction, session: Session, name: str, parent: str | None) -> None:
    start = tx.graph.recent_thoughts(session.id, 1, branch=parent) if parent else []
    tx.log.append(session.id, BranchOpened(name=name, parent=parent, forks_from=start[0].id if start else None))


def unused_name(taken: set[str], stem: str) -> str:
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)


def named_branch(tx: Transaction, session: Session, name: str | None, field: str = "branchId") -> Branch:
    """The branch of that name, or the active one."""
    name = name or session.active_branch or MAIN
    if branch := tx.graph.branch(session.id, name) or (Branch(MAIN) if name == MAIN else None):
        return branch
    names = [branch.name for branch in all_branches(tx, session)]
    raise InputError(f"{field} {short_repr(name)} is not a branch of this session. Use one of {join_reprs(names)}.")


def focus_branch(tx: Transaction, caller: Caller, session: Session, name: str) -> Session:
    """Make the branch the active one, bringing it back if it was set aside."""
    if named_branch(tx, session, name).state in {"dead_end", "suspended"}:
        tx.log.append(session.id, BranchStateSet(name=name, state="active"))
    return change(tx, caller, session, BranchFocused(name=name))
