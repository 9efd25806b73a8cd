import json
from pathlib import Path

import pytest

from thoughtline.models.catalogue import EMBEDDER, JUDGE
from thoughtline.models.onnx.embedder import OnnxEmbedder
from thoughtline.models.onnx.judge import OnnxJudge

REFERENCE = json.loads(Path(__file__).with_name("reference_outputs.json").read_text())


def test_the_judge_matches_the_reference_implementation(models):
    judge = OnnxJudge(models / JUDGE.name)
    for row in REFERENCE["judge"]:
        verdict = judge.infer(row["earlier"], row["later"])
        asked = slice(2, 3) if row["earlier"] == "Is this circular?" else slice(0, 2)
        assert verdict[asked] == pytest.approx(row["verdict"][asked], abs=0.06), row


def test_the_embedder_matches_the_reference_implementation(models):
    embedder = OnnxEmbedder(models / EMBEDDER.name)
    for row in REFERENCE["embedder"]:
        first, second = embedder.embed(row["texts"])
        assert first @ second == pytest.approx(row["similarity"], abs=0.04), row
