"""Do prompts and briefs keep what matters? python -m evaluation.compression DATA_FOLDER"""

import argparse
import json
import random
import tempfile
from collections import Counter
from pathlib import Path

from evaluation import datasets
from evaluation.client import Tools, serving


def fifth_prompt(tools: Tools, task: str, responses: list[str]) -> str:
    reply = tools.call("recursive_thinking", action="start", task=task, config={"maxDepth": 10})
    for response in responses:
        reply = tools.call(
            "recursive_thinking", action="iterate", sessionId=reply["sessionId"], response=response, confidence=0.5
        )
    return reply["prompt"]


def brief_of(tools: Tools, steps: list[dict]) -> dict:
    session = None
    for number, step in enumerate(steps, 1):
        session = tools.step(step["thought"], number, sessionId=session, revisesThought=step.get("revises"))[
            "sessionId"
        ]
    return tools.call("recall", sessionId=session)


def _count(tally: Counter[str], name: str, planted: list[dict], text: str, verbose: bool) -> None:
    for each in planted:
        found = each["key"] in text
        tally.update({name: found, f"{name}, of": 1})
        if verbose and found == name.startswith("superseded"):
            print(f"  {name}: {each['sentence']}")


def _among_traces(texts: list[str], planted: list[dict], rng: random.Random) -> list[str]:
    texts = list(texts)
    for each in planted:
        paragraphs = texts[at := rng.randrange(len(texts))].split("\n\n")
        paragraphs[rng.randrange(len(paragraphs))] += "\n\n" + each["sentence"]
        texts[at] = "\n\n".join(paragraphs)
    return texts


def measure(tools: Tools, data: Path, part: str, verbose: bool = False) -> Counter[str]:
    """Where no file is set aside, the first third of the rows is for tuning."""

    def rows(name: str) -> list[dict]:
        every = datasets.read_lines(datasets.CASES / f"{name}.jsonl")
        if (apart := datasets.CASES / f"{name}-set-aside.jsonl").exists():
            return every if part == "tune" else datasets.read_lines(apart)
        return every[: len(every) // 3] if part == "tune" else every[len(every) // 3 :]

    rng, tally, savings = random.Random(0), Counter[str](), []
    real = [
        step for case in datasets.agent_traces(data / "agent-traces.jsonl") for step in case.steps if "```" not in step
    ]
    for row in rows("refinements"):
        prompt = fifth_prompt(tools, row["task"], row["responses"])
        savings.append(1 - len(prompt) / sum(map(len, [row["task"], *row["responses"]])))
        _count(tally, "constraints in prompts", row["constraints"], prompt, verbose)
        mixed = _among_traces(rng.sample([step for step in real if len(step) > 900], 4), row["constraints"], rng)
        _count(
            tally,
            "constraints in prompts, among traces",
            row["constraints"],
            fifth_prompt(tools, row["task"], mixed),
            verbose,
        )
    for row in rows("long-sessions"):
        brief = brief_of(tools, row["steps"])
        _count(tally, "constraints in briefs", row["constraints"], json.dumps(brief, ensure_ascii=False), verbose)
        current = {key: value for key, value in brief.items() if key not in {"rejected", "maybeOutdated"}}
        _count(
            tally,
            "superseded claims shown as current",
            row["superseded"],
            json.dumps(current, ensure_ascii=False),
            verbose,
        )
        if verbose:
            print(json.dumps(brief, indent=1, ensure_ascii=False))
    print(
        f"The fifth prompt is smaller than its history by {sum(savings) / len(savings):.0%}; least {min(savings):.0%}"
    )
    for name in (name for name in tally if not name.endswith(", of")):
        print(f"{name}: {tally[name]} of {tally[f'{name}, of']}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["tune", "held-out"], default="held-out")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, serving(Path(home), THOUGHTLINE_CHECKS="wait") as server:
        measure(server, arguments.data, arguments.part, arguments.verbose)


if __name__ == "__main__":
    main()
