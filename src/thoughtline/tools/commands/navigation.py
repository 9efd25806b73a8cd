"""Commands that find thoughts by meaning."""

from thoughtline.branches.navigate import StrongPath, named_thought, path_between, strongest_paths
from thoughtline.graph.model import DEFAULT_KIND, Thought, iso_time
from thoughtline.scales import mean
from thoughtline.similarity.within_session import Match, similar_thoughts
from thoughtline.tools.arguments import Arguments, Name, Text, Whole
from thoughtline.tools.commands import paging
from thoughtline.tools.commands.branches import cross_reference, preview
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Finish, Reply, drop_empty, rounded

_MOST_RESULTS = 500


class _Query(Arguments):
    query: Text
    limit: Whole = 0


def _found(match: Match, length: int = 200) -> Reply:
    thought = match.thought
    return {
        "thoughtId": thought.id,
        "content": preview(thought.text, length),
        "branchId": thought.branch,
        "similarity": rounded(match.similarity),
    } | drop_empty({"superseded": thought.superseded or None})


def find_similar(request: Request) -> Finish:
    asked, (skip, _) = request.parse(_Query), paging.cursor(request)
    with_pruned = request.wants_all()

    def finish() -> Reply:
        limit = min(asked.limit or 10, _MOST_RESULTS)
        matches = similar_thoughts(request.engine, request.session, asked.query, limit, with_pruned=with_pruned)
        results = paging.page(
            "results", matches, skip, lambda each: _found(each) | {"type": each.thought.kind or DEFAULT_KIND}
        )
        return results | {"totalFound": len(matches)}

    return finish


class _From(Arguments):
    thought_id: Name
    limit: Whole = 0


def jump_to_related(request: Request) -> Finish:
    engine, session, asked = request.engine, request.session, request.parse(_From)
    start = named_thought(request.tx, session, asked.thought_id, "thoughtId")
    parents = {branch.name: branch.parent for branch in request.tx.graph.branches(session.id)}
    (skip, _), with_pruned = paging.cursor(request), request.wants_all()

    def describe(match: Match) -> Reply:
        branch = match.thought.branch
        kinds = {
            "same": branch == start.branch,
            "parent": branch == parents[start.branch],
            "child": parents.get(branch) == start.branch,
        }
        return _found(match) | {
            "relationship": next((kind for kind, is_so in kinds.items() if is_so), "cross") + "-branch"
        }

    def finish() -> Reply:
        limit = min(asked.limit or engine.defaults.top_results_count, _MOST_RESULTS)
        matches = similar_thoughts(engine, session, start.text[:4_000], limit + 1, with_pruned=with_pruned)
        related = [match for match in matches if match.thought.id != start.id][:limit]
        return paging.page("related", related, skip, describe) | {
            "message": f"{len(related)} nearest to thought {start.number}."
        }

    return finish


class _Ends(Arguments):
    from_thought_id: Name
    to_thought_id: Name


def semantic_path(request: Request) -> Finish:
    session, asked, (skip, _) = request.session, request.parse(_Ends), paging.cursor(request)
    start = named_thought(request.tx, session, asked.from_thought_id, "fromThoughtId")
    end = named_thought(request.tx, session, asked.to_thought_id, "toThoughtId")

    def finish() -> Reply:
        way = path_between(request.engine, session, start, end)
        return paging.page("path", way, skip, lambda step: _found(step, 100)) | {
            "totalDistance": rounded(sum(1 - step.similarity for step in way)),
            "message": "Each similarity is to the step before."
            if way
            else f"No run of similar thoughts joins thoughts {start.number} and {end.number}. What connects them?",
        }

    return finish


def find_strongest_paths(request: Request) -> Finish:
    engine, session, asked = request.engine, request.session, request.parse(_Query)
    (skip, _), with_pruned = paging.cursor(request), request.wants_all()

    def describe(path: StrongPath) -> Reply:
        with engine.store.read() as tx:
            links = [link for link in tx.graph.links(session.id) if link.from_branch == path.branch.name]
        return {
            "id": path.branch.name,
            "state": path.branch.state,
            "strength": rounded(path.strength),
            "priority": rounded(path.priority),
            "confidence": rounded(mean(map(request.confidence, path.thoughts))),
            "thoughts": [summarise(thought) for thought in path.thoughts],
            "insights": [preview(point, 80) for thought in path.thoughts for point in thought.key_points][:5],
            "crossRefs": [cross_reference(link) | {"reason": preview(link.reason, 80)} for link in links[-3:]],
        } | drop_empty({"parentBranchId": path.branch.parent})

    def summarise(thought: Thought) -> Reply:
        points = [preview(point, 80) for point in thought.key_points[:3]]
        return {
            "id": thought.id,
            "content": preview(thought.text, 200),
            "branchId": thought.branch,
            "timestamp": iso_time(thought.created_at),
            "metadata": {
                "type": thought.kind or DEFAULT_KIND,
                "confidence": request.confidence(thought),
                "keyPoints": points,
            },
        }

    return lambda: paging.page(
        "paths", strongest_paths(engine, session, asked.query, with_pruned=with_pruned), skip, describe
    )
