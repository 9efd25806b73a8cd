"""Time from launch to the tool list, beside a bare SDK server: python -m benchmarks.handshake"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evaluation.client import environment, executable

ROUNDS = 15
GREETING = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
MESSAGES = [
    {"id": 1, "method": "initialize", "params": GREETING},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def seconds_to_tool_list(command: list[str], home: Path) -> float:
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(home)) as process:
        for message in MESSAGES:
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()
            if "id" in message:
                assert "result" in json.loads(process.stdout.readline())
        return time.perf_counter() - started


def main() -> None:
    commands = [sys.executable, str(Path(__file__).with_name("bare_server.py"))], [executable(), "serve"]
    with tempfile.TemporaryDirectory() as home:
        rounds = [[seconds_to_tool_list(command, Path(home)) for command in commands] for _ in range(ROUNDS)]
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"Median of {ROUNDS}: bare SDK {bare:.2f} s, Thoughtline {ours:.2f} s, ratio {ours / bare:.2f}")


if __name__ == "__main__":
    main()
