"""Commands that list findings and dismiss them."""

from collections.abc import Callable, Mapping

from thoughtline.errors import InputError
from thoughtline.feedback import quoted_thoughts
from thoughtline.graph.model import RIVAL, Finding, FindingKind, Thought
from thoughtline.sessions import findings
from thoughtline.tools.arguments import Arguments, Name
from thoughtline.tools.commands import paging
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Finish, Reply, drop_empty
from thoughtline.tools.replies.warnings import message, quotes


class _Which(Arguments):
    id: Name | None = None
    finding_id: Name | None = None


def _listing(
    request: Request, kind: FindingKind, key: str, describe: Callable[[Finding, Mapping[str, Thought]], Reply]
) -> Callable[[], tuple[Reply, int]]:
    skip, _ = paging.cursor(request)

    def read() -> tuple[Reply, int]:
        with request.engine.store.read() as tx:
            found = findings.open_findings(tx, request.session.id, [kind])
            found.sort(key=lambda finding: (not finding.sure, -finding.score))

            def entry(finding: Finding) -> Reply:
                quoted = quoted_thoughts(tx, request.session.id, [finding])
                common = {
                    "reason": message(finding, quoted),
                    "score": finding.score,
                    "thoughts": quotes(finding, quoted),
                }
                return {"id": finding.id} | describe(finding, quoted) | common

            return paging.page(key, found, skip, entry), len(found)

    return read


def find_contradictions(request: Request) -> Finish:
    def describe(finding: Finding, quoted: Mapping[str, Thought]) -> Reply:
        first, last = (quoted[finding.passages[at].thought].branch for at in (0, -1))
        return {"branch1": first, "branch2": last, "sure": finding.sure} | drop_empty(
            {"rival": finding.method == RIVAL or None}
        )

    read = _listing(request, "contradiction", "contradictions", describe)

    def finish() -> Reply:
        page, count = read()
        return page | {"count": count}

    return finish


def detect_circular(request: Request) -> Finish:
    def describe(finding: Finding, quoted: Mapping[str, Thought]) -> Reply:
        path = list(dict.fromkeys(passage.thought for passage in finding.passages))
        return {"path": path, "branch": quoted[path[-1]].branch}

    read = _listing(request, "circular", "circularPaths", describe)

    def finish() -> Reply:
        page, count = read()
        return page | {"hasCircularReasoning": count > 0}

    return finish


def dismiss(request: Request) -> Finish:
    which = request.parse(_Which)
    if (name := which.id or which.finding_id) is None:
        raise InputError("command.data.id is missing or blank. Send the id of a warning.")
    findings.dismiss(request.tx, request.session.id, name)
    return lambda: {
        "status": "success",
        "message": "Dismissed; it no longer counts and will not come back.",
        "id": name,
    }
