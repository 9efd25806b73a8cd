"""Questions put back to the agent: gaps, what-ifs, syntheses and tools to try."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from thoughtline.branches.assumptions import Assumption, assumptions
from thoughtline.branches.gaps import Gap, gaps
from thoughtline.engine import Engine
from thoughtline.graph.events import BranchOpened
from thoughtline.graph.model import Branch, Session
from thoughtline.similarity.embedded import EmbeddedStatement
from thoughtline.similarity.stored import embedded_text, standing_statements

_THOUGHTS_READ = 60
_RECENT = 3
_RELEVANT_TOOL = 0.2


def knowledge_gaps(engine: Engine, session: Session, branch: Branch) -> list[Gap]:
    """Evidence on any branch can close a gap."""
    with engine.store.read() as tx:
        own = tx.graph.recent_thoughts(session.id, _THOUGHTS_READ, branch=branch.name)
        recent = tx.graph.recent_thoughts(session.id, _THOUGHTS_READ)
    said = standing_statements(engine, session, own)
    elsewhere = standing_statements(engine, session, [each for each in recent if each.branch != branch.name])
    return gaps(said, [*said, *elsewhere])


def branch_assumptions(engine: Engine, session: Session, branch: Branch, count: int) -> list[Assumption]:
    with engine.store.read() as tx:
        thoughts = tx.graph.recent_thoughts(session.id, _THOUGHTS_READ, branch=branch.name)
    return assumptions([thought for thought in thoughts if not thought.superseded], count)


def open_prompted_branch(engine: Engine, session: Session, stem: str, parent: str | None, prompt: str) -> str:
    """A branch that begins with our question. That is no thought, so it is never scored, checked or searched.

    Asking the same again gives the same branch. It forks from no thought: it is there to doubt its parent.
    """
    name = f"{stem[:80]}-{hashlib.sha256(prompt.encode()).hexdigest()[:6]}"
    with engine.store.write() as tx:
        if tx.graph.branch(session.id, name) is None:
            tx.log.append(session.id, BranchOpened(name=name, parent=parent, prompt=prompt))
    return name


@dataclass(frozen=True, slots=True)
class ToolMatch:
    name: str
    said: EmbeddedStatement
    similarity: float


def matching_tools(engine: Engine, session: Session, branch: Branch, catalogue: Mapping[str, str]) -> list[ToolMatch]:
    with engine.store.read() as tx:
        recent = tx.graph.recent_thoughts(session.id, _RECENT, branch=branch.name)
    said = standing_statements(engine, session, recent)
    if not said:
        return []
    found = []
    for name, description in catalogue.items():
        tool = embedded_text(engine, f"{name.replace('_', ' ')}: {description[:400]}")
        # What the agent needs now counts for more than what it needed two thoughts ago.
        weighted = [
            (each.embedded.similarity(tool) * (1 if each.thought is recent[-1] else 0.85), each) for each in said
        ]
        similarity, best = max(weighted, key=lambda pair: pair[0])
        found.append(ToolMatch(name, best, similarity))
    ranked = sorted((each for each in found if each.similarity >= _RELEVANT_TOOL), key=lambda each: -each.similarity)
    return ranked[: engine.defaults.top_results_count]
