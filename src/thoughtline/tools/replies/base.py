"""What all replies share: rounding, optional keys, and feedback."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pydantic.alias_generators import to_camel

from thoughtline.engine import Engine
from thoughtline.feedback import Feedback, collect
from thoughtline.graph.model import Caller, Session, Thought
from thoughtline.tools.replies.recalled import recalled
from thoughtline.tools.replies.warnings import message, warning

Reply = dict[str, Any]
Finish = Callable[[], Reply]
"""The part of a call that may wait for checks. It runs after the call's writes, and holds up no other call."""
Show = Callable[[Thought, int, int | None], None]
"""Shows a thought to the person watching, with the expected total and the step it revises or branches from."""


@dataclass(frozen=True, slots=True)
class Call:
    engine: Engine
    caller: Caller
    show: Show
    arrived: float
    cancelled: threading.Event
    """Set once no one is waiting for the reply."""

    def feedback(
        self, session: Session, thought: Thought | None, *, needs: Sequence[str] = (), may_recall: bool = True
    ) -> Feedback:
        """Wait for the review as long as the settings allow, and take what is to be said."""
        if self.engine.settings.checks == "off":
            return Feedback()
        needs = [*needs, "embedder"] if session.goal else needs
        concluding = thought is not None and thought.concludes
        waiting = self.engine.reviewer.wait(session.id, concluding=concluding, needs=needs, since=self.arrived)
        # Each warning is said once, so it must not go into a reply that no one will read.
        return (
            Feedback()
            if self.cancelled.is_set()
            else collect(self.engine, session, thought, waiting, may_recall=may_recall)
        )

    @property
    def masking(self) -> bool:
        return self.engine.settings.masking


def figures(values: Any) -> Reply:
    """A dataclass of scores, with the wire's key names and no more digits than mean anything."""
    return {to_camel(name): rounded(value) for name, value in asdict(values).items()}


def rounded(value: float) -> float:
    short = round(float(value), 3)
    return int(short) if short.is_integer() else short


def drop_empty(values: Mapping[str, Any]) -> Reply:
    """Optional keys are left out when empty."""
    return {key: value for key, value in values.items() if value is not None and value not in ("", [], (), {})}


def with_feedback(reply: Reply, feedback: Feedback) -> Reply:
    warnings = [warning(finding, feedback.quoted) for finding in feedback.warnings]
    still_open = [
        {"id": finding.id, "kind": finding.kind, "message": message(finding, feedback.quoted)}
        for finding in feedback.still_open
    ]
    return reply | drop_empty(
        {
            "warnings": warnings,
            "openFindings": still_open,
            "recalled": recalled(feedback.recalled),
            "checks": feedback.checks,
        }
    )
