"""The sentences worth carrying forward: constraints, decisions, what was ruled out, and what is still open."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from thoughtline.similarity.embedded import EmbeddedStatement
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.roles import Role, roles
from thoughtline.text.words import clip, terms

RULED_OUT_FROM = 0.6

_WORTH_A_LOOK = 0.12
_CONSIDERED = 40
_QUOTE_CHARS = 220
_SAME_POINT = 0.85
_TAKEN_BACK, _GIVEN_UP, _ANSWERED = 0.35, 0.45, 0.55


@dataclass(frozen=True, slots=True, eq=False)
class Highlight:
    said: EmbeddedStatement
    role: Role
    chance: float
    shown_as: Role
    """A sentence that may be a constraint is kept for that chance, but is shown in its likeliest role."""

    @property
    def quote(self) -> str:
        statement = self.said.statement
        leans_on_context = statement.standalone != statement.text and len(statement.standalone) <= 130
        return clip(statement.standalone if leans_on_context else statement.text, _QUOTE_CHARS)


def chances(said: EmbeddedStatement, embedder: str) -> dict[Role, float]:
    statement = said.statement
    found = dict(roles(statement.text, said.embedded.vector, embedder))
    for role in found:
        if statement.listed and role in cues.LIST_OF and cues.LIST_OF[role].search(statement.context[:60]):
            found[role] = 0.5 + found[role] / 2
    if cues.OBLIGATION.search(statement.text):
        found["constraint"] = 0.5 + found["constraint"] / 2
    if cues.ADOPTS.search(statement.text) and statement.mood not in {"question", "hypothesis"}:
        found |= {"decision": 0.5 + found["decision"] / 2, "rejection": found["rejection"] / 2}
    elif cues.RULED_OUT.search(statement.text) and statement.mood not in {"question", "hypothesis", "plan"}:
        found["rejection"] = 0.5 + found["rejection"] / 2
    elif statement.mood != "foreign" and not (
        cues.AGAINST.search(statement.text) or cues.RETRACTION.search(statement.text)
    ):
        found["rejection"] /= 2
    if (said.thought.kind or "").lower() == "hypothesis" and not cues.RULED_OUT.search(statement.text):
        # A guess at what is wrong reads much like a reason to give something up.
        found |= {"issue": found["issue"] + found["rejection"], "rejection": 0}
    if statement.mood in {"question", "hypothesis", "label"}:
        found["decision"] /= 4
        found["constraint"] /= 2
    return found


def highlights(said: Sequence[EmbeddedStatement], embedder: str) -> list[Highlight]:
    """The likeliest sentences for each role, less those that a later one replaces. `said` is in order."""
    scored = [chances(each, embedder) for each in said]
    gone = _overturned(said, scored)
    found: list[Highlight] = []
    for role in ("constraint", "rejection", "decision", "issue"):
        ranked = sorted(range(len(said)), key=lambda at, role=role: -scored[at][role])  # type: ignore[misc]
        kept: list[EmbeddedStatement] = []
        for at in ranked[:_CONSIDERED]:
            chance = scored[at][role]
            if chance < _WORTH_A_LOOK or (role != "constraint" and chance < max(scored[at].values())):
                continue
            outdated = (at in gone and role != "rejection") or _settled(role, said[at], said[at + 1 :])
            if not outdated and not any(_same(said[at], other) for other in kept):
                kept.append(said[at])
                found.append(Highlight(said[at], role, chance, max(scored[at], key=scored[at].__getitem__)))
    return found


def _same(first: EmbeddedStatement, second: EmbeddedStatement) -> bool:
    one, other = normal_form(first.statement.text), normal_form(second.statement.text)
    return one == other or (
        one.quantities == other.quantities and first.embedded.similarity(second.embedded) >= _SAME_POINT + 0.1
    )


def _settled(role: Role, said: EmbeddedStatement, later: Sequence[EmbeddedStatement]) -> bool:
    """Whether an issue was answered, or something that was ruled out was taken up after all."""
    others = (each for each in later if each.thought is not said.thought)
    if role == "issue":
        return any(
            each.statement.mood == "claim" and said.embedded.similarity(each.embedded) >= _ANSWERED for each in others
        )
    subject = terms(" ".join(said.statement.text.split()[:2]))
    adopted = (
        each.statement.text[cue.end() :][:30] for each in others if (cue := cues.ADOPTS.search(each.statement.text))
    )
    return role == "rejection" and bool(subject) and any(subject <= terms(each) for each in adopted)


def _overturned(said: Sequence[EmbeddedStatement], scored: Sequence[Mapping[Role, float]]) -> set[int]:
    """Agents seldom mark a revision. More often they give another figure, or take a thing back in passing."""
    gone: set[int] = set()
    latest: dict[str, int] = {}
    for at, each in enumerate(said):
        claim = normal_form(each.statement.standalone)
        before = latest.get(claim.frame)
        if (
            before is not None
            and each.statement.mood == "claim"
            and normal_form(said[before].statement.standalone) != claim
        ):
            gone.add(before)
        latest[claim.frame] = at
    corrections = [
        (at, explicit)
        for at, each in enumerate(said)
        if (
            explicit := bool(cues.RETRACTION.search(each.statement.text) or cues.CORRECTION.search(each.statement.text))
        )
        or scored[at]["rejection"] >= RULED_OUT_FROM
    ]
    for at, explicit in corrections[-_CONSIDERED:]:
        gone.update(_targets(said, scored, at, explicit=explicit))
    return gone


def _targets(
    said: Sequence[EmbeddedStatement], scored: Sequence[Mapping[Role, float]], at: int, *, explicit: bool
) -> Iterator[int]:
    """An option is often ruled out because of a constraint, so only a retraction in so many words undoes one."""
    earlier = [other for other in range(max(0, at - 600), at) if said[other].thought is not said[at].thought]
    similarity = {other: said[at].embedded.similarity(said[other].embedded) for other in earlier}
    for rank, other in enumerate(sorted(earlier, key=similarity.__getitem__, reverse=True)[:3]):
        if scored[other]["constraint"] >= scored[other]["decision"]:
            if explicit and rank == 0 and similarity[other] >= _TAKEN_BACK:
                yield other
        elif similarity[other] >= (_TAKEN_BACK if explicit else _GIVEN_UP):
            yield other


def select(weighted: Sequence[tuple[float, Highlight]], budget: int, overhead: int) -> list[Highlight]:
    """The weightiest that fit, each sentence once, in the order they were said. Each costs its quote and `overhead`."""
    chosen: dict[EmbeddedStatement, Highlight] = {}
    for _, each in sorted(weighted, key=lambda pair: -pair[0]):
        cost = len(each.quote) + overhead
        if each.said not in chosen and cost <= budget:
            chosen[each.said] = each
            budget -= cost
    return sorted(chosen.values(), key=lambda each: (each.said.thought.position, each.said.statement.start))
