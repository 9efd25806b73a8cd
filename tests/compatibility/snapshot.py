"""Recording replies, and comparing them with the files in snapshots/."""

import difflib
import json
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "snapshots"

_WIDTH = 120
_SESSION_ID = re.compile(r"tl_[a-z2-9]{11}\b")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z|\d{4}-\d\d-\d\d( \d\d:\d\d)?")
_EPOCH_MILLISECONDS = range(10**12, 10**13)
_FIGURE = re.compile(r"(\d+\.\d+)")


class Recording:
    """Replies by script and label, without what differs from run to run.

    A label is "what was called: the case". surface.json pins reply keys by the part before the colon.
    """

    def __init__(self, home):
        self.home = home
        self.scripts = {}
        self.sessions = {}
        """Session ids by the names that stand for them in the snapshots."""

    def add(self, script, label, reply):
        entries = self.scripts.setdefault(script, {})
        assert label not in entries, f"{script} has two calls labelled {label!r}"
        entries[label] = self._steady(reply)

    def _steady(self, value):
        if isinstance(value, dict):
            return {key: self._steady(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._steady(item) for item in value]
        if isinstance(value, int) and value in _EPOCH_MILLISECONDS:
            return "<milliseconds>"
        if not isinstance(value, str):
            return value
        names = {session: f"<{name}>" for name, session in self.sessions.items()}
        text = _SESSION_ID.sub(lambda found: names.get(found[0], "<session>"), value)
        # Only the digits go, so that a change of format still shows.
        text = _TIME.sub(lambda found: re.sub(r"\d", "#", found[0]), text)
        return text.replace(str(self.home), "<home>")


def read(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def assert_matches(name, entries, *, tolerance, update):
    path = FOLDER / f"{name}.json"
    expected = read(name) if path.exists() else {}
    actual = _snapped(entries, expected, tolerance) if tolerance else entries
    if update:
        path.write_text(render(actual) + "\n", encoding="utf-8")
        return
    differences = [
        "\n".join(difflib.unified_diff(before, after, f"{label} (snapshot)", f"{label} (now)", lineterm=""))
        for label in expected | actual
        if (before := _lines(expected, label)) != (after := _lines(actual, label))
    ]
    if differences:
        summary = f"{len(differences)} of the calls in {path.name} changed. If that is meant, use --update-snapshots."
        pytest.fail("\n\n".join([summary, *differences]), pytrace=False)


def render(value, indent="", taken=0):
    """Indented JSON, with whatever fits on one line kept there."""
    flat = json.dumps(value, ensure_ascii=False)
    if not value or not isinstance(value, dict | list) or len(indent) + taken + len(flat) < _WIDTH:
        return flat
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + render(item, inner) for item in value) + f"\n{indent}]"
    heads = {f"{json.dumps(key, ensure_ascii=False)}: ": item for key, item in value.items()}
    lines = [inner + head + render(item, inner, len(head)) for head, item in heads.items()]
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _lines(entries, label):
    return render(entries[label]).splitlines() if label in entries else []


def _snapped(actual, expected, tolerance):
    """`actual`, with the expected figure wherever its own is near enough, so that only real changes remain."""
    match actual, expected:
        case dict(), dict():
            return {key: _snapped(item, expected.get(key), tolerance) for key, item in actual.items()}
        case list(), list():
            paired = [_snapped(*pair, tolerance) for pair in zip(actual, expected, strict=False)]
            return paired + actual[len(paired) :]
        case (bool(), _) | (_, bool()):
            return actual
        case int() | float(), int() | float():
            return expected if round(abs(actual - expected), 6) <= tolerance else actual
        case str(), str() if _FIGURE.search(actual):
            return expected if _snapped(_pieces(actual), _pieces(expected), tolerance) == _pieces(expected) else actual
    return actual


def _pieces(text):
    return [float(piece) if index % 2 else piece for index, piece in enumerate(_FIGURE.split(text))]
