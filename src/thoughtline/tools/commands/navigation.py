"""Commands that find thoughts by meaning."""

from thoughtline.engine import search
from thoughtline.engine.search import Match
from thoughtline.graph.model import DEFAULT_KIND
from thoughtline.tools.arguments import Arguments, Text, Whole
from thoughtline.tools.commands import paging
from thoughtline.tools.commands.branches import preview
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies import Finish, Reply, present, rounded

_MOST_RESULTS = 500


class _Query(Arguments):
    query: Text
    limit: Whole = 0


def _found(match: Match) -> Reply:
    thought = match.thought
    return {
        "thoughtId": thought.id,
        "content": preview(thought.text, 200),
        "branchId": thought.branch,
        "similarity": rounded(match.similarity),
    } | present({"superseded": thought.superseded or None})


def find_similar(request: Request) -> Finish:
    asked, (skip, _) = request.parse(_Query), paging.cursor(request)

    def finish() -> Reply:
        matches = search.find_similar(
            request.engine, request.session, asked.query, min(asked.limit or 10, _MOST_RESULTS)
        )
        results = paging.page(
            "results", matches, skip, lambda each: _found(each) | {"type": each.thought.kind or DEFAULT_KIND}
        )
        return results | {"totalFound": len(matches)}

    return finish
