"""thoughtline check: replay a recording into a store in memory, and report what the checks find."""

import json
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from thoughtline.cli.console import counted, fetch_models, plain, print_json, progress, say, terminal
from thoughtline.errors import InputError, ModelError
from thoughtline.feedback import quoted_thoughts
from thoughtline.graph.model import Caller
from thoughtline.models.catalogue import models_for
from thoughtline.models.download import prepared_folder
from thoughtline.sessions import findings
from thoughtline.settings import MEMORY_STORE, Settings
from thoughtline.sources.recordings import STEP, RecordedCall, read_calls
from thoughtline.tools.arguments import spelling_free
from thoughtline.tools.replies.warnings import warning
from thoughtline.tools.toolbox import Toolbox

_FOUND, _NOT_FULLY_CHECKED = 1, 3
_PARALLEL_CHAINS = 8


def run(settings: Settings, file: str, as_json: bool) -> int:
    calls = read_calls(file)
    if not all(prepared_folder(model, settings.models) for model in models_for(settings.language)):
        try:
            fetch_models(settings)
        except ModelError as error:
            say(str(error))
    scratch = settings.model_copy(update={"store": MEMORY_STORE, "checks": "wait", "recall": False, "tools": ()})
    with closing(Toolbox(scratch)) as toolbox:
        replay = _Replay(toolbox, file)
        with progress("Checking", len(calls)) as update:
            for call in calls:
                replay.send(call)
                update(advance=1)
        found = list(replay.findings())
    if as_json:
        counts = {"thoughts": len(replay.lines), "sessions": len(replay.sessions)}
        print_json(counts | {"findings": found, "unchecked": list(replay.gaps)})
    else:
        _print(file, found, replay)
    return _FOUND if found else _NOT_FULLY_CHECKED if replay.gaps else 0


class _Replay:
    def __init__(self, toolbox: Toolbox, name: str) -> None:
        self._toolbox = toolbox
        self._name = name
        self._known: dict[tuple[int, str], str] = {}
        """The ids in a recording are another server's; each stands for the session that its first call went to."""
        self.sessions: dict[str, None] = {}
        self.lines: dict[tuple[str, str], int] = {}
        self.gaps: dict[str, None] = {}

    def send(self, call: RecordedCall) -> None:
        given = {key: value for key, value in call.arguments.items() if spelling_free(key) != "sessionid"}
        recorded = next((str(call.arguments[key]) for key in call.arguments.keys() - given if call.arguments[key]), "")
        known, caller = self._known.get((call.chain, recorded)), Caller(str(call.chain))
        with self._toolbox.engine.store.read() as tx:
            unclaimed = {route.session for route in tx.routes.recent(caller, _PARALLEL_CHAINS)} - {
                *self._known.values()
            }
        if recorded and not known:
            # A first call has no id yet, so a new id may belong to a session that has none; never to one that has.
            caller = caller if unclaimed and given.get("thoughtNumber") != 1 else Caller(f"{call.chain}/{recorded}")
            known = next(iter(unclaimed)) if len(unclaimed) == 1 and caller.id == str(call.chain) else None
        # rat's scores are not wanted here, and its steps are sequential_thinking's.
        tool = STEP if call.tool == "rat" else call.tool
        result = self._toolbox.begin(caller, tool, given | {"sessionId": known})()
        reply = json.loads(result.text)
        if result.failed and (tool == STEP or given.keys() & {"content", "response"}):
            raise InputError(f"{self._name}, line {call.line}: {reply['error']}")
        if session := reply.get("sessionId"):
            self.sessions[session] = None
            if recorded:
                self._known[call.chain, recorded] = session
            with self._toolbox.engine.store.read() as tx:
                for thought in tx.graph.recent_thoughts(session, 1):
                    self.lines.setdefault((session, thought.id), call.line)
        if "checks" in reply:
            self.gaps[reply["checks"]] = None

    def findings(self) -> Iterator[dict[str, Any]]:
        """Give the findings that would have been warned of, and that no later step settled."""
        for session in self.sessions:
            with self._toolbox.engine.store.read() as tx:
                sure = [finding for finding in findings.open_findings(tx, session) if finding.sure]
                quoted = quoted_thoughts(tx, session, sure)
            for finding in sure:
                shown = warning(finding, quoted)
                for thought in shown["thoughts"]:
                    thought["line"] = self.lines.get((session, thought["id"]), 1)
                yield shown | {"line": shown["thoughts"][-1]["line"]}


def _print(name: str, found: list[dict[str, Any]], replay: _Replay) -> None:
    console = terminal()
    for finding in found:
        place = plain(f"{name}:{finding['line']}: ", "bold")
        console.print(place + plain(finding["kind"], "bold red") + plain(f": {finding['message']}"), soft_wrap=True)
        for thought in finding["thoughts"]:
            console.print(plain(f"    line {thought['line']}: ", "dim") + plain(thought["quote"]), soft_wrap=True)
    for gap in replay.gaps:
        console.print(plain(f"Not fully checked: {gap}.", "yellow"), soft_wrap=True)
    total = counted(len(found), "finding") if found else "No findings"
    console.print(plain(f"{total} in {len(replay.lines):,} thoughts."))
