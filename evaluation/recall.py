"""Does recall find the right session, and keep quiet otherwise? python -m evaluation.recall DATA_FOLDER"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from evaluation import datasets
from evaluation.client import Tools, serving
from thoughtline import Thoughtline
from thoughtline.models.catalogue import EMBEDDERS
from thoughtline.models.download import fetch
from thoughtline.models.onnx.embedder import OnnxEmbedder
from thoughtline.settings import load_settings


def _store(home: Path, chains: list[list[str]]) -> list[str]:
    """Each chain as a finished session. Imported as already checked, since the judge has no part in this."""
    ids = []
    with Thoughtline(home=home, store=home / "thoughtline.db", project="past", checks="off") as memory:
        for steps in chains:
            events = [
                {"type": "thought", "id": f"{n:016x}", "tool": "sequential", "number": n, "text": text}
                for n, text in enumerate(steps, 1)
            ]
            events[-1]["concludes"] = True
            data = {"thoughtline": {"version": 1, "tool": "sequential", "events": events}}
            ids.append(memory.call("branch-thinking", command={"type": "import", "data": data})["sessionId"])
    return ids


def _report(row: dict) -> str:
    return f"{row['title']}\n{row['text']}"


def _reminded(tools: Tools, problem: str) -> set[str]:
    """A task opens a session that has no thought yet, and so is never recalled by the problems after it."""
    return {
        note["sessionId"] for note in tools.call("recursive_thinking", action="start", task=problem).get("recalled", [])
    }


def _share(name: str, outcomes: list[object]) -> None:
    print(
        f"{name}: {sum(map(bool, outcomes))} of {len(outcomes)} ({np.mean(list(map(bool, outcomes))):.0%})", flush=True
    )


def duplicates(home: Path, data: Path) -> None:
    queries = datasets.read_lines(data / "bug-queries.jsonl")
    asked = {row["id"] for row in queries}
    reports = [row for row in datasets.read_lines(data / "bug-reports.jsonl") if row["id"] not in asked]
    ids = dict(zip((row["id"] for row in reports), _store(home, [[_report(row)] for row in reports]), strict=True))
    true = [{ids.get(each) for each in row["cluster"]} for row in queries]
    with serving(home, THOUGHTLINE_CHECKS="wait", THOUGHTLINE_PROJECT="past") as server:
        found = [
            [each["sessionId"] for each in server.call("recall", query=_report(row))["results"]] for row in queries
        ]
        _share("A duplicate is in the top 5", [right & set(top) for right, top in zip(true, found, strict=True)])
        _share("A duplicate is first", [right & set(top[:1]) for right, top in zip(true, found, strict=True)])
        unasked = [right & _reminded(server, _report(row)) for right, row in zip(true, queries, strict=True)]
        _share("A duplicate is recalled unasked", unasked)
        unrelated = [row["unrelated"] for row in datasets.read_lines(datasets.CASES / "recall-set-aside.jsonl")]
        _share("Unrelated problems that bring up a bug report", [_reminded(server, each) for each in unrelated])


def unasked(home: Path, language: str) -> None:
    rows = datasets.read_lines(datasets.CASES / "recall-set-aside.jsonl")
    ids = _store(home, [row["steps"] for row in rows])
    with serving(home, THOUGHTLINE_CHECKS="wait", THOUGHTLINE_PROJECT="past", THOUGHTLINE_LANGUAGE=language) as server:
        for kind in ("unrelated", "neighbour"):
            _share(
                f"{language}: {kind} problems that bring up anything", [_reminded(server, row[kind]) for row in rows]
            )
        right = [session in _reminded(server, row["reworded"]) for session, row in zip(ids, rows, strict=True)]
        _share(f"{language}: reworded problems that bring up their session", right)


def _ranks(values: np.ndarray) -> np.ndarray:
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[group]


def languages(data: Path) -> None:
    embedder = OnnxEmbedder(fetch(EMBEDDERS["multilingual"], load_settings().models))
    for name in ("sts-de", "sts-zh"):
        rows = datasets.read_lines(data / f"{name}.jsonl")
        first, second = (embedder.embed([row[side] for row in rows]) for side in "ab")
        likeness = (first * second).sum(axis=1)
        rated = np.array([row["score"] for row in rows])
        print(f"{name}: Spearman {np.corrcoef(_ranks(likeness), _ranks(rated))[0, 1]:.3f}")


def main() -> None:
    parts = {
        "duplicates": duplicates,
        "unasked": lambda home, _: unasked(home, "english"),
        "unasked-multilingual": lambda home, _: unasked(home, "multilingual"),
        "languages": lambda _, data: languages(data),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as home:
            parts[name](Path(home), arguments.data)


if __name__ == "__main__":
    main()
