"""Numbered steps, as sequential_thinking and rat send them."""

from contextlib import suppress
from dataclasses import dataclass

from thoughtline.engine import Engine
from thoughtline.errors import ErasedError
from thoughtline.graph.events import BranchOpened, StepRetried
from thoughtline.graph.model import MAIN, Branch, Caller, Session, Thought, ToolKind, looks_like_session_id, now
from thoughtline.sessions import findings
from thoughtline.sessions.record import add_thought, named_session, open_session
from thoughtline.sessions.routing import Contender, choose
from thoughtline.store.routes import Route
from thoughtline.store.store import Transaction
from thoughtline.text.words import same_wording

_ROUTES_CONSIDERED = 32
_RETRY_TURNS = 3
_PARALLEL_MILLISECONDS = 10 * 60_000


@dataclass(frozen=True, slots=True)
class Step:
    tool: ToolKind
    text: str
    number: int | None = None
    total: int | None = None
    next_needed: bool = True
    needs_more: bool = False
    is_revision: bool = False
    revises: int | None = None
    branch: str = MAIN
    forks_from: int | None = None
    session: str | None = None

    @property
    def opens(self) -> bool:
        return self.number == 1 and not self.is_revision and self.forks_from is None


@dataclass(frozen=True, slots=True)
class RecordedStep:
    session: Session
    thought: Thought
    side_branches: list[str]
    retried: bool


def record_step(engine: Engine, caller: Caller, step: Step) -> RecordedStep:
    with engine.store.write() as tx:
        session, guessed = (
            (_by_name(tx, caller, step, step.session), False) if step.session else _route(tx, caller, step)
        )
        number = step.number or session.last_number + 1
        repeated = _retried_thought(tx, session.id, session.last_number, step)
        if repeated:
            number = repeated.number
        total = max(step.total or session.total, number + step.needs_more)
        concludes = not (step.next_needed or step.needs_more)
        if repeated:
            tx.log.append(session.id, StepRetried(thought=repeated.id, total=total, concludes=concludes))
            tx.routes.touch(caller, step.tool, session.id)
            (thought,) = tx.graph.thoughts_at(session.id, [repeated.position])
            findings.check_retry(tx, session.id, thought)
        else:
            thought = _add(tx, caller, session, step, number, total=total, concludes=concludes, session_guessed=guessed)
        branches = tx.graph.latest_side_branches(session.id)
        return RecordedStep(tx.graph.session(session.id), thought, branches, retried=repeated is not None)


def _add(tx: Transaction, caller: Caller, session: Session, step: Step, number: int, **fields: object) -> Thought:
    target = tx.graph.thought_numbered(session.id, step.revises, step.branch) if step.revises else None
    branch = Branch(MAIN) if step.branch == MAIN else tx.graph.branch(session.id, step.branch)
    fork = None
    if step.forks_from:
        # Each rival branch has its own "thought 3"; a new branch most likely leaves the main line's.
        fork = tx.graph.thought_numbered(session.id, step.forks_from, branch.parent or MAIN if branch else MAIN)
    if branch is None:
        start = fork or next(iter(tx.graph.recent_thoughts(session.id, 1, branch=MAIN)), None)
        opened = BranchOpened(name=step.branch, parent=start.branch if start else MAIN, forks_from=start and start.id)
        tx.log.append(session.id, opened)
    thought = add_thought(
        tx,
        caller,
        session,
        tool=step.tool,
        text=step.text,
        number=number,
        branch=step.branch,
        is_revision=step.is_revision,
        revises=target and target.id,
        forks_from=fork and fork.id,
        **fields,
    )
    if target:
        findings.resolve_findings_about(tx, session.id, target.id)
    references = {"revisesThought": (step.revises, target), "branchFromThought": (step.forks_from, fork)}
    missing = [(field, asked) for field, (asked, found) in references.items() if asked and not found]
    findings.raise_findings(tx, session.id, (findings.missing_reference(thought, *each) for each in missing))
    return thought


def _retried_thought(tx: Transaction, session: str, last_number: int, step: Step) -> Thought | None:
    if step.number not in {None, last_number}:
        return None
    last = next(iter(tx.graph.recent_thoughts(session, 1)), None)
    return last if last and (last.text, last.branch) == (step.text, step.branch) else None


def _reopens(tx: Transaction, session: Session, step: Step) -> bool:
    """Whether a step 1 is a retry, or only says again what this unfinished session opened with."""
    if session.finished:
        return _retried_thought(tx, session.id, session.last_number, step) is not None
    openings = tx.graph.thoughts_at(session.id, [1, session.thought_count])
    return not openings or any(each.number == 1 and same_wording(each.text, step.text) for each in openings)


def _starts_a_branch(tx: Transaction, session: Session, step: Step) -> bool:
    """A branch may count from 1 again. An agent that names a branch on every step has no main line to leave."""
    return step.branch != MAIN and not session.finished and bool(tx.graph.recent_thoughts(session.id, 1, branch=MAIN))


def _by_name(tx: Transaction, caller: Caller, step: Step, name: str) -> Session:
    found = tx.routes.find(caller.workspace, name)
    if found and (found.id == name or not step.opens or _reopens(tx, found, step)):
        return found
    opens = step.opens or (
        step.number is None and all(route.finished for route in tx.routes.recent(caller, 1, step.tool))
    )
    if opens and not looks_like_session_id(name):
        return open_session(tx, caller, step.tool, alias=name)
    return named_session(tx, caller, name)


def _route(tx: Transaction, caller: Caller, step: Step) -> tuple[Session, bool]:
    """The session for a step that names none, and whether that was a guess between parallel chains."""
    if step.number is not None and not step.opens and (found := _by_number(tx, caller, step)):
        route, guessed = found
        return tx.routes.claim(caller.workspace, route.session), guessed
    # The latest session is claimed only if it is written to: a new problem must not wait for the last one's writers.
    with suppress(ErasedError):
        for route in tx.routes.recent(caller, 1, step.tool):
            if _goes_on(tx, tx.graph.session(route.session), step):
                return tx.routes.claim(caller.workspace, route.session), False
    return open_session(tx, caller, step.tool), False


def _goes_on(tx: Transaction, latest: Session, step: Step) -> bool:
    if step.opens:
        return _reopens(tx, latest, step) or _starts_a_branch(tx, latest, step)
    if step.number is None and latest.finished and not step.is_revision:
        return _retried_thought(tx, latest.id, latest.last_number, step) is not None
    return True


def _by_number(tx: Transaction, caller: Caller, step: Step) -> tuple[Route, bool] | None:
    recent = tx.routes.recent(caller, _ROUTES_CONSIDERED)
    own = [route for route in recent if route.tool == step.tool]
    expecting = [
        route for route in recent if route.tool in {"sequential", "rat"} and route.last_number + 1 == step.number
    ]
    expecting = [route for route in expecting if route.tool == step.tool] or expecting
    for route in own:
        if (
            route.last_number == step.number
            and _may_be_retried(route, own[0], expecting)
            and _retried_thought(tx, route.session, route.last_number, step)
        ):
            return route, False
    if own and _continues_out_of_order(own[0], step, expecting):
        expecting = [own[0], *expecting]
    return _choose(tx, step, expecting, recent) if expecting else None


def _may_be_retried(route: Route, latest: Route, expecting: list[Route]) -> bool:
    """A retry comes soon. The same words much later are another chain's step, if one is waiting for it."""
    if not any(other.turn > route.turn for other in expecting):
        return route is latest or _is_live(route)
    return not route.finished and latest.turn - route.turn <= _RETRY_TURNS


def _continues_out_of_order(latest: Route, step: Step, expecting: list[Route]) -> bool:
    """Branches and revisions often reuse a number, which an abandoned older session may happen to expect."""
    steps_back = bool(step.forks_from or step.is_revision or step.branch != MAIN)
    return steps_back and latest not in expecting and not latest.finished


def _is_live(route: Route) -> bool:
    return now() - route.updated_at < _PARALLEL_MILLISECONDS


def _choose(tx: Transaction, step: Step, expecting: list[Route], recent: list[Route]) -> tuple[Route, bool]:
    live = [route for route in expecting if _is_live(route)]
    if len(live) < 2:
        return expecting[0], False
    contenders = [
        Contender(
            texts=[thought.text[:4_000] for thought in tx.graph.recent_thoughts(route.session, 4)],
            total=route.total,
            finished=route.finished,
            turns_idle=recent[0].turn - route.turn,
            chains_ended_since=sum(other.finished and other.created_at > route.updated_at for other in recent),
        )
        for route in live
    ]
    best, clear = choose(step.text, step.total, contenders)
    return live[best], not clear
