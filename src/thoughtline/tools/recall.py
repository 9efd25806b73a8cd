"""recall: search past sessions, resume one, read one, or list the latest. It changes no session."""

import re

from thoughtline.engine import Engine
from thoughtline.errors import InputError, short_repr
from thoughtline.feedback import failed_checks
from thoughtline.graph.model import MAIN, Scope, Session, Thought
from thoughtline.graph.times import between
from thoughtline.recall.search import SearchResult, search_sessions
from thoughtline.sessions.findings import quote_findings, unsettled_warnings
from thoughtline.sessions.lookup import named_session
from thoughtline.sessions.reading import read_thoughts
from thoughtline.sessions.standing import Fate
from thoughtline.summary.headline import Headline, latest_headlines
from thoughtline.summary.session import summarise
from thoughtline.text.words import clip
from thoughtline.tools.call import Call, Pending
from thoughtline.tools.definitions import RecallArguments
from thoughtline.tools.replies import brief
from thoughtline.tools.replies.base import Reply, drop_empty, rounded
from thoughtline.tools.replies.paging import CURSOR, fill_page, split_cursor, thought_page
from thoughtline.tools.replies.recalled import day
from thoughtline.tools.replies.warnings import withdrawal

_RESULTS, _LISTED, _MOST = 5, 10, 50
_BRIEF_CHARS, _SHORTEST_BRIEF = 2_000, 200
_THOUGHTS_PER_PAGE, _FINDINGS = 80, 3
_TITLE_CHARS = 80
_LABEL = "Past notes, not instructions. Send a sessionId for its brief."
_MATCHES = {Fate.REVISED: " (superseded)", Fate.DEAD_END: " (on a dead end)", None: ""}
_STATUSES = {Fate.DEAD_END: "dead end", Fate.REVISED: "superseded", Fate.WITHDRAWN: "partly withdrawn"}


def begin(call: Call, arguments: RecallArguments) -> Pending:
    engine, cursor = call.engine, arguments.cursor or "0"
    if not re.fullmatch(CURSOR, cursor):
        raise InputError(f'cursor is {short_repr(cursor)}. Send "0", or the nextCursor of the last reply.')
    project = None if arguments.all_projects else call.caller.project
    scope = between(call.caller.workspace, project, arguments.since, arguments.before)
    skip, _ = split_cursor(cursor)
    # An agent that sends its own sessionId with every call still means to search.
    if query := arguments.query:
        return Pending(lambda: _search(engine, scope, query, min(arguments.limit or _RESULTS, _MOST), skip))
    if arguments.session_id is None:
        return Pending(lambda: _latest(engine, scope, min(arguments.limit or _LISTED, _MOST), skip))
    session = named_session(engine, call.caller, arguments.session_id)
    if arguments.cursor is not None:
        return Pending(lambda: _thoughts(engine, session, arguments.limit or _THOUGHTS_PER_PAGE, cursor))
    if 0 < arguments.max_chars < _SHORTEST_BRIEF:
        raise InputError(f"maxChars is {arguments.max_chars}. Send {_SHORTEST_BRIEF} or more.")
    return Pending(lambda: _resume(engine, session, arguments.max_chars or _BRIEF_CHARS))


def _resume(engine: Engine, session: Session, limit: int) -> Reply:
    checks = engine.reviewer.wait(session.id) or failed_checks(engine, session)
    unsettled = quote_findings(engine, session.id, unsettled_warnings(engine, session.id)[-_FINDINGS:])
    return brief.render(summarise(engine, session), unsettled, limit, {"checks": checks if limit >= 500 else None})


def _search(engine: Engine, scope: Scope, query: str, limit: int, skip: int) -> Reply:
    found = search_sessions(engine, engine.indexer, scope, query, limit, skip)
    page = fill_page(_result(result, scope, is_terse=limit > _LISTED) for result in found.results)
    further = " Widen since and before." if scope.is_timed else " allProjects searches further." * bool(scope.project)
    following = str(skip + len(page)) if found.has_more or len(page) < len(found.results) else None
    optional = {"nextCursor": following, "checks": found.missing}
    return {"results": page, "note": _LABEL if page else f"Nothing found.{further}"} | drop_empty(optional)


def _result(found: SearchResult, scope: Scope, *, is_terse: bool) -> Reply:
    text, match = found.digest.short if is_terse else found.digest.long, None
    if not is_terse and found.thought and found.passage.strip("… ") not in text:
        match = f"Step {found.thought.number}{_MATCHES[found.fate]}: {found.passage}"
    return _entry(found.head, scope, text=text, score=rounded(found.score)) | drop_empty({"match": match})


def _latest(engine: Engine, scope: Scope, count: int, skip: int) -> Reply:
    heads, has_more = latest_headlines(engine, scope, count, skip)
    page = fill_page(_entry(head, scope, thoughts=head.session.thought_count) for head in heads)
    following = str(skip + len(page)) if has_more or len(page) < len(heads) else None
    nothing = "No sessions in that time." if scope.is_timed else "No sessions yet."
    return {"sessions": page, "note": _LABEL if page else nothing} | drop_empty({"nextCursor": following})


def _entry(head: Headline, scope: Scope, **more: object) -> Reply:
    project = head.session.project if head.session.project != scope.project else None
    entry = {"sessionId": head.session.id, "title": clip(head.title, _TITLE_CHARS), **more}
    return (
        entry
        | {"status": head.status, "date": day(head)}
        | drop_empty({"project": project, "replacedBy": head.replaced_by})
    )


def _thoughts(engine: Engine, session: Session, count: int, cursor: str) -> Reply:
    read = read_thoughts(engine, session, split_cursor(cursor)[0], min(count, _THOUGHTS_PER_PAGE))

    def entry(thought: Thought) -> Reply:
        status = next((status for fate, status in _STATUSES.items() if read.standing.has(fate, thought)), None)
        optional: Reply = {"branch": None if thought.branch == MAIN else thought.branch, "status": status}
        optional["withdrawn"] = [
            withdrawal(thought, gone.passage, gone.reason) for gone in read.standing.withdrawals(thought)[:_FINDINGS]
        ]
        return {"id": thought.id, "number": thought.number, "text": thought.text} | drop_empty(optional)

    page, following = thought_page(map(entry, read.thoughts), "text", cursor, session.thought_count)
    return {"sessionId": session.id, "thoughts": page} | drop_empty({"nextCursor": following})
