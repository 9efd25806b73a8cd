"""Work is counted here, never timed."""

from itertools import pairwise

from evaluation import datasets
from tests.support import InProcess, kinds
from thoughtline.branches.compare import compare_branches, profiles
from thoughtline.checks.base import BudgetedJudge
from thoughtline.models.interfaces import ClaimPair
from thoughtline.review.stages import JUDGE_CALLS_PER_THOUGHT
from thoughtline.sessions.lookup import named_session


def test_a_thought_costs_a_bounded_number_of_judge_calls_however_long_the_session(checked, judge):
    thoughts = [step for case in datasets.own_cases("traces*") for step in case.steps][:100]
    totals = [0]
    for thought in thoughts:
        checked.add(thought)
        totals.append(judge.calls)
    assert max(after - before for before, after in pairwise(totals)) in range(5, JUDGE_CALLS_PER_THOUGHT + 1)


def test_what_is_asked_past_a_budget_goes_unanswered(judge):
    budgeted = BudgetedJudge(judge, 2)
    assert len(budgeted.compare([ClaimPair("It is on.", "It is off.")] * 3)) == 2
    assert budgeted.compare([ClaimPair("It is on.", "It is off.")]) == []
    assert budgeted.circular(["It is on because it is on."]) == 0
    assert judge.calls == 2


def test_commands_that_use_the_judge_take_nothing_from_a_review(checked, judge):
    other = InProcess(checked.toolbox)
    for number in range(6):
        other.add(f"Replica {number} of the orders database lags behind.", branchId="lag")
        other.add(f"Replica {number} of the orders database keeps up.", branchId="fine")
    checked.step("The connection pool holds 10 connections.", 1)
    engine, circular = checked.toolbox.engine, judge.circular
    session = named_session(engine, other.caller, other.command("list")["sessionId"])

    def while_a_command_runs(sentences):
        judge.circular = circular
        before = judge.calls
        compare_branches(engine, session, *profiles(engine, session))
        assert judge.calls - before > 5
        return circular(sentences)

    # The circle check asks first, so the command runs in the middle of this thought's review.
    judge.circular = while_a_command_runs
    reply = checked.step("In the connection pool there are 50 connections. It is big because it is large.", 2)
    assert judge.circular is circular
    assert kinds(reply) == ["contradiction"]
