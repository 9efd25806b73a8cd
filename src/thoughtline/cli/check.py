"""thoughtline check: replay a recording into a store in memory, and report what the checks find."""

from contextlib import closing

from thoughtline.cli.console import counted, fetch_models, plain, print_json, progress, say, terminal
from thoughtline.engine import Engine
from thoughtline.errors import ModelError
from thoughtline.models.catalogue import models_for
from thoughtline.models.download import prepared_folder
from thoughtline.sessions.findings import QuotedFinding
from thoughtline.settings import MEMORY_STORE, Settings
from thoughtline.sources.ingest import Ingestion
from thoughtline.sources.registry import read_items
from thoughtline.tools.replies.base import Reply
from thoughtline.tools.replies.warnings import warning

_FOUND, _NOT_FULLY_CHECKED = 1, 3


def run(settings: Settings, file: str, as_json: bool) -> int:
    items = read_items(file)
    if not all(prepared_folder(model, settings.models) for model in models_for(settings.language)):
        try:
            fetch_models(settings)
        except ModelError as error:
            say(str(error))
    scratch = settings.model_copy(update={"store": MEMORY_STORE, "checks": "wait", "recall": False})
    with closing(Engine(scratch)) as engine:
        ingestion = Ingestion(engine, file)
        with progress("Checking", len(items)) as update:
            for item in items:
                ingestion.add(item)
                update(advance=1)
        found = [_with_lines(quoted, ingestion.lines[session]) for session, quoted in ingestion.warnings()]
    if as_json:
        counts = {"thoughts": ingestion.thought_count, "sessions": len(ingestion.lines)}
        print_json(counts | {"findings": found, "unchecked": list(ingestion.unchecked)})
    else:
        _print(file, found, ingestion)
    return _FOUND if found else _NOT_FULLY_CHECKED if ingestion.unchecked else 0


def _with_lines(quoted: QuotedFinding, lines: dict[str, int]) -> Reply:
    shown = warning(quoted)
    for thought in shown["thoughts"]:
        thought["line"] = lines.get(thought["id"], 1)
    return shown | {"line": shown["thoughts"][-1]["line"]}


def _print(name: str, found: list[Reply], ingestion: Ingestion) -> None:
    console = terminal()
    for finding in found:
        place = plain(f"{name}:{finding['line']}: ", "bold")
        console.print(place + plain(finding["kind"], "bold red") + plain(f": {finding['message']}"), soft_wrap=True)
        for thought in finding["thoughts"]:
            console.print(plain(f"    line {thought['line']}: ", "dim") + plain(thought["quote"]), soft_wrap=True)
    for gap in ingestion.unchecked:
        console.print(plain(f"Not fully checked: {gap}.", "yellow"), soft_wrap=True)
    total = counted(len(found), "finding") if found else "No findings"
    console.print(plain(f"{total} in {ingestion.thought_count:,} thoughts."))
