"""Commands that compare branches."""

from collections import defaultdict

from thoughtline.branches import compare
from thoughtline.branches.compare import BranchComparison, ComparedClaims, Drift, Profile
from thoughtline.branches.questions import open_prompted_branches
from thoughtline.errors import InputError, short_repr
from thoughtline.graph.model import Branch
from thoughtline.scales import mean
from thoughtline.sessions.branches import named_branch
from thoughtline.similarity.embedded import EmbeddedStatement
from thoughtline.text.words import clip
from thoughtline.tools.arguments import Arguments, Name
from thoughtline.tools.commands.base import Listing, Request
from thoughtline.tools.replies.base import Reply, rounded

_SHOWN = 3
_CLASH = "These cannot both hold. What observation would come out differently under each, and what does it show?"
_NO_CLASH = "No claims of theirs were found to clash. Can both hold, and if only one is needed, what decides which?"


class _Sides(Arguments):
    branch_id: Name | None = None
    branch1_id: Name | None = None
    branch2_id: Name | None = None


def compare_profiles(request: Request, args: Listing) -> Reply:
    """Give the similarity and the shared concepts of each pair of branches."""

    def describe(pair: tuple[Profile, Profile, float]) -> Reply:
        first, second, similarity = pair
        return {
            "branch1": first.branch.name,
            "branch2": second.branch.name,
            "similarity": rounded(similarity),
            "sharedConcepts": compare.shared_concepts(first, second, request.ctx.defaults.min_word_length),
        }

    pairs = compare.pairs_by_similarity(compare.profiles(request.ctx, request.session, with_pruned=args.all))
    similarities = defaultdict(list)
    for first, second, similarity in pairs:
        similarities[first.branch.name].append(similarity)
        similarities[second.branch.name].append(similarity)
    return args.page("branchComparisons", pairs, describe) | {
        "mostSimilarPairs": [
            {"branches": [first.branch.name, second.branch.name], "similarity": rounded(similarity)}
            for first, second, similarity in pairs[: request.ctx.defaults.top_results_count]
        ],
        "mostDistinctBranches": sorted(similarities, key=lambda name: mean(similarities[name]))[:_SHOWN],
    }


def suggest_merges(request: Request, _: Arguments) -> Reply:
    """Name branches that are alike and do not clash."""

    def describe(first: Profile, second: Profile, similarity: float) -> Reply:
        concepts = compare.shared_concepts(first, second, request.ctx.defaults.min_word_length)[:4]
        both = f"Both are about {', '.join(concepts)}" if concepts else "Both are about the same thing in other words"
        count = first.branch.thought_count + second.branch.thought_count
        return {
            "branches": [first.branch.name, second.branch.name],
            "reason": f"{both}, and no claims of theirs were found to clash.",
            "similarity": rounded(similarity),
            "potentialBenefit": f"Later thoughts would be checked against all {count} of theirs.",
        }

    return {"suggestions": [describe(*pair) for pair in compare.mergeable(request.ctx, request.session)]}


def detect_drift(request: Request, args: Listing) -> Reply:
    """Name branches that have moved away from their opening and from the goal."""

    def describe(found: Drift) -> Reply:
        number, latest = found.latest.number, clip(found.latest.text, 120)
        return {
            "branchId": found.branch.name,
            "driftScore": rounded(found.score),
            "reason": f'It set out from "{clip(found.origin, 120)}"; thought {number} says "{latest}".',
            "recommendation": f"Does thought {number} still serve that, or does it need a branch of its own?",
        }

    return args.page("driftingBranches", compare.drifting(request.ctx, request.session, with_pruned=args.all), describe)


def _cited(statement: EmbeddedStatement) -> Reply:
    return {
        "branchId": statement.thought.branch,
        "id": statement.thought.id,
        "number": statement.thought.number,
        "quote": statement.quote,
    }


def compared_claims(found: ComparedClaims) -> Reply:
    score = max(found.conflict, found.agreement)
    return {"thoughts": [_cited(found.first), _cited(found.second)], "score": rounded(score)}


def sides_of(request: Request, args: _Sides) -> tuple[Branch, Branch | None]:
    ctx, session = request.ctx, request.session
    one = named_branch(ctx, session, args.branch1_id or args.branch_id or request.arguments.branch_id, "branch1Id")
    other = named_branch(ctx, session, args.branch2_id, "branch2Id") if args.branch2_id else None
    if other and other.name == one.name:
        raise InputError(f"branch1Id and branch2Id are both {short_repr(one.name)}. Name two different branches.")
    return one, other


def synthesize_dialectical(request: Request, args: _Sides) -> Reply:
    """Set two branches against each other, and open a branch with the question between them."""
    ctx, session, (one, other) = request.ctx, request.session, sides_of(request, args)
    first = compare.profile(ctx, session, one)
    second = compare.profile(ctx, session, other) if other else compare.opponent(ctx, session, first)
    if not (first.thoughts and second and second.thoughts):
        return {"synthesis": None, "message": "This takes two branches that both have thoughts."}
    comparison = compare.compare_branches(ctx, session, first, second)
    thesis, antithesis = _positions(comparison, first, second)
    text = _synthesis(comparison, first.branch.name, thesis, second.branch.name, antithesis)
    stem = f"synthesis-{first.branch.name[:30]}-{second.branch.name[:30]}"
    synthesis = {
        "thesis": thesis,
        "antithesis": antithesis,
        "synthesis": text,
        "generated": True,
        "newBranchId": open_prompted_branches(ctx, session, stem, None, text)[0],
        "agreements": [compared_claims(claims) for claims in comparison.agreements[:_SHOWN]],
        "clashes": [compared_claims(claims) for claims in comparison.clashes[:_SHOWN]],
    }
    return {"synthesis": synthesis, "message": "Answer its question with a thought on newBranchId."}


def _positions(comparison: BranchComparison, first: Profile, second: Profile) -> tuple[str, str]:
    """Return the two sides of the strongest clash, else each branch's hypothesis or latest thought."""
    if comparison.clashes:
        return comparison.clashes[0].first.quote, comparison.clashes[0].second.quote
    thesis, antithesis = (
        next((thought for thought in side.thoughts if thought.kind == "hypothesis"), side.thoughts[-1])
        for side in (first, second)
    )
    return clip(thesis.text, 200), clip(antithesis.text, 200)


def _synthesis(comparison: BranchComparison, first: str, thesis: str, second: str, antithesis: str) -> str:
    parts = [f'Both hold that "{claims.first.quote}"' for claims in comparison.agreements[:1]]
    parts.append(f'{short_repr(first)} says "{thesis}" {short_repr(second)} says "{antithesis}"')
    parts += [f'You set them against each other: "{clip(link.reason, 160)}".' for link in comparison.objections[-1:]]
    return " ".join([*parts, _CLASH if comparison.clashes else _NO_CLASH])
