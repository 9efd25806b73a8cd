"""The sparse graph that joins each thought to its nearest earlier ones."""

from collections import defaultdict
from collections.abc import Sequence

_SAME_TOPIC = 0.5


class SimilarityGraph:
    """Nodes are thought positions, from 1 to `size`."""

    def __init__(self, size: int, edges: Sequence[tuple[int, int, float]]) -> None:
        self.size = size
        self.edge_count = len(edges)
        self._neighbours: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for first, second, similarity in edges:
            self._neighbours[first][second] = self._neighbours[second][first] = similarity

    def clusters(self) -> list[set[int]]:
        """Groups of two or more thoughts on one topic, largest first."""
        unseen, found = set(self._neighbours), []
        while unseen:
            frontier = [unseen.pop()]
            cluster = set(frontier)
            while frontier:
                near = self._neighbours[frontier.pop()].items()
                joined = [other for other, similarity in near if similarity >= _SAME_TOPIC and other in unseen]
                unseen.difference_update(joined)
                cluster.update(joined)
                frontier += joined
            found.append(cluster)
        return sorted((cluster for cluster in found if len(cluster) > 1), key=len, reverse=True)
