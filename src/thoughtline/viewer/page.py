"""The viewer's files, and the same viewer as one file with a session inside it."""

import base64
import hashlib
import html
import json
import re
from pathlib import Path

from thoughtline.text.terminal import printable
from thoughtline.viewer.shapes import WholeSession

ASSETS = Path(__file__).with_name("assets")
# Each after the modules that it imports. Their top-level names are all different, so they can simply be joined.
_MODULES = ["dom", "source", "lanes", "thought", "timeline", "charts", "findings", "session", "sidebar", "main"]
_MODULE_SYNTAX = re.compile(r"^import .*\n|^export ", re.MULTILINE)


def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def offline_page(whole: WholeSession) -> str:
    script = "".join(_MODULE_SYNTAX.sub("", _asset(f"{name}.js")) for name in _MODULES)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = json.dumps(whole.model_dump(by_alias=True), separators=(",", ":")).replace("<", "\\u003c")
    head = [
        f"<title>{html.escape(printable(whole.session.title))}</title>",
        '<meta http-equiv="Content-Security-Policy" '
        f"content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'\">",
        f"<style>{_asset('frame.css')}{_asset('session.css')}</style>",
        f'<script type="application/json" id="embedded">{data}</script>',
        f'<script type="module">{script}</script>',
    ]
    before, _, after = re.split("<!-- /?assets -->", _asset("index.html"))
    return before + "\n".join(head) + after
