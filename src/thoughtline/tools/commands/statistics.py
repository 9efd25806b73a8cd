"""The statistics command."""

from typing import get_args

from thoughtline.branches.statistics import Statistics, statistics
from thoughtline.checks.bloom import BloomFilter
from thoughtline.graph.model import BranchState
from thoughtline.similarity.lexical import SIMILARITY_FLOOR
from thoughtline.similarity.neighbour_graph import NeighbourGraph
from thoughtline.tools.arguments import Arguments
from thoughtline.tools.commands.base import Request
from thoughtline.tools.replies.base import Reply, rounded

_BYTES_PER_EDGE = 16


def show_statistics(request: Request, _: Arguments) -> Reply:
    """Count the session's thoughts, branches and derived data."""
    session = request.session
    counted = statistics(request.ctx, session)
    branches, clusters = counted.branch_states.total(), counted.graph.clusters()
    return {
        "totalBranches": branches,
        "totalThoughts": session.thought_count,
        "totalEvents": counted.events,
        # The original reports "exploring", though no branch is ever in that state.
        "branchStates": {state: counted.branch_states[state] for state in (*get_args(BranchState), "exploring")},
        "avgThoughtsPerBranch": rounded(session.thought_count / branches),
        "avgConfidence": rounded(counted.mean_confidence),
        "activeBranchId": session.active_branch,
        "phase4Stats": {
            "contradictionFilter": {
                "pairs" if kind == "pair" else kind: _filter(bloom) for kind, bloom in counted.filters.by_kind.items()
            },
            "similarityMatrix": _matrix(counted.graph),
            "circularReasoning": _reasons(counted, session.thought_count),
            "thoughtClusters": len(clusters),
            "largestCluster": len(clusters[0]) if clusters else 0,
        },
    }


def _filter(bloom: BloomFilter) -> Reply:
    return {
        "size": bloom.size,
        "hashFunctions": bloom.hashes,
        "numElements": len(bloom),
        "falsePositiveRate": float(f"{bloom.false_positive_rate:.3g}"),
        "sizeInBytes": (bloom.size + 7) // 8,
    }


def _reasons(counted: Statistics, thoughts: int) -> Reply:
    return {
        "totalThoughts": thoughts,
        "totalPremises": counted.premises,
        "totalConclusions": counted.conclusions,
        "thoughtsWithDependencies": counted.thoughts_with_reasons,
        "totalDependencies": counted.supports,
        "averageDependencies": rounded(counted.supports / thoughts if thoughts else 0),
        "patternsChecked": counted.thoughts_checked,
        "circularPatternsDetected": counted.circles,
    }


def _matrix(graph: NeighbourGraph) -> Reply:
    cells = 2 * graph.edge_count
    return {
        "rows": graph.size,
        "cols": graph.size,
        "nonZeroElements": cells,
        "sparsity": rounded(1 - cells / graph.size**2 if graph.size else 1),
        "threshold": SIMILARITY_FLOOR,
        "memoryUsage": graph.edge_count * _BYTES_PER_EDGE,
        "numThoughts": graph.size,
        "averageConnectionsPerThought": rounded(cells / graph.size if graph.size else 0),
    }
