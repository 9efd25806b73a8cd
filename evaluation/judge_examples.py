"""Turning labelled cases into the pairs that the server would put to the judge."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from evaluation import datasets
from evaluation.datasets import Case
from thoughtline.checks.circular import argument
from thoughtline.checks.contradiction.candidates import Candidate, candidates, in_context
from thoughtline.models.interfaces import Embedder
from thoughtline.models.onnx.judge import OnnxJudge, word_argument, word_pair
from thoughtline.similarity.session_cache import ParsedSession, parts_of
from thoughtline.similarity.statement_table import StatementRow
from thoughtline.text import cues

_PAIRS_PER_THOUGHT = 4
# Look-alikes that state a different fact, and so are no repeat either.
_DIFFERENT_FACTS = {"other-thing", "changed", "wanted", "time", "refuted", "corrected", "conditional", "option"}
_DATED = re.compile(
    r"\b(?:was|were|had|did|after|again|this time|today|at present|currently|so far|yet|still|new)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Example:
    source: str
    earlier: str
    later: str
    conflict: bool | None
    same: bool | None
    circular: bool | None = None
    """None where the case does not say."""


def examples(data: Path, part: str, embedder: Embedder) -> list[Example]:
    rng = random.Random(0)

    def of(cases: list[Case]) -> list[Case]:
        return [case for case in cases if case.part == part]

    def some(found: list, count: int) -> list:
        return rng.sample(found, min(count, len(found)))

    def pairs(source: str, cases: list[Case]) -> tuple[list[Example], list[Example]]:
        found = [pair for case in cases for pair in _conflict_pairs(source, case, embedder)]
        return [example for example, named in found if named], [example for example, named in found if not named]

    traces = of(datasets.own_cases("traces*"))
    sound = of(datasets.sound_chains(data / "sound-chains.jsonl"))
    biographies = of(datasets.sentence_pairs(data / "self-contradictions.jsonl"))
    plants = of(datasets.own_cases("pairs-plants"))
    own_chains = of(datasets.own_cases("chains*"))
    plain = of(datasets.own_cases("pairs-plain*"))
    chains, asides = pairs("chains", own_chains)
    stories = pairs("self-contradictions", biographies)[0]
    repeats = of(datasets.own_cases("repeats*"))
    circles = of(datasets.own_cases("circles*"))
    sound_steps = [example for case in sound for example in _repeat_pairs("sound-repeats", case, embedder, 0.65)]
    planted = [datasets.plant(rng.choice(traces), pair, rng) for pair in [*plants, *some(plain, 80)]]

    def arguments(source: str, cases: list[Case]) -> list[Example]:
        return [example for case in cases for example in _arguments(source, case, embedder)]

    circling = arguments("circles", circles)
    return [
        *chains,
        *some(asides, 400),
        *filter(None, map(_without_the_change, own_chains)),
        *pairs("pairs", of(datasets.own_cases("pairs-engineering")))[0],
        *pairs("plain-pairs", plain)[0],
        *pairs("planted", planted)[0],
        *some(pairs("traces", traces)[1], 650),
        *some(pairs("sound-chains", sound)[1], 200),
        *(example for example in stories if example.conflict),
        *some([example for example in stories if not example.conflict], 450),
        *(example for case in repeats for example in _repeat_pairs("repeats", case, embedder, 0)),
        *some(sound_steps, 150),
        *circling,
        *some(arguments("sound-circles", sound), 120),
        *some(arguments("other-circles", [*traces, *some(own_chains, 200)]), 120),
    ]


def read(case: Case, embedder: Embedder) -> ParsedSession:
    reading = ParsedSession()
    for position, step in enumerate(case.steps):
        reading.add(position, str(position), step, embedder.embed(parts_of(step)))
    return reading


def is_named(case: Case, entry: StatementRow, sentence: str) -> bool:
    at = case.steps[entry.position].find(sentence) if sentence else -1
    return at >= 0 and entry.statement.start < at + len(sentence) and at < entry.statement.end


def _without_the_change(case: Case) -> Example | None:
    """Take away the action that changed a fact, and what is left conflicts. This makes the judge read the context."""
    both = f"{case.earlier} {case.later}"
    if case.tag != "changed" or cues.CHANGE.search(both) or _DATED.search(both) or cues.POINTS_BACK.match(case.later):
        return None
    return Example("unchanged", case.earlier, case.later, True, None)


def _arguments(source: str, case: Case, embedder: Embedder) -> Iterator[Example]:
    reading, last = read(case, embedder), len(case.steps) - 1
    for position in [last] if source == "circles" else range(len(case.steps)):
        found = argument(reading.table, position, reading.graph.strongest_cycle(position), OnnxJudge.max_chars)
        if found and sum(map(len, found.sentences)) <= OnnxJudge.max_chars:
            yield Example(source, *word_argument(found.sentences), None, None, case.kind == "circular")


def _conflict_pairs(source: str, case: Case, embedder: Embedder) -> Iterator[tuple[Example, bool]]:
    """Each pair with whether the case names it. Pairs that share a sentence with a conflict are unlabelled."""
    table = read(case, embedder).table

    def example(candidate: Candidate, conflict: bool, same: bool | None) -> Example:
        return Example(source, *word_pair(in_context(table, candidate)), conflict, same)

    conflict = case.kind == "contradiction"
    for position in range(1, len(case.steps)):
        found = candidates(table, position)
        named = [
            each
            for each in found
            if is_named(case, each.earlier, case.earlier) and is_named(case, each.later, case.later)
        ]
        if named:
            yield example(named[0], conflict, False if case.tag in _DIFFERENT_FACTS else None), True
        for each in found[:_PAIRS_PER_THOUGHT]:
            if each not in named and not (conflict and position == len(case.steps) - 1):
                yield example(each, False, None), False


def _repeat_pairs(source: str, case: Case, embedder: Embedder, floor: float) -> Iterator[Example]:
    """A step beside the one it repeats, or else beside the one it is most like."""
    vectors = embedder.embed(case.steps)
    for position in range(1 if floor else len(case.steps) - 1, len(case.steps)):
        similarities = vectors[:position] @ vectors[position]
        if similarities.max() >= floor:
            earlier = int(similarities.argmax()) if case.repeats is None else case.repeats
            yield Example(source, case.steps[earlier], case.steps[position], False, case.kind == "repeat")
