"""rat: numbered steps, each with its scores."""

from thoughtline.scoring.assess import rate
from thoughtline.tools import sequential
from thoughtline.tools.definitions import StepArguments
from thoughtline.tools.replies.base import Call, Finish, Reply, figures, rounded


def begin(call: Call, arguments: StepArguments) -> Finish:
    recorded = sequential.record(call, arguments, "rat")

    def finish() -> Reply:
        reply = sequential.reply(call, arguments, recorded)
        rating = rate(call.engine, recorded.session, recorded.thought)
        return reply | {
            "metrics": figures(rating.metrics),
            "confidence": rounded(rating.confidence),
            "analytics": figures(rating.analytics),
            "timestamp": recorded.session.updated_at,
        }

    return finish
