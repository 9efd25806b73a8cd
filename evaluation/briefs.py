"""Does the memory say what the agent said? python -m evaluation.briefs DATA_FOLDER"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from evaluation import datasets
from evaluation.client import Tools, serving

PARTS = {"tune": "briefs.jsonl", "set-aside": "briefs-set-aside.jsonl"}


def record(tools: Tools, rows: list[dict]) -> list[str]:
    aliases = [tools.chain(row["steps"], conclude=True)[0]["sessionId"] for row in rows]
    return [tools.call("recall", sessionId=alias)["sessionId"] for alias in aliases]


def _has(brief: dict, phrase: str, *keys: str) -> bool:
    return any(phrase in " ".join(line.split()) for key in keys for line in brief.get(key, []))


def judge(row: dict, brief: dict, title: str) -> dict[str, dict[str, bool]]:
    """For each measure, whether it is true of each of the row's phrases."""
    marked, anywhere = row.get("marked", []), json.dumps(brief, ensure_ascii=False)
    misfiled = [phrase for phrase in row["never_rejected"] + row["holds"] if _has(brief, phrase, "rejected")]
    return {
        "sessions that show a true finding as rejected": {"; ".join(misfiled): bool(misfiled)},
        "cause, fix or decision kept": {
            phrase: _has(brief, phrase, "conclusions", *([] if phrase in marked else ["facts"]))
            for phrase in row["holds"]
        },
        "the same, under either key": {phrase: _has(brief, phrase, "conclusions", "facts") for phrase in row["holds"]},
        "ideas given up that are in rejected": {phrase: _has(brief, phrase, "rejected") for phrase in row["rejected"]},
        "ideas given up that are only in conclusions": {
            phrase: _has(brief, phrase, "conclusions") and not _has(brief, phrase, "rejected")
            for phrase in row["rejected"]
        },
        "constraints kept": {phrase: phrase in anywhere for phrase in row["constraints"]},
        "titles that name the subject": {row["subject"]: row["subject"].lower() in title.lower()}
        if "subject" in row
        else {},
    }


def measure_briefs(tools: Tools, rows: list[dict], ids: list[str], verbose: bool) -> None:
    true, asked = Counter[str](), Counter[str]()
    for row, session in zip(rows, ids, strict=True):
        title = "".join(each["title"] for each in tools.call("recall", query=row["steps"][0], limit=1)["results"])
        for name, outcomes in judge(row, tools.call("recall", sessionId=session), title).items():
            true[name] += sum(outcomes.values())
            asked[name] += len(outcomes)
            for phrase, outcome in outcomes.items() if verbose else []:
                print(f"  {session} {name}: {outcome}: {phrase}")
    for name in filter(asked.get, asked):
        print(f"{name}: {true[name]} of {asked[name]} ({true[name] / asked[name]:.0%})")


def measure_notes(tools: Tools, rows: list[dict], ids: list[str]) -> None:
    def recalled(problem: str) -> list[str]:
        return [
            note["sessionId"]
            for note in tools.call("recursive_thinking", action="start", task=problem).get("recalled", [])
        ]

    others = {
        "unrelated": [row["unrelated"] for row in datasets.read_lines(datasets.CASES / "recall-set-aside.jsonl")],
        "same-field": [row["neighbour"] for row in rows],
    }
    reworded = sum(session in recalled(row["reworded"]) for row, session in zip(rows, ids, strict=True))
    print(f"reworded problems that bring up their session: {reworded} of {len(rows)} ({reworded / len(rows):.0%})")
    for kind, problems in others.items():
        count = sum(bool(recalled(problem)) for problem in problems)
        print(f"{kind} problems that bring up anything: {count} of {len(problems)} ({count / len(problems):.0%})")


def print_real_notes(tools: Tools, data: Path) -> None:
    """Replay the real traces in one project, and print each note that they are given, for reading."""
    for case in datasets.agent_traces(data / "agent-traces.jsonl"):
        for reply in tools.chain(case.steps, conclude=True):
            for note in reply.get("recalled", []):
                print(json.dumps(note, ensure_ascii=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=[*PARTS, "real-notes"], default="set-aside")
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, serving(Path(home), THOUGHTLINE_CHECKS="wait") as server:
        if arguments.part == "real-notes":
            print_real_notes(server, arguments.data)
            return
        rows = datasets.read_lines(datasets.CASES / PARTS[arguments.part])
        ids = record(server, rows)
        measure_briefs(server, rows, ids, arguments.verbose)
        measure_notes(server, rows, ids)


if __name__ == "__main__":
    main()
