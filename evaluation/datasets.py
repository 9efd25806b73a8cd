"""The labelled cases, and which part of them may be trained on."""

import hashlib
import json
import random
from dataclasses import dataclass, replace
from pathlib import Path

from thoughtline.text.sentences import sentences

CASES = Path(__file__).parent / "cases"


@dataclass(frozen=True)
class Case:
    kind: str
    steps: tuple[str, ...]
    tag: str = ""
    earlier: str = ""
    later: str = ""
    repeats: int | None = None
    part: str = "held-out"
    """`train` fits the judge, `tune` sets thresholds, and `held-out` is only ever measured."""


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def _bucket(key: str, buckets: int) -> int:
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) % buckets


def own_cases(pattern: str) -> list[Case]:
    """The project's model-labelled cases. A hash of the text sets a third aside."""
    cases = []
    for path in sorted(CASES.glob(f"{pattern}.jsonl")):
        for row in read_lines(path):
            steps = tuple(row.pop("steps"))
            if path.stem.startswith("pairs"):
                row |= {"earlier": steps[0], "later": steps[1]}
            # A twin differs from the row before it only in its ending, so the two stay together.
            if row["tag"] != "twin":
                bucket = _bucket(steps[0], 12)
            part = "held-out" if bucket < 4 else "tune" if bucket == 4 else "train"
            cases.append(Case(steps=steps, part=part, **row))
    return cases


def sentence_pairs(path: Path) -> list[Case]:
    """Rows of {a, b, contradicts}. Rows with a topic are split by it, since one topic's sentences recur."""
    cases = []
    for row in read_lines(path):
        part = "held-out"
        if "topic" in row:
            part = ["train", "tune", "held-out"][_bucket(row["topic"], 3)]
        kind = "contradiction" if row["contradicts"] else "fine"
        cases.append(Case(kind, (row["a"], row["b"]), earlier=row["a"], later=row["b"], part=part))
    return cases


def labelled_chains(path: Path) -> list[Case]:
    return [Case(row["kind"], tuple(row["steps"])) for row in read_lines(path)]


def sound_chains(path: Path) -> list[Case]:
    parts = ["train", "train", "tune", "held-out", "held-out", "held-out"]
    return [
        Case("fine", tuple(row["steps"]), tag=row["source"], part=parts[_bucket(row["problem"], len(parts))])
        for row in read_lines(path)
    ]


def agent_traces(path: Path) -> list[Case]:
    return [Case("trace", tuple(call["thought"] for call in row["calls"])) for row in read_lines(path)]


def plant(chain: Case, pair: Case, rng: random.Random) -> Case:
    """The chain with the pair's two sentences slipped into two of its thoughts, each after a sentence of prose."""
    steps = list(chain.steps)
    for at, planted in zip(sorted(rng.sample(range(len(steps)), 2)), pair.steps, strict=True):
        text = steps[at]
        ends = [found.end for found in sentences(text) if found.role == "prose" and found.text.endswith(".")]
        cut = rng.choice(ends) if ends else len(text)
        steps[at] = text[:cut] + (" " if ends else "\n\n") + planted + text[cut:]
    return replace(pair, steps=tuple(steps), tag="planted")
