"""Gathering the sentences of a possible circular argument, for the judge to read as one."""

from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from thoughtline.graph.model import Passage
from thoughtline.similarity.premise_graph import Cycle
from thoughtline.similarity.statement_table import StatementRow, StatementTable
from thoughtline.text.premises import reasons_given, supports

_RELATED = 0.2
_SAID_AGAIN = 0.4
_SENTENCES = 6
_SHORT_THOUGHT = 5
_CLEAR_CYCLE = 0.6


@dataclass(frozen=True, slots=True)
class Argument:
    rows: tuple[StatementRow, ...]
    """In the order they were said. The last is in the thought under review."""

    def among(self, allowed: Set[Passage]) -> "Argument | None":
        """Without the sentences that no longer count; None if the last is one of them."""
        kept = tuple(entry for entry in self.rows if entry.passage in allowed)
        return Argument(kept) if kept and kept[-1] is self.rows[-1] else None

    @property
    def reasoned(self) -> tuple[StatementRow, ...]:
        """From the first sentence that gives a reason to the last: what a warning quotes."""
        giving = [at for at, entry in enumerate(self.rows) if reasons_given(entry.statement.text)] or [0]
        first = self.rows[giving[0]]
        leans_back = not any(support.premise for support in supports(first.statement.text))
        end = giving[-1] + 1 if self.rows[giving[-1]].position == self.rows[-1].position else None
        return self.rows[max(0, giving[0] - leans_back) : end]

    @property
    def sentences(self) -> list[str]:
        return [row.statement.text for row in self.rows]


def argument(table: StatementTable, position: int, cycle: Cycle | None, max_chars: int) -> Argument | None:
    """The cycle's sentences and their nearest relatives.

    People give reasons in more ways than a parser knows, so without a cycle it starts from a reason that goes back to
    something already argued. A long thought nearly always has such a reason, so there it takes a clear cycle.
    """
    own = table.rows_of(position)
    if len(own) > _SHORT_THOUGHT and (cycle is None or cycle.strength < _CLEAR_CYCLE):
        return None
    chosen = _rows_in(table, cycle) if cycle else _returning_reason(table, own)
    if not chosen or max(chosen) not in own:
        return None
    room = max_chars - sum(len(table.rows[row].statement.text) for row in chosen)
    vectors, passed = table.vectors[: own.stop], set(chosen)
    closeness = (vectors @ vectors[sorted(chosen)].T).max(axis=1)
    while len(chosen) < _SENTENCES and len(passed) < 3 * _SENTENCES:
        closeness[list(passed)] = -1
        row = int(closeness.argmax())
        if closeness[row] < _RELATED:
            break
        passed.add(row)
        statement = table.rows[row].statement
        if statement.mood == "claim" and len(statement.text) <= room:
            chosen.add(row)
            room -= len(statement.text)
            closeness = np.maximum(closeness, vectors @ vectors[row])
    return Argument(tuple(table.rows[row] for row in sorted(chosen)))


def _rows_in(table: StatementTable, cycle: Cycle) -> set[int]:
    return {
        row
        for edge in cycle.edges
        for row in table.rows_of(edge.position)
        if edge.passage.start <= table.rows[row].statement.start < edge.passage.end
    }


def _returning_reason(table: StatementTable, own: range) -> set[int]:
    """The thought's claim that is most like an earlier one that gives a reason, with that one."""
    best, found = _SAID_AGAIN, set()
    for row in own:
        statement = table.rows[row].statement
        if statement.mood != "claim" or not reasons_given(statement.text):
            continue
        if best == _SAID_AGAIN:
            found = {row}
        similarities = table.vectors[:row] @ table.vectors[row]
        for other in np.argsort(-similarities, kind="stable")[:3].tolist():
            if similarities[other] > best and reasons_given(table.rows[other].statement.text):
                best, found = float(similarities[other]), {other, row}
    return found
