"""Commands that set branches beside each other."""

from collections import defaultdict

from thoughtline.branches import compare as comparison
from thoughtline.branches import questions as probing
from thoughtline.branches.compare import Debate, Drift, Meeting
from thoughtline.branches.profiles import Profile, shared_concepts
from thoughtline.errors import InputError, shown
from thoughtline.scales import mean
from thoughtline.sessions import branches as branching
from thoughtline.similarity.embedded import Said
from thoughtline.text.words import clip
from thoughtline.tools.arguments import Arguments, Name
from thoughtline.tools.commands import paging
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Finish, Reply, rounded

_SHOWN = 3


class _Sides(Arguments):
    branch1_id: Name | None = None
    branch2_id: Name | None = None


def compare_profiles(request: Request) -> Finish:
    engine, (skip, _), with_pruned = request.engine, paging.cursor(request), request.wants_all()

    def describe(pair: tuple[Profile, Profile, float]) -> Reply:
        first, second, likeness = pair
        return {
            "branch1": first.branch.name,
            "branch2": second.branch.name,
            "similarity": rounded(likeness),
            "sharedConcepts": shared_concepts(first, second, engine.defaults.min_word_length),
        }

    def finish() -> Reply:
        pairs = comparison.pairs_by_likeness(comparison.profiles(engine, request.session, with_pruned=with_pruned))
        likenesses = defaultdict(list)
        for first, second, likeness in pairs:
            likenesses[first.branch.name].append(likeness)
            likenesses[second.branch.name].append(likeness)
        return paging.page("branchComparisons", pairs, skip, describe) | {
            "mostSimilarPairs": [
                {"branches": [first.branch.name, second.branch.name], "similarity": rounded(likeness)}
                for first, second, likeness in pairs[: engine.defaults.top_results_count]
            ],
            "mostDistinctBranches": sorted(likenesses, key=lambda name: mean(likenesses[name]))[:_SHOWN],
        }

    return finish


def suggest_merges(request: Request) -> Finish:
    def describe(first: Profile, second: Profile, likeness: float) -> Reply:
        concepts = shared_concepts(first, second, request.engine.defaults.min_word_length)[:4]
        both = f"Both are about {', '.join(concepts)}" if concepts else "Both are about the same thing in other words"
        count = first.branch.thought_count + second.branch.thought_count
        return {
            "branches": [first.branch.name, second.branch.name],
            "reason": f"{both}, and no claims of theirs were found to clash.",
            "similarity": rounded(likeness),
            "potentialBenefit": f"Later thoughts would be checked against all {count} of theirs.",
        }

    return lambda: {"suggestions": [describe(*pair) for pair in comparison.mergeable(request.engine, request.session)]}


def detect_drift(request: Request) -> Finish:
    (skip, _), with_pruned = paging.cursor(request), request.wants_all()

    def describe(found: Drift) -> Reply:
        number, latest = found.latest.number, clip(found.latest.text, 120)
        return {
            "branchId": found.branch.name,
            "driftScore": rounded(found.score),
            "reason": f'It set out from "{clip(found.origin, 120)}"; thought {number} says "{latest}".',
            "recommendation": f"Does thought {number} still serve that, or does it need a branch of its own?",
        }

    return lambda: paging.page(
        "driftingBranches",
        comparison.drifting(request.engine, request.session, with_pruned=with_pruned),
        skip,
        describe,
    )


def _cited(said: Said) -> Reply:
    return {"branchId": said.thought.branch, "id": said.thought.id, "number": said.thought.number, "quote": said.quote}


def meeting(found: Meeting) -> Reply:
    return {
        "thoughts": [_cited(found.first), _cited(found.second)],
        "score": rounded(max(found.conflict, found.agreement)),
    }


def synthesize_dialectical(request: Request) -> Finish:
    engine, session, asked = request.engine, request.session, request.parse(_Sides)
    one = branching.named_branch(request.tx, session, asked.branch1_id or request.branch_name(), "branch1Id")
    other = branching.named_branch(request.tx, session, asked.branch2_id, "branch2Id") if asked.branch2_id else None
    if other and other.name == one.name:
        raise InputError(f"branch1Id and branch2Id are both {shown(one.name)}. Name two different branches.")

    def finish() -> Reply:
        first = comparison.profile(engine, session, one)
        second = comparison.profile(engine, session, other) if other else comparison.opponent(engine, session, first)
        if not (first.thoughts and second and second.thoughts):
            return {"synthesis": None, "message": "This takes two branches that both have thoughts."}
        heard = comparison.debate(engine, session, first, second)
        thesis, antithesis = _positions(heard, first, second)
        text = _synthesis(heard, first.branch.name, thesis, second.branch.name, antithesis)
        stem = f"synthesis-{first.branch.name[:30]}-{second.branch.name[:30]}"
        synthesis = {
            "thesis": thesis,
            "antithesis": antithesis,
            "synthesis": text,
            "generated": True,
            "newBranchId": probing.open_prompted_branch(engine, session, stem, None, text),
            "agreements": [meeting(each) for each in heard.agreements[:_SHOWN]],
            "clashes": [meeting(each) for each in heard.clashes[:_SHOWN]],
        }
        return {"synthesis": synthesis, "message": "Answer its question with a thought on newBranchId."}

    return finish


def _positions(heard: Debate, first: Profile, second: Profile) -> tuple[str, str]:
    """Their sharpest clash, else the hypothesis or latest thought of each."""
    if heard.clashes:
        return heard.clashes[0].first.quote, heard.clashes[0].second.quote
    thesis, antithesis = (
        next((each for each in side.thoughts if each.kind == "hypothesis"), side.thoughts[-1])
        for side in (first, second)
    )
    return clip(thesis.text, 200), clip(antithesis.text, 200)


def _synthesis(heard: Debate, first: str, thesis: str, second: str, antithesis: str) -> str:
    parts = [f'Both hold that "{each.first.quote}"' for each in heard.agreements[:1]]
    parts.append(f'{shown(first)} says "{thesis}" {shown(second)} says "{antithesis}"')
    parts += [f'You set them against each other: "{clip(link.reason, 160)}".' for link in heard.objections[-1:]]
    if heard.clashes:
        parts.append(
            "These cannot both hold. What observation would come out differently under each, and what does it show?"
        )
    else:
        parts.append(
            "No claims of theirs were found to clash. Can both hold, and if only one is needed, what decides which?"
        )
    return " ".join(parts)
