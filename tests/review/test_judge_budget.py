"""Work is counted here, never timed."""

from contextlib import closing
from itertools import pairwise

from evaluation import datasets
from tests.support import InProcess
from thoughtline.models.onnx.judge import Judge, Verdict
from thoughtline.settings import Settings
from thoughtline.tools.toolbox import Toolbox


def test_a_thought_costs_at_most_five_pair_evaluations_however_long_the_session(tmp_path, models, monkeypatch):
    def count_only(judge, earlier, later):
        judge.calls += 1
        return Verdict(0, 0, 0)

    # Which pairs are chosen does not depend on the verdicts, and a thousand real ones would take minutes.
    monkeypatch.setattr(Judge, "compare", count_only)
    thoughts = [step for case in datasets.own_cases("traces*") for step in case.steps][:200]
    with closing(Toolbox(Settings(home=tmp_path, store="memory", models=models, checks="wait"))) as toolbox:
        tools, totals = InProcess(toolbox), [0]
        for thought in thoughts:
            tools.add(thought)
            totals.append(toolbox.engine.reviewer.models.judge.loaded.calls)
    assert max(after - before for before, after in pairwise(totals)) == 5
    assert len(thoughts) == 200
    assert totals[-1] <= 1_000
