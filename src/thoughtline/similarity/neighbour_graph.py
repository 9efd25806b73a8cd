"""The sparse graph that joins each thought to its nearest earlier ones."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

_SAME_TOPIC = 0.5
_STEP_COST = 0.03


class NeighbourGraph:
    """Nodes are thought positions, from 1 to `size`."""

    def __init__(self, size: int, edges: Sequence[tuple[int, int, float]]) -> None:
        self.size = size
        self.edge_count = len(edges)
        self._neighbours: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for first, second, similarity in edges:
            self._neighbours[first][second] = self._neighbours[second][first] = similarity

    def path(self, start: int, end: int) -> list[tuple[int, float]]:
        """Find a path of positions, each with its similarity to the one before. Small steps are preferred to a leap."""
        came_from: dict[int, int] = {}
        frontier = [(0.0, start, start)]
        while frontier and end not in came_from:
            cost, here, previous = heapq.heappop(frontier)
            if here not in came_from:
                came_from[here] = previous
                for other, similarity in self._neighbours[here].items():
                    if other not in came_from:
                        heapq.heappush(frontier, (cost + _STEP_COST + (1 - similarity) ** 3, other, here))
        if end not in came_from:
            return []
        steps = []
        while end != start:
            steps.append((end, self._neighbours[end][came_from[end]]))
            end = came_from[end]
        return [(start, 1.0), *reversed(steps)]

    def clusters(self) -> list[set[int]]:
        """Find groups of two or more thoughts on one topic, largest first."""
        unseen, found = set(self._neighbours), []
        while unseen:
            cluster = [unseen.pop()]
            for member in cluster:  # The list grows as it is read.
                near = self._neighbours[member].items()
                joined = [other for other, similarity in near if similarity >= _SAME_TOPIC and other in unseen]
                unseen.difference_update(joined)
                cluster += joined
            found.append(set(cluster))
        return sorted((cluster for cluster in found if len(cluster) > 1), key=len, reverse=True)
