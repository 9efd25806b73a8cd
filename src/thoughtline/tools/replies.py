"""What all replies share: rounding, optional keys, and feedback."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pydantic.alias_generators import to_camel

from thoughtline.engine.engine import Engine
from thoughtline.engine.feedback import Feedback
from thoughtline.graph.model import Caller, Thought
from thoughtline.tools.recalled import recalled
from thoughtline.tools.warnings import message, warning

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

    @property
    def masking(self) -> bool:
        return self.engine.settings.masking


def figures(values: Any) -> Reply:
    """A dataclass of scores, with the wire's key names and no more digits than mean anything."""
    return {to_camel(name): rounded(value) for name, value in asdict(values).items()}


def rounded(value: float) -> float:
    short = round(float(value), 3)
    return int(short) if short.is_integer() else short


def present(values: Mapping[str, Any]) -> Reply:
    """Optional keys are left out when empty."""
    return {key: value for key, value in values.items() if value is not None and value not in ("", [], (), {})}


def with_feedback(reply: Reply, feedback: Feedback) -> Reply:
    warnings = [warning(finding, feedback.quoted) for finding in feedback.warnings]
    still_open = [
        {"id": finding.id, "kind": finding.kind, "message": message(finding, feedback.quoted)}
        for finding in feedback.still_open
    ]
    return reply | present(
        {
            "warnings": warnings,
            "openFindings": still_open,
            "recalled": recalled(feedback.recalled),
            "checks": feedback.checks,
        }
    )
