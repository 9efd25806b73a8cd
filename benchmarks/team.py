"""Thoughts recorded a second over HTTP, checks off: python -m benchmarks.team TRACES_FILE [--postgres URL]"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path

from evaluation import datasets
from evaluation.web import HttpCaller, serving_http
from thoughtline.sessions.tokens import create_token
from thoughtline.store.store import Store

AGENTS, SECONDS = 16, 10


def _work(caller: HttpCaller, texts: list[str], agent: int, until: float) -> int:
    session = None
    for done in count():
        if time.monotonic() > until:
            break
        number = done % 10 + 1
        text = f"{texts[(agent * 21 + done) % len(texts)]} ({agent}, {until}, {done})"
        session = caller.step(text, number, sessionId=session if number > 1 else None)["sessionId"]
    return done


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path)
    parser.add_argument("--postgres", metavar="URL")
    arguments = parser.parse_args()
    texts = [step for case in datasets.agent_traces(arguments.traces) for step in case.steps]
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack, ThreadPoolExecutor(AGENTS) as pool:
        location, replicas = arguments.postgres or f"{home}/thoughtline.db", []
        with closing(Store(location)) as store:
            token = create_token(store, "team")[1]
        for _ in range(2 if arguments.postgres else 1):
            replicas.append(
                stack.enter_context(serving_http(Path(home), THOUGHTLINE_STORE=location, THOUGHTLINE_RATE_LIMIT=0))
            )
            callers = [
                replicas[agent % len(replicas)].caller(token, Thoughtline_Caller=str(agent)) for agent in range(AGENTS)
            ]
            replicas[-1].caller(token).call("recall")
            until = time.monotonic() + SECONDS
            done = sum(pool.map(_work, callers, [texts] * AGENTS, range(AGENTS), [until] * AGENTS))
            print(f"{len(replicas)} replica(s), {AGENTS} agents: {done / SECONDS:.0f} thoughts a second", flush=True)


if __name__ == "__main__":
    main()
