"""Summarises a session. It reads a bounded number of thoughts, however long the session is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from thoughtline.context import Context
from thoughtline.graph.model import ERASED, GOAL, MAIN, RESTATEMENT, Branch, Session, Thought
from thoughtline.sessions.standing import Standing, latest_versions
from thoughtline.store.store import Transaction
from thoughtline.summary.excerpts import CUT, quote
from thoughtline.summary.headline import Headline, headline
from thoughtline.summary.points import Point
from thoughtline.summary.reading import points_of, read_points
from thoughtline.summary.titles import subject
from thoughtline.summary.weights import PINNED, from_earlier_answers
from thoughtline.text.words import clip

_PROBLEM_CHARS = 200
_REASON_CHARS = 300
_CLOSING_STEPS = 3
_COMPLETED_WEIGHT, _DEAD_END_WEIGHT = 3.0, 3.0


@dataclass(frozen=True, slots=True)
class Depth:
    """How much of a session is read. Pinned thoughts, and a few that conclude or give something up, always are."""

    first: int
    last: int
    chars: int
    dead_ends: int
    by_meaning: bool


QUICK = Depth(first=1, last=8, chars=12_000, dead_ends=4, by_meaning=False)
THOROUGH = Depth(first=100, last=300, chars=400_000, dead_ends=50, by_meaning=True)


@dataclass(frozen=True, slots=True)
class Summary:
    head: Headline
    problem: str
    """The goal, or the passage of the opening that states it."""
    points: Sequence[Point]
    branches: Sequence[Branch]
    unread: int
    """How many thoughts were passed over."""
    withdrawn: int
    """How many passages were withdrawn or retracted."""

    @property
    def has_lesson(self) -> bool:
        """Whether it has a conclusion, a finding or a dead end to tell."""
        return any(point.is_lesson for point in self.points)

    @property
    def is_plans_alone(self) -> bool:
        return not self.has_lesson and any(point.section == "plans" for point in self.points)


def summarise(ctx: Context, session: Session, depth: Depth = THOROUGH) -> Summary:
    with ctx.store.read() as tx:
        head, branches = headline(ctx, session), tx.graph.branches(session.id)
        dead = [branch for branch in branches if branch.state == "dead_end" and branch.state_cause == "agent"]
        read = _read(tx, head, dead[-depth.dead_ends :], depth)
        standing = Standing(ctx, session.id, read)
        withdrawn = sum(len(standing.withdrawals(thought)) for thought in read if not thought.superseded)
    # A refinement may return an answer that a later one replaced.
    ending = head.ending and replace(head.ending, superseded=False)
    current = [
        ending if ending and thought.id == ending.id else thought
        for thought in latest_versions(read)
        if thought.kind != RESTATEMENT
        and thought.text != ERASED
        and (thought.tool == "recursive" or not thought.superseded)
    ]
    is_concluded, answer = head.status == "concluded", ending if session.stop_reason == "confident" else None
    points = read_points(
        ctx, session, current, standing, answer=answer, is_concluded=is_concluded, by_meaning=depth.by_meaning
    )
    points = from_earlier_answers(points, ending)
    problem = _take_problem(head, points)
    if is_concluded and ending:
        _conclude(points, ending)
    points += _by_branch_states(points, branches, ending)
    return Summary(head, problem, points, branches, session.thought_count - len(read), withdrawn)


def _read(tx: Transaction, head: Headline, dead: Sequence[Branch], depth: Depth) -> list[Thought]:
    session, everything = head.session.id, range(1, head.session.thought_count + 1)
    wanted = [*everything[-1:], *everything[: depth.first], *reversed(everything[-depth.last :])]
    always = [thought for thought in (head.opening, head.ending) if thought]
    if len(everything) > depth.first + depth.last:
        wanted += [at for position in tx.derived.landmarks(session) for at in (position, position - 1)]
    for branch in dead:
        always += tx.graph.thoughts(session, branch=branch.name, count=1)
        always += tx.graph.recent_thoughts(session, 1, branch=branch.name) if not branch.state_reason else []
    found = {thought.position: thought for thought in [*always, *tx.graph.ever_pinned(session)]}
    unread = {thought.position: thought for thought in tx.graph.thoughts_at(session, set(wanted) - found.keys())}
    room = depth.chars
    for position in wanted:
        if position in unread and len(unread[position].text) <= room:
            found[position] = unread.pop(position)
            room -= len(found[position].text)
    return [found[position] for position in sorted(found)]


def _take_problem(head: Headline, points: list[Point]) -> str:
    """Quote the passage that states the problem, and take it out of the points."""
    position = head.opening.position if head.opening else GOAL
    own = [point for point in points if point.thought.position == position and point.section != "maybeOutdated"]
    if not own:
        return head.former_subject
    text = own[0].thought.text
    if position == GOAL and len(text) <= _PROBLEM_CHARS:
        stated, problem = own, text
    else:
        first = subject([point.piece for point in own])
        start = next(at for at, point in enumerate(own) if point.piece is first)
        stated = own[start : start + 1]
        for point in own[start + 1 :]:
            if (
                not point.shares_block(stated[0])
                or point.section != "facts"
                or point.piece.end - first.start > _PROBLEM_CHARS
            ):
                break
            stated.append(point)
        problem = quote(own[0], [point.piece for point in stated])
    for point in stated:
        is_shown = point.piece.end - stated[0].piece.start <= 2 * _PROBLEM_CHARS
        if is_shown and point.section in {"facts", "plans"} and not point.is_pinned:
            point.weight, point.is_finding = 0, False
    problem = problem if len(problem) <= 2 * _PROBLEM_CHARS + 4 else problem[:_PROBLEM_CHARS].rstrip() + CUT
    return f"{head.former_subject} {problem}".strip()


def _conclude(points: Sequence[Point], ending: Thought) -> None:
    """Sort what depends on the session's having ended."""
    is_marked = any(point.section == "conclusions" for point in points)
    has_lesson = any(point.is_lesson for point in points)
    for point in points:
        if point.is_finding and point.thought is ending and ending.concludes and not is_marked:
            point.section = "conclusions"
        elif (
            point.section == "plans"
            and has_lesson
            and point.is_change
            and ending.position - point.thought.position <= _CLOSING_STEPS
        ):
            point.section = "facts"


def _by_branch_states(points: Sequence[Point], branches: Sequence[Branch], ending: Thought | None) -> Iterator[Point]:
    """Name the branch of each point off the main line, sort the dead ends, and yield the reasons for completing one."""
    by_branch: dict[str, list[Point]] = {branch.name: [] for branch in branches}
    for point in points:
        if point.thought.position != GOAL:
            by_branch[point.thought.branch].append(point)
    for at, branch in enumerate(branches):
        own = by_branch[branch.name]
        if branch.state == "dead_end":
            _give_up(branch, own, _DEAD_END_WEIGHT / (1 + 0.1 * (len(branches) - at)))
        elif branch.name not in {MAIN, ending and ending.branch}:
            for point in own:
                point.frame = f"[{clip(branch.name, 40)}] ", ""
        if branch.state == "completed" and branch.state_cause == "agent" and branch.state_reason:
            for point in points_of(Thought("", -1 - at, 0, branch.state_reason, branch.name), is_answer=True):
                point.weight, point.frame = _COMPLETED_WEIGHT, (f"[{clip(branch.name, 40)}] ", "")
                yield point


def _give_up(branch: Branch, points: Sequence[Point], weight: float) -> None:
    """Make one line of what a branch set out to show and why it was given up, and set the rest apart."""
    for point in points:
        if point.section not in {"constraints", "rejected"}:
            point.section, point.frame = "maybeOutdated", (f"[{clip(branch.name, 40)}, a dead end] ", "")
            point.is_finding, point.weight = False, point.weight if point.is_pinned else min(point.weight, 0.01)
    if branch.state_cause != "agent" or not points:
        return
    opening = [point for point in points if point.thought is points[0].thought and point.is_prose] or points[:1]
    idea = next((point for point in opening if point.is_proposal), opening[0])
    last = [point for point in points if point.thought is points[-1].thought and point.thought is not idea.thought]
    why = branch.state_reason or (quote(last[0], [point.piece for point in last]) if last else "")
    for point in last if not branch.state_reason and len(why) <= _REASON_CHARS else []:
        point.weight = point.weight if point.is_pinned else 0
    idea.section, idea.frame = "rejected", ('"', f'" ({clip(why, _REASON_CHARS)})' if why else '"')
    idea.weight = PINNED if idea.is_pinned else weight
