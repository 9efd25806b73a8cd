"""Commands that score branches."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from thoughtline.errors import InputError, short_repr
from thoughtline.graph.events import EvaluationConfigured
from thoughtline.graph.options import EvaluationOptions, merged
from thoughtline.scoring.assess import Assessment, assess
from thoughtline.sessions.branches import change, session_to_write
from thoughtline.tools.arguments import Arguments, Share, explain, is_blank
from thoughtline.tools.commands.base import OnBranch, Request
from thoughtline.tools.replies.base import Reply, drop_empty, rounded
from thoughtline.tools.replies.paging import encode

_PIVOT = "This branch scores under the pivot threshold: try another approach on a new branch."


def evaluation(assessment: Assessment) -> Reply:
    score = assessment.score
    numbers = {
        "score": score.overall,
        "coherenceScore": score.coherence,
        "contradictionScore": score.contradiction,
        "informationGain": score.information_gain,
        "goalAlignment": 0.5 if score.goal_alignment is None else score.goal_alignment,
        "confidenceGradient": score.confidence_gradient or 0,
        "redundancyScore": score.redundancy,
        "overallScore": score.overall,
    }
    return (
        {key: rounded(value) for key, value in numbers.items()}
        | {
            "quality": assessment.band,
            "issues": [advice.issue for advice in assessment.advice],
            "suggestions": [advice.suggestion for advice in assessment.advice]
            + ([_PIVOT] if assessment.should_pivot else []),
        }
        | drop_empty({"shouldPivot": assessment.should_pivot or None})
    )


def evaluate(request: Request, args: OnBranch) -> Reply:
    """Score how well a branch is reasoned."""
    assessment = assess(request.ctx, request.session, request.branch.name)
    verdict = f"{assessment.band.capitalize()} ({assessment.score.overall:.2f}), judged by form rather than truth."
    return {
        "branchId": request.branch.name,
        "evaluation": evaluation(assessment),
        "interpretation": verdict if assessment.window else "This branch has no thoughts to score yet.",
    }


class _Bands(Arguments):
    excellent: Share | None = None
    good: Share | None = None
    moderate: Share | None = None


class _Weights(Arguments):
    coherence: Share | None = None
    contradiction: Share | None = None
    information_gain: Share | None = None
    goal_alignment: Share | None = None
    confidence_gradient: Share | None = None
    redundancy: Share | None = None


class _Changes(Arguments):
    enabled: bool | None = None
    threshold: Share | None = None
    suggest_pivot_threshold: Share | None = None
    thresholds: _Bands | None = None
    weights: _Weights | None = None


def _config(options: EvaluationOptions) -> Reply:
    # "threshold" is the original's older name for the pivot threshold.
    return options.model_dump(by_alias=True) | {"threshold": options.suggest_pivot_threshold}


def _configure(request: Request, changes: Mapping[str, Any]) -> EvaluationOptions:
    try:
        options = merged(request.ctx.evaluation(request.session), changes)
    except ValidationError as error:
        raise explain(error, "command") from error
    if not request.has_session:
        request.switch_to(session_to_write(request.ctx, request.caller, None))
    request.session = change(request.ctx, request.caller, request.session, EvaluationConfigured(options=options))
    return options


def toggle_auto_eval(request: Request, _: Arguments) -> Reply:
    """Turn on or off the evaluation that comes with each added thought."""
    options = _configure(request, {"enabled": not request.ctx.evaluation(request.session).enabled})
    message = f"Adding a thought {'now' if options.enabled else 'no longer'} returns an evaluation in this session."
    return {"status": "success", "message": message, "config": _config(options)}


def config_auto_eval(request: Request, args: _Changes) -> Reply:
    """Set the session's thresholds and weights or, with no arguments, show them."""
    changes = args.model_dump(by_alias=True, exclude_none=True)
    changes = {key: value for key, value in changes.items() if value != {}}
    if "threshold" in changes:
        changes.setdefault("suggestPivotThreshold", changes.pop("threshold"))
    if not changes:
        if any(not is_blank(value) for value in request.data.values()):
            settings = encode(_config(request.ctx.evaluation(request.session)))
            raise InputError(
                f"command.data is {short_repr(request.data)}, which changes nothing. The settings are {settings}."
            )
        return {"status": "success", "currentConfig": _config(request.ctx.evaluation(request.session))}
    options = _configure(request, changes)
    return {"status": "success", "message": "Saved with this session.", "config": _config(options)}
