"""What a release stored must open in every later one. These fixtures are never made again or edited."""

import gzip
import json
from pathlib import Path

from tests.support import run_here
from thoughtline import Thoughtline

FORMAT_1 = Path(__file__).parent.parent / "fixtures/format-1"
EVERY_EVENT = {
    "goal",
    "recursion",
    "evaluation",
    "branch",
    "merge",
    "focus",
    "state",
    "thought",
    "retry",
    "link",
    "finding",
    "closed",
    "withdrawn",
}


def test_a_format_1_store_opens_whole_and_can_be_searched_and_continued(tmp_path, capsys):
    (tmp_path / "thoughtline.db").write_bytes(gzip.decompress((FORMAT_1 / "store.db.gz").read_bytes()))
    exported = json.loads((FORMAT_1 / "export.json").read_text())["thoughtline"]
    now = json.loads(run_here(capsys, tmp_path, "export", "checkout").out)["thoughtline"]
    assert now["events"] == exported["events"]
    assert "team" in run_here(capsys, tmp_path, "token", "list").out
    with Thoughtline(home=tmp_path, checks="off", project="shop") as memory:
        assert memory.search("inventory.sku")[0]["title"] == "Make checkout fast again."
        assert memory.think("And one more.", "checkout")["thoughtHistoryLength"] == 12


def test_a_format_1_export_is_imported_whole(tmp_path, capsys):
    exported = json.loads((FORMAT_1 / "export.json").read_text())["thoughtline"]
    assert {event["type"] for event in exported["events"]} == EVERY_EVENT
    session = run_here(capsys, tmp_path, "import", FORMAT_1 / "export.json").out.strip()
    assert json.loads(run_here(capsys, tmp_path, "export", session).out)["thoughtline"]["events"] == exported["events"]
