"""Everything the checks by meaning know of a session's text, kept up to date one thought at a time."""

from thoughtline.graph.model import Passage
from thoughtline.similarity.premise_graph import Edge, PremiseGraph
from thoughtline.similarity.statement_table import StatementTable
from thoughtline.text.premises import closing_point, supports
from thoughtline.text.statements import statements
from thoughtline.vectors import Vectors

VERSION = 1
"""Stored vectors are keyed by this. Raise it when `parts_of` would give anything else for the same text."""


def parts_of(text: str) -> list[str]:
    """What to embed: each statement, then each support's two clauses, then the point the text ends on."""
    said = statements(text)
    clauses = [clause for support in supports(text) for clause in (support.premise, support.conclusion)]
    return [*(statement.standalone for statement in said), *clauses, closing_point(said)]


class ParsedSession:
    def __init__(self) -> None:
        self.table = StatementTable()
        self.graph = PremiseGraph()
        self._last_point: Vectors | None = None

    def add(self, position: int, thought: str, text: str, vectors: Vectors) -> None:
        """`vectors` are those of the text's `parts_of`."""
        said = statements(text)
        self.table.add(position, thought, said, vectors[: len(said)])
        clauses = vectors[len(said) : -1]
        for support, premise, conclusion in zip(supports(text), clauses[::2], clauses[1::2], strict=True):
            grounds = premise if support.premise else self._last_point
            if grounds is not None:
                self.graph.add(Edge(position, Passage(thought, support.start, support.end)), grounds, conclusion)
        self._last_point = vectors[-1].copy() if closing_point(said) else None
