"""Commands that score branches."""

from thoughtline.engine import scoring
from thoughtline.engine.scoring import Assessment
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies import Finish, Reply, rounded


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
    return {key: rounded(value) for key, value in numbers.items()} | {
        "quality": assessment.band,
        "issues": [advice.issue for advice in assessment.advice],
        "suggestions": [advice.suggestion for advice in assessment.advice],
    }


def evaluate(request: Request) -> Finish:
    branch = request.branch()

    def finish() -> Reply:
        assessment = scoring.assess(request.engine, request.session, branch.name)
        verdict = f"{assessment.band.capitalize()} ({assessment.score.overall:.2f}), judged by form rather than truth."
        return {
            "branchId": branch.name,
            "evaluation": evaluation(assessment),
            "interpretation": verdict if assessment.window else "This branch has no thoughts to score yet.",
        }

    return finish
