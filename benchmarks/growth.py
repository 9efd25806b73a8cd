"""What a long session costs beside a short one: python -m benchmarks.growth"""

import statistics
import tempfile
import time
from pathlib import Path

from evaluation import datasets
from evaluation.client import Tools, serving

SIZES, SAMPLES = (200, 2_000), 25


def imported(tools: Tools, thoughts: list[str]) -> str:
    """A session of these thoughts, marked as already checked so that only indexing is left."""
    events = [
        {"type": "thought", "id": f"{number:016x}", "tool": "branch", "number": number, "text": text}
        for number, text in enumerate(thoughts, 1)
    ]
    return tools.command("import", data={"thoughtline": {"version": 1, "tool": "branch", "events": events}})[
        "sessionId"
    ]


def milliseconds(call, *arguments, **keywords) -> float:
    started = time.perf_counter()
    call(*arguments, **keywords)
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    thoughts = [step for case in datasets.own_cases("chains*") for step in case.steps]
    with tempfile.TemporaryDirectory() as home, serving(Path(home), THOUGHTLINE_CHECKS="wait") as server:
        sessions = [imported(server, thoughts[:size]) for size in SIZES]
        calls = {
            "add a thought": lambda session, text: server.add(text, sessionId=session),
            "evaluate": lambda session, _: server.command("evaluate", session),
            "findSimilar": lambda session, text: server.command("findSimilar", session, query=f"{text} {session}"),
        }
        for name, call in calls.items():
            rounds = [[milliseconds(call, session, text) for session in sessions] for text in thoughts[-SAMPLES:]]
            short, long = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name}: {short:.1f} ms at {SIZES[0]}, {long:.1f} ms at {SIZES[1]}, ratio {long / short:.2f}")


if __name__ == "__main__":
    main()
