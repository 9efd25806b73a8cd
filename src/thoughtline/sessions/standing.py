"""Answers whether a claim still stands."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from enum import Flag, auto
from functools import cached_property, partial

from thoughtline.context import Context
from thoughtline.graph.model import RIVAL, Passage, Session, Thought, whole
from thoughtline.text import cues
from thoughtline.text.normal_form import NormalForm, normal_form
from thoughtline.text.roles import Role
from thoughtline.text.statements import Statement

RULED_OUT_FROM = 0.6

_PROBABLY = 0.7
_TAKEN_BACK, _GIVEN_UP = 0.35, 0.45
_CORRECTIONS_READ, _CLAIMS_BACK = 40, 600
_LOOKED_BACK = 500


class Fate(Flag):
    """What can become of a claim."""

    REVISED = auto()
    """A later thought replaces its whole thought."""
    WITHDRAWN = auto()
    """The agent took it back in words."""
    DISPUTED = auto()
    """A later claim on its line probably contradicts it, and the finding is open."""
    DEAD_END = auto()
    """Its branch was given up."""

    TAKEN_BACK = REVISED | WITHDRAWN
    """No check or comparison counts such a claim."""
    NOT_HELD = TAKEN_BACK | DISPUTED
    """No summary gives such a claim as current."""


class Standing:
    """The fates of the claims in some of a session's thoughts. Each fate is read when first asked about."""

    def __init__(self, ctx: Context, session: str, thoughts: Iterable[Thought]) -> None:
        self._store = ctx.store
        self._session = session
        self._ids = {thought.id for thought in thoughts}

    def has(self, fate: Fate, thought: Thought, claim: Passage | Statement | None = None) -> bool:
        """Tell whether one of these fates befell the claim or, without one, any part of the thought."""
        passage = Passage(thought.id, claim.start, claim.end) if claim else whole(thought)
        return (
            (Fate.REVISED in fate and thought.superseded)
            or (Fate.DEAD_END in fate and thought.branch in self._dead_ends)
            or any(map(passage.overlaps, self.passages(fate, thought)))
        )

    def passages(self, fate: Fate, thought: Thought) -> list[Passage]:
        """List the thought's withdrawn or disputed claims, as far as `fate` names those."""
        withdrawn = self._withdrawn if Fate.WITHDRAWN in fate else []
        disputed = self._disputed if Fate.DISPUTED in fate else []
        return [passage for passage in (*withdrawn, *disputed) if passage.thought == thought.id]

    def held_text(self, thought: Thought) -> str:
        """Return the thought's text without its withdrawn and disputed claims."""
        kept, at = [], 0
        for passage in sorted(self.passages(Fate.NOT_HELD, thought), key=lambda passage: passage.start):
            kept.append(thought.text[at : max(at, passage.start)])
            at = max(at, passage.end)
        return "".join([*kept, thought.text[at:]]).strip()

    @cached_property
    def _withdrawn(self) -> list[Passage]:
        with self._store.read() as tx:
            return tx.graph.withdrawn(self._session, self._ids)

    @cached_property
    def _disputed(self) -> list[Passage]:
        with self._store.read() as tx:
            conflicts = tx.graph.findings(self._session, kinds=["contradiction"], about=self._ids)
        return [
            conflict.passages[0]
            for conflict in conflicts
            if conflict.status == "open" and conflict.method != RIVAL and conflict.score >= _PROBABLY
        ]

    @cached_property
    def _dead_ends(self) -> set[str]:
        with self._store.read() as tx:
            return {branch.name for branch in tx.graph.branches(self._session) if branch.state == "dead_end"}


def standing_passages(
    ctx: Context, session: str, passages: Collection[Passage], unless: Fate = Fate.TAKEN_BACK
) -> dict[Passage, Thought]:
    """Return those of the passages that still stand, each with its thought."""
    with ctx.store.read() as tx:
        thoughts = tx.graph.thoughts_by_id(session, (passage.thought for passage in passages))
        standing = Standing(ctx, session, thoughts.values())
        located = {passage: thoughts[passage.thought] for passage in passages}
        return {passage: thought for passage, thought in located.items() if not standing.has(unless, thought, passage)}


def last_standing(ctx: Context, session: Session, *, concluding: bool) -> Thought | None:
    """Return the last thought that is neither revised nor on a dead end; with `concluding`, the last that concludes."""
    with ctx.store.read() as tx:
        return tx.graph.latest_standing(session.id, session.thought_count - _LOOKED_BACK, concluding=concluding)


def latest_versions(thoughts: Sequence[Thought]) -> list[Thought]:
    """Drop each revision that a later revision of the same step, on the same branch, replaces."""
    versions = {(thought.revises or thought.id, thought.branch, not thought.revises): thought for thought in thoughts}
    return sorted(versions.values(), key=lambda thought: thought.position)


def probably_overturned(
    claims: Sequence[tuple[Thought, Statement]],
    roles: Sequence[Mapping[Role, float]],
    similarity: Callable[[int, int], float],
) -> set[int]:
    """Guess which claims, by index, a later one replaced with another figure or took back in passing.

    It is only a guess, so it is never stored: it keeps those claims out of a brief.
    """
    gone, corrections = set(), []
    latest: dict[str, tuple[int, NormalForm]] = {}
    for at, (_, statement) in enumerate(claims):
        claim = normal_form(statement.standalone)
        before, earlier_claim = latest.get(claim.frame, (at, claim))
        if statement.mood == "claim" and earlier_claim != claim:
            gone.add(before)
        latest[claim.frame] = at, claim
        explicit = bool(cues.RETRACTION.search(statement.text) or cues.CORRECTION.search(statement.text))
        if explicit or roles[at]["rejection"] >= RULED_OUT_FROM:
            corrections.append((at, explicit))
    for at, explicit in corrections[-_CORRECTIONS_READ:]:
        earlier = [other for other in range(at)[-_CLAIMS_BACK:] if claims[other][0] is not claims[at][0]]
        for rank, other in enumerate(sorted(earlier, key=partial(similarity, at), reverse=True)[:3]):
            # An option is often ruled out because of a constraint, so only an explicit retraction undoes one.
            may_go = (explicit and rank == 0) or roles[other]["constraint"] < roles[other]["decision"]
            if may_go and similarity(at, other) >= (_TAKEN_BACK if explicit else _GIVEN_UP):
                gone.add(other)
    return gone
