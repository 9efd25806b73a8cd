"""Summarises a session from the store. It reads a fixed few rows, however long the session is."""

from collections.abc import Iterator, Sequence

from thoughtline.context import Context
from thoughtline.graph.model import CONCLUDING_KINDS, Branch, Passage, Scope, Session, Thought
from thoughtline.recall.summary_text import Status, Summary, joined, prose
from thoughtline.sessions.lookup import latest_sessions
from thoughtline.sessions.progress import replay
from thoughtline.sessions.standing import Fate, Standing, last_standing, latest_versions
from thoughtline.store.store import Transaction
from thoughtline.text import cues
from thoughtline.text.confidence import without_confidence
from thoughtline.text.sentences import sentences
from thoughtline.text.words import clip, overlap, terms

_LATEST_READ = 20
_RULED_OUT = 4
_SAME_SUBJECT = 0.25


def latest_summaries(ctx: Context, scope: Scope, count: int, skip: int) -> tuple[list[Summary], bool]:
    """Summarise a page of the latest sessions, and tell whether more follow."""
    with ctx.store.read():
        latest = latest_sessions(ctx, scope, count + 1, skip)
        return [summarise(ctx, session) for session in latest[:count]], len(latest) > count


def summarise(ctx: Context, session: Session) -> Summary:
    with ctx.store.read() as tx:
        latest = tx.graph.recent_thoughts(session.id, _LATEST_READ)
        ending = _ending(ctx, session, latest)
        is_the_opening = ending is not None and ending.position == 1 and not session.goal
        outcome = Standing(ctx, session.id, [ending]).held_text(ending) if ending and not is_the_opening else ""
        stated = _problem(ctx, tx, session)
        given_up = dict.fromkeys(_ruled_out(ctx, tx, session, latest, ending))
        concluded = ending and _concludes(ending, tx.graph.branch(session.id, ending.branch))
    if session.stop_reason not in {None, "confident"}:
        status: Status = "stopped unsure"
    else:
        status = "concluded" if concluded else "unfinished"
    outcome = without_confidence(outcome).strip() if session.tool == "recursive" else outcome
    ruled_out = [line for line in given_up if line not in stated][:_RULED_OUT]
    return Summary(session, stated, status, outcome, ending.position if ending and outcome else None, ruled_out)


def _problem(ctx: Context, tx: Transaction, session: Session) -> str:
    """Return the goal, or the opening thought as it stands after any revisions."""
    opening = None if session.goal else next(iter(tx.graph.thoughts_at(session.id, [1])), None)
    if opening is None:
        return prose(session.goal or "")
    first, versions = opening, {opening.id}
    for revision in tx.graph.recent_revisions(session.id, 200) if opening.superseded else []:
        if revision.revises in versions:
            versions.add((opening := revision).id)
    current = prose(Standing(ctx, session.id, [opening]).held_text(opening))
    current = current or f'(no longer held) "{clip(prose(opening.text), 120)}"'
    said = [sentence.text for sentence in sentences(first.text[:1_000])] if first is not opening else []
    # "X is broken. The cause is Y." is often revised to just "The cause is not Y", which no longer says what is broken.
    if len(said) > 1 and overlap(terms(said[0]), terms(current)) < _SAME_SUBJECT:
        return f'"{clip(said[0], 120)}" (since revised) {current}'
    return current


def _ending(ctx: Context, session: Session, latest: Sequence[Thought]) -> Thought | None:
    if session.stop_reason:
        progress = replay(latest)
        best = progress.answers[-1] if session.stop_reason == "confident" and progress.answers else progress.best
        return next((thought for thought in reversed(latest) if best and thought.text == best.text), None)
    last = last_standing(ctx, session, concluding=False)
    if session.finished or last is None or last.revises:
        return last
    return last_standing(ctx, session, concluding=True) or last


def _concludes(thought: Thought, branch: Branch | None) -> bool:
    completed = branch is not None and branch.state == "completed" and not branch.merged_into
    return thought.concludes or completed or thought.label in CONCLUDING_KINDS


def _ruled_out(
    ctx: Context, tx: Transaction, session: Session, latest: Sequence[Thought], ending: Thought | None
) -> Iterator[str]:
    """Yield what the agent marked as a dead end, then what it gave up in words, then what it revised."""
    dead = [branch for branch in tx.graph.branches(session.id) if branch.state == "dead_end"][-_RULED_OUT:]
    told = {branch.name: dead_end(tx, session, branch) for branch in dead if branch.state_cause == "agent"}
    yield from told.values()
    spans = {(position, start): end for position, start, end, _ in tx.derived.rejections(session.id)}
    for thought in latest:
        for sentence in sentences(thought.text[:4_000]) if cues.RULED_OUT.search(thought.text, 0, 4_000) else []:
            text = sentence.text
            is_tentative = text.endswith("?") or cues.PLAN.match(text) or cues.HYPOTHESIS.search(text)
            if cues.RULED_OUT.search(text) and not is_tentative:
                spans.setdefault((thought.position, sentence.start), sentence.end)
    quoted = {thought.position: thought for thought in tx.graph.thoughts_at(session.id, {at for at, _ in spans})}
    standing = Standing(ctx, session.id, quoted.values())
    for (position, start), end in spans.items():
        thought = quoted[position]
        stands = not standing.has(Fate.NOT_HELD, thought, Passage(thought.id, start, end))
        is_outcome = ending is not None and ending.id == thought.id and len(thought.text) < 300
        if stands and thought.branch not in told and not is_outcome:
            yield _in_context(tx, session, thought, start, end)
    if session.tool != "recursive":
        for revision in reversed(latest_versions(tx.graph.recent_revisions(session.id, 2))):
            if (target := tx.graph.thought(session.id, revision.revises)) and not revision.superseded:
                yield f'"{clip(prose(target.text), 70)}" was revised to: {clip(prose(revision.text), 160)}'


def dead_end(tx: Transaction, session: Session, branch: Branch) -> str:
    """Say what the branch set out to show, and why it was given up."""
    first = tx.graph.thoughts(session.id, branch=branch.name, count=1)
    last = tx.graph.recent_thoughts(session.id, 1, branch=branch.name) if branch.thought_count > 1 else []
    why = branch.state_reason or " ".join(prose(thought.text) for thought in last)
    said = [
        sentence.text for thought in first for sentence in sentences(thought.text[:1_500]) if sentence.role != "code"
    ]
    what = clip(next(filter(cues.HYPOTHESIS.search, said), joined(said)), 120) or branch.name
    return f'"{what}" ({clip(why, 200)})' if why else f'"{what}"'


def _in_context(tx: Transaction, session: Session, thought: Thought, start: int, end: int) -> str:
    """Quote a sentence, with the one before if it says nothing alone, like "That rules it out"."""
    sentence = prose(thought.text[start:end])
    if len(sentence) > 30 and not cues.POINTS_BACK.match(sentence):
        return sentence
    before = thought.text[max(0, start - 600) : start]
    if not before.strip():
        earlier = tx.graph.recent_thoughts(session.id, 1, branch=thought.branch, before=thought.position)
        before = earlier[0].text[-600:] if earlier and not earlier[0].superseded and earlier[0].position > 1 else ""
    return " ".join([*(clip(last.text, 140) for last in sentences(before)[-1:]), sentence])
