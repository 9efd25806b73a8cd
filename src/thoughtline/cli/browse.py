"""thoughtline sessions, show and search"""

import argparse
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from datetime import datetime

from rich.console import Console, Group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from thoughtline.cli.console import find_session, plain, print_json, progress, say, terminal
from thoughtline.engine import Engine
from thoughtline.graph.model import MAIN, Scope
from thoughtline.settings import Settings
from thoughtline.text.words import clip
from thoughtline.viewer import views
from thoughtline.viewer.shapes import BranchView, SessionView, ThoughtView

_THOUGHT_CHARS = 400
_DEEPEST = 8
_STATUS_STYLES = {"concluded": "green", "unfinished": "yellow", "stopped unsure": "yellow"}
_BRANCH_STYLES = ["green", "magenta", "cyan", "yellow"]


def _local_time(iso: str) -> str:
    return f"{datetime.fromisoformat(iso).astimezone():%Y-%m-%d %H:%M}"


def sessions(settings: Settings, arguments: argparse.Namespace) -> None:
    with closing(Engine(settings)) as engine:
        page = views.session_list(
            engine, Scope(arguments.workspace, arguments.project), arguments.limit, arguments.offset
        )
    if arguments.json:
        print_json(page.model_dump(by_alias=True))
        return
    if not page.sessions:
        say("No sessions yet. `thoughtline install CLIENT` connects an agent; `thoughtline demo` shows one at work.")
        return
    console = terminal()
    console.width = console.width if console.is_terminal else 160
    table = Table(box=None, header_style="bold", pad_edge=False)
    for name in ("Session", "Written", "Steps", "Project"):
        table.add_column(
            name,
            no_wrap=True,
            justify="right" if name == "Steps" else "left",
            min_width=14 if name == "Session" else None,
        )
    table.add_column("Problem", ratio=1)
    for each in page.sessions:
        project = clip(each.project.replace("\\", "/").rstrip("/").rpartition("/")[2], 16)
        status = plain("" if each.status == "concluded" else f" ({each.status})", "yellow")
        table.add_row(
            plain(each.id, "cyan"),
            _local_time(each.updated),
            str(each.thought_count),
            plain(project),
            plain(clip(each.title, 90)) + status,
        )
    console.print(table)


def search(settings: Settings, arguments: argparse.Namespace) -> None:
    patient = replace(settings, checks="off" if settings.checks == "off" else "wait")
    with closing(Engine(patient)) as engine, progress("Indexing") as update:
        engine.reviewer.await_embedder()
        engine.indexer.catch_up(progress=lambda done: update(advance=done))
        scope = Scope(arguments.workspace, arguments.project)
        found = views.search(engine, scope, " ".join(arguments.query), min(arguments.limit, 200))
    if arguments.json:
        print_json(found.model_dump(by_alias=True))
        return
    console = terminal()
    for each in found.results:
        console.print(
            Text.assemble(
                plain(each.session.id, "cyan"),
                f"  {each.score:.2f}  {_local_time(each.session.updated)}  ",
                plain(each.session.status, _STATUS_STYLES[each.session.status]),
            )
        )
        console.print(Padding(plain(each.text), (0, 0, 1, 2), expand=False))
    if found.note:
        say(found.note)
    if not found.results:
        say("Nothing found.")


def show(settings: Settings, arguments: argparse.Namespace) -> None:
    with closing(Engine(settings)) as engine:
        whole = views.whole_session(
            engine, find_session(engine, arguments.workspace, arguments.session), rendered=False
        )
    if arguments.json:
        print_json(whole.model_dump(by_alias=True, exclude={"thoughts": {"__all__": {"html", "diff"}}}))
        return
    console, session = terminal(), whole.session
    console.print(plain(session.title, "bold"))
    facts = f"{session.id}  {session.project}  {_local_time(session.updated)}  {session.thought_count:,} thoughts  "
    console.print(plain(facts, "dim") + plain(session.status, _STATUS_STYLES[session.status]))
    if session.outcome and session.status == "concluded":
        console.print(plain("Conclusion: ", "bold green") + plain(session.outcome))
    console.print()
    console.print(_tree(session, whole.thoughts, None if arguments.full else _THOUGHT_CHARS))
    for finding in whole.findings:
        if finding.status == "open" and finding.sure:
            _print_finding(
                console,
                f"{finding.kind} {finding.id}",
                finding.message,
                [(each.number, each.quote) for each in finding.passages],
            )


def _print_finding(console: Console, name: str, message: str, quotes: list[tuple[int, str]]) -> None:
    console.print(plain(f"\n{name}: ", "bold red") + plain(message))
    for number, quote in quotes:
        console.print(Padding(plain(f"{number}: {quote}"), (0, 0, 0, 2), expand=False))


def _tree(session: SessionView, thoughts: list[ThoughtView], limit: int | None) -> Tree:
    """Each branch hangs under the thought that it left from."""
    by_branch, leaving = defaultdict(list), defaultdict(list)
    for thought in thoughts:
        by_branch[thought.branch].append(thought)
    for branch in session.branches[1:]:
        leaving[branch.fork_position].append(branch)
    styles = {branch.name: _BRANCH_STYLES[at % len(_BRANCH_STYLES)] for at, branch in enumerate(session.branches)} | {
        MAIN: "blue"
    }
    root = Tree(_branch_label(session.branches[0], "blue"), guide_style="dim")
    waiting = [(session.branches[0], root, 0), *((branch, None, 1) for branch in leaving[None])]
    for branch, node, depth in waiting:
        node = node or root.add(_branch_label(branch, styles[branch.name]))
        for thought in by_branch[branch.name]:
            leaf = node.add(_thought_label(thought, styles[branch.name], limit, is_dead=branch.state == "dead_end"))
            for child in leaving[thought.position]:
                under = leaf if depth < _DEEPEST else root
                waiting.append((child, under.add(_branch_label(child, styles[child.name])), depth + 1))
    return root


def _branch_label(branch: BranchView, style: str) -> Text:
    state = "" if branch.state == "active" else f"  {branch.state.replace('_', ' ')}"
    reason = f": {clip(branch.reason, 200)}" if branch.reason else ""
    return plain(clip(branch.name, 100), f"bold {style}") + plain(state + reason, "dim")


def _thought_label(thought: ThoughtView, style: str, limit: int | None, *, is_dead: bool) -> Group:
    notes = [
        f"revises {thought.revises.number}" if thought.revises else "",
        "superseded" if thought.superseded else "",
        thought.kind or "",
    ]
    label = plain(f"{thought.number} ", f"bold {style}") + plain(
        "".join(f"[{note}] " for note in notes if note), "italic dim"
    )
    text = thought.text if limit is None else clip(thought.text, limit)
    return Group(label + plain(text, "dim" if thought.superseded or is_dead else ""))
