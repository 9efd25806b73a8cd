import json
from pathlib import Path

import pytest

from thoughtline.models.catalogue import EMBEDDER, JUDGES
from thoughtline.models.download import fetch
from thoughtline.models.onnx.embedder import OnnxEmbedder
from thoughtline.models.onnx.judge import OnnxJudge

REFERENCE = json.loads(Path(__file__).with_name("reference_outputs.json").read_text())


@pytest.mark.parametrize("language", ["english", pytest.param("multilingual", marks=pytest.mark.multilingual)])
def test_the_judge_matches_the_reference_implementation(models, language):
    judge = OnnxJudge(fetch(JUDGES[language], models))
    for row in REFERENCE[language]:
        chances = judge.infer(row["earlier"], row["later"])
        assert {name: chances[name] for name in row["chances"]} == pytest.approx(row["chances"], abs=0.06), row


def test_the_embedder_matches_the_reference_implementation(models):
    embedder = OnnxEmbedder(models / EMBEDDER.name)
    for row in REFERENCE["embedder"]:
        first, second = embedder.embed(row["texts"])
        assert first @ second == pytest.approx(row["similarity"], abs=0.04), row
