"""How each event changes the tables we read from."""

from typing import Any, assert_never

from sqlalchemy import Connection, Table, bindparam, insert, select, update

from thoughtline.errors import InputError, short_repr
from thoughtline.graph import events as ev
from thoughtline.graph.model import GOAL, MAIN, REASON
from thoughtline.store.backends.prepared import Prepared
from thoughtline.store.schema import (
    branches,
    finding_thoughts,
    findings,
    links,
    sessions,
    thoughts,
    unindexed,
    withdrawals,
)

_SESSION = sessions.c.id == bindparam("of")
_BRANCH = (branches.c.session == bindparam("of")) & (branches.c.name == bindparam("key"))
_THOUGHT = (thoughts.c.session == bindparam("of")) & (thoughts.c.id == bindparam("key"))
_FINDING = (findings.c.session == bindparam("of")) & (findings.c.id == bindparam("key"))

_SET_SESSION = Prepared(update(sessions).where(_SESSION))
_COUNT_IN_BRANCH = Prepared(update(branches).where(_BRANCH).values(thought_count=branches.c.thought_count + 1))
_ROWS = {"branch": (branches, _BRANCH), "thought": (thoughts, _THOUGHT), "finding": (findings, _FINDING)}
_FIND = {noun: Prepared(select(table).where(match)) for noun, (table, match) in _ROWS.items()}
_SET = {noun: Prepared(update(table).where(match)) for noun, (table, match) in _ROWS.items()}
_ADD = {
    table: Prepared(insert(table))
    for table in (sessions, branches, links, findings, finding_thoughts, withdrawals, unindexed)
}
_COLUMNS = {table: table.c.keys() for table in (*_ADD, thoughts)}
_ADD_THOUGHT = Prepared.inserting(thoughts, lambda insert: insert.on_conflict_do_nothing())


class Projection:
    """Applies a session's next events. One that does not fit the session, as in a tampered import, is refused."""

    def __init__(self, connection: Connection, session: str, event_count: int, thought_count: int) -> None:
        self._connection = connection
        self._session = session
        self._sequence = event_count
        self._position = thought_count
        self._session_changes: dict[str, Any] = {}

    def apply(self, event: ev.Event, stored: dict[str, Any]) -> int:
        """`stored` is the event as logged, with text ids in place of text. Returns its place in the log."""
        self._sequence += 1
        match event:
            case ev.SessionOpened():
                self._add(sessions, stored, id=self._session, created_at=event.at, updated_at=event.at)
                self._add(branches, {"name": MAIN})
            case ev.GoalSet():
                self._set_session(goal_text=stored["goal"], updated_at=event.at)
                self._index_later(GOAL, stored["goal"])
            case ev.RecursionConfigured() | ev.EvaluationConfigured():
                self._set_options(event.type, stored["options"])
            case ev.BranchOpened():
                self._require_new("branch", event.name)
                self._require("branch", event.parent)
                self._require("thought", event.forks_from)
                self._add(branches, stored, prompt_text=stored["prompt"])
            case ev.BranchesMerged():
                self._require("branch", event.into)
                self._set_state(event.name, "completed", merged_into=event.into)
            case ev.BranchFocused():
                self._require("branch", event.name)
                self._set_session(active_branch=event.name)
            case ev.BranchStateSet():
                self._set_state(event.name, event.state, reason_text=stored["reason"], state_cause=event.cause)
                if event.reason and event.cause == "agent":
                    self._index_later(REASON, stored["reason"])
            case ev.ThoughtRecorded():
                self._record_thought(event, stored)
            case ev.StepRetried():
                retries = self._require("thought", event.thought)["retries"] + 1
                self._set("thought", event.thought, retries=retries, concludes=event.concludes)
                self._set_session(total=event.total, finished=event.concludes, updated_at=event.at)
            case ev.LinkAdded():
                source = self._require("thought", event.thought)
                self._add(links, stored, from_branch=source["branch"], reason_text=stored["reason"])
            case ev.FindingRaised():
                self._require_new("finding", event.id)
                self._add(findings, stored)
                for thought in dict.fromkeys(passage.thought for passage in event.passages):
                    self._require("thought", thought)
                    self._add(finding_thoughts, {"thought": thought, "finding": event.id})
            case ev.FindingClosed():
                self._set("finding", event.id, status=event.status)
            case ev.ClaimWithdrawn():
                self._require("thought", event.passage.thought)
                self._require("thought", event.by)
                self._add(withdrawals, stored["passage"], by=event.by)
            case _:
                assert_never(event)
        return self._sequence

    def finish(self) -> tuple[int, int]:
        """The session's own row is written once, however many events changed it. Returns its two counts."""
        counts = {"event_count": self._sequence, "thought_count": self._position}
        _SET_SESSION.run(self._connection, {"of": self._session, **counts, **self._session_changes})
        return self._sequence, self._position

    def _record_thought(self, event: ev.ThoughtRecorded, stored: dict[str, Any]) -> None:
        self._require("thought", event.forks_from)
        if event.revises:
            self._set("thought", event.revises, superseded=True)
        if event.branch != MAIN:
            self._require("branch", event.branch)
        _COUNT_IN_BRANCH.run(self._connection, {"of": self._session, "key": event.branch})
        self._position += 1
        self._set_session(
            last_number=event.number,
            total=event.total or event.number,
            finished=event.concludes,
            stop_reason=event.stop_reason,
            active_branch=event.branch,
            updated_at=event.at,
        )
        row = self._row(thoughts, stored, position=self._position, created_at=event.at)
        if not _ADD_THOUGHT.changes(self._connection, row):
            self._require_new("thought", event.id)
        for text in dict.fromkeys([stored["text"], *stored["key_points"]]):
            self._index_later(self._position, text)

    def _index_later(self, position: int, text: int) -> None:
        self._add(unindexed, {"position": position, "text": text})

    def _add(self, table: Table, stored: dict[str, Any], **more: object) -> None:
        _ADD[table].run(self._connection, self._row(table, stored, **more))

    def _row(self, table: Table, stored: dict[str, Any], **more: object) -> dict[str, Any]:
        values = {"session": self._session, "sequence": self._sequence, **stored, **more}
        return {name: values[name] for name in _COLUMNS[table] if name in values}

    def _set_state(self, branch: str, state: str, **particulars: object) -> None:
        cleared = {"reason_text": None, "state_cause": "agent", "merged_into": None}
        self._set("branch", branch, state=state, **cleared | particulars)

    def _set_session(self, **values: object) -> None:
        self._session_changes |= values

    def _set_options(self, section: str, values: dict[str, Any]) -> None:
        options = self._connection.execute(select(sessions.c.options).where(_SESSION), {"of": self._session})
        self._set_session(options={**self._session_changes.get("options", options.scalar_one()), section: values})

    def _set(self, noun: str, key: str, **values: object) -> None:
        if not _SET[noun].changes(self._connection, {"of": self._session, "key": key, **values}):
            self._require(noun, key)

    def _find(self, noun: str, key: str) -> Any:
        return _FIND[noun].first(self._connection, {"of": self._session, "key": key})

    def _require(self, noun: str, key: str | None) -> Any:
        if key is None:
            return None
        if (row := self._find(noun, key)) is None:
            raise InputError(f"An event names the {noun} {short_repr(key)} before any event has made it.")
        return row

    def _require_new(self, noun: str, key: str) -> None:
        if self._find(noun, key) is not None:
            raise InputError(f"Two events make the {noun} {short_repr(key)}.")
