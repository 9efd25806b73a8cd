"""rat: numbered steps, each with its scores."""

from dataclasses import replace

from thoughtline.scoring.assess import rate
from thoughtline.tools import sequential
from thoughtline.tools.call import Call, Pending
from thoughtline.tools.definitions import StepArguments
from thoughtline.tools.replies.base import Reply, figures, rounded


def begin(call: Call, arguments: StepArguments) -> Pending:
    step = sequential.begin(call, arguments, "rat")

    def answer() -> Reply:
        assert step.session
        assert step.thought
        rating = rate(call.engine, step.session, step.thought)
        return step.answer() | {
            "metrics": figures(rating.metrics),
            "confidence": rounded(rating.confidence),
            "analytics": figures(rating.analytics),
            "timestamp": step.session.updated_at,
        }

    return replace(step, answer=answer, last_keys=("metrics", "confidence", "analytics", "timestamp"))
