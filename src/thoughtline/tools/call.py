"""What a tool is given, and what it hands back once the call is recorded."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from thoughtline.engine import Engine
from thoughtline.graph.model import Caller, Session, Thought
from thoughtline.tools.replies.base import Reply

Show = Callable[[Thought, int, int | None], None]
"""Shows a thought to the person watching, with the expected total and the step it revises or branches from."""


@dataclass(frozen=True, slots=True)
class Call:
    engine: Engine
    caller: Caller
    show: Show = lambda *_: None
    arrived: float = field(default_factory=time.monotonic)
    cancelled: threading.Event = field(default_factory=threading.Event)
    """Set once no one is waiting for the reply."""


@dataclass(frozen=True, slots=True)
class Pending:
    """A call whose writes are committed, and whose reply waits for the checks."""

    answer: Callable[[], Reply]
    session: Session | None = None
    """The session to wait for and give feedback on."""
    thought: Thought | None = None
    receipt: Reply | None = None
    """The reply if `answer` fails, so that a call that stored something is not reported as failed."""
    needs: Sequence[str] = ()
    may_recall: bool = True
    last_keys: Sequence[str] = ()
    """Keys that go after the feedback."""
    writes_late: bool = False
    """`answer` writes too, so later calls must wait for it."""
