"""Opening and scrolling a session of 5,000 thoughts, beside one of 50: python -m benchmarks.viewer TRACES_FILE"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.process import launched, percentile
from evaluation import datasets
from evaluation.client import environment, executable
from evaluation.web import serving_http

SCROLL = """async () => {
  const frames = [];
  for (let last = performance.now(); frames.length < 300; ) {
    main.scrollTop += 100;
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return frames;
}"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path)
    texts = [step for case in datasets.agent_traces(parser.parse_args().traces) for step in case.steps]
    with (
        tempfile.TemporaryDirectory() as home,
        launched(home=Path(home), THOUGHTLINE_CHECKS="off") as agent,
        serving_http(Path(home), "view", "--no-open") as viewer,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for size in (50, 5_000):
            events = [{"type": "branch", "name": f"b{at}", "parent": "main"} for at in range(size // 500 + 1)]
            events += (
                {"type": "thought", "id": f"{n:016x}", "tool": "branch", "number": n, "text": text}
                | {"branch": "main" if n % 7 else f"b{n // 500}"}
                for n, text in enumerate(islice(cycle(texts), size), 1)
            )
            export = Path(home) / "export.json"
            export.write_text(json.dumps({"thoughtline": {"version": 1, "tool": "branch", "events": events}}))
            command = [executable(), "import", export]
            session = subprocess.check_output(command, env=environment(Path(home)), text=True).strip()
            agent.call("recall", query="index it first")
            time.sleep(4)
            page, started = browser.new_page(viewport={"width": 1400, "height": 900}), time.perf_counter()
            page.goto(f"{viewer.url}/#/{session}")
            page.wait_for_selector(".thought")
            opened, frames = time.perf_counter() - started, page.evaluate(SCROLL)
            started = time.perf_counter()
            agent.step("One more.", size + 1, sessionId=session)
            facts = "main.querySelector('.facts').textContent.replace(',', '')"
            page.wait_for_function(f"() => {facts}.includes('{size + 1} thoughts')")
            print(
                f"{size:,} thoughts: opens in {opened:.2f} s; frames p50 {percentile(frames):.0f} ms, "
                f"p95 {percentile(frames, 95):.0f} ms; a new thought shows in {time.perf_counter() - started:.2f} s"
            )
            page.close()


if __name__ == "__main__":
    main()
