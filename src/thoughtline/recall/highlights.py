"""Picks the sentences worth carrying forward: constraints, decisions, what was ruled out, and what is still open."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.sessions.standing import probably_overturned
from thoughtline.similarity.embedded import EmbeddedStatement
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.roles import Role, roles
from thoughtline.text.words import clip, terms

_WORTH_A_LOOK = 0.12
_CONSIDERED = 40
_QUOTE_CHARS = 220
_SAME_POINT = 0.95
_ANSWERED = 0.55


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
    """Return the classifier's chance of each role, corrected by cue words."""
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
    if said.thought.label == "hypothesis" and not cues.RULED_OUT.search(statement.text):
        # A guess at what is wrong reads much like a reason to give something up.
        found |= {"issue": found["issue"] + found["rejection"], "rejection": 0}
    if statement.mood in {"question", "hypothesis", "label"}:
        found["decision"] /= 4
        found["constraint"] /= 2
    return found


def highlights(said: Sequence[EmbeddedStatement], embedder: str) -> list[Highlight]:
    """Find the likeliest sentences for each role, less those that a later one replaces. `said` is in order."""
    scored = [chances(sentence, embedder) for sentence in said]
    claims = [(sentence.thought, sentence.statement) for sentence in said]
    gone = probably_overturned(claims, scored, lambda one, other: said[one].embedded.similarity(said[other].embedded))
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
    is_alike = first.embedded.similarity(second.embedded) >= _SAME_POINT
    return one == other or (is_alike and one.quantities == other.quantities)


def _settled(role: Role, said: EmbeddedStatement, later: Sequence[EmbeddedStatement]) -> bool:
    """Tell whether an issue was answered, or something that was ruled out was taken up after all."""
    others = [other for other in later if other.thought is not said.thought]
    if role == "issue":
        claims = (other.embedded for other in others if other.statement.mood == "claim")
        return any(said.embedded.similarity(claim) >= _ANSWERED for claim in claims)
    subject = terms(" ".join(said.statement.text.split()[:2]))
    adopted = (cue.string[cue.end() :][:30] for other in others if (cue := cues.ADOPTS.search(other.statement.text)))
    return role == "rejection" and bool(subject) and any(subject <= terms(option) for option in adopted)


def select(weighted: Sequence[tuple[float, Highlight]], budget: int) -> list[Highlight]:
    """Pick the weightiest that fit in `budget` characters, each sentence once, in the order they were said."""
    chosen: dict[EmbeddedStatement, Highlight] = {}
    for _, highlight in sorted(weighted, key=lambda pair: -pair[0]):
        if highlight.said not in chosen and len(highlight.quote) < budget:
            chosen[highlight.said] = highlight
            budget -= len(highlight.quote) + 1
    return [chosen[said] for said in sorted(chosen, key=lambda said: (said.thought.position, said.statement.start))]
