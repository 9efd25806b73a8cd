"""Builds an embedder's ONNX graph from BERT weights, for a model that is published without one."""

import math
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto
from safetensors.numpy import load_file

from thoughtline.models.build.graph import GraphBuilder, Tensors
from thoughtline.models.onnx.embedder import GRAPH_FILE, WORDS_FILE
from thoughtline.vectors import DIMENSIONS

_LAYERS, _HEADS, _EPSILON = 12, 12, 1e-12


def build_embedder(weights_file: Path, folder: Path) -> None:
    weights = load_file(weights_file)
    np.save(folder / WORDS_FILE, weights.pop("embeddings.word_embeddings.weight").astype(np.float16))
    onnx.save(_Builder(weights, _HEADS, _EPSILON).model(), folder / GRAPH_FILE)


class _Builder(GraphBuilder):
    def model(self) -> onnx.ModelProto:
        token_type = self._get("embeddings.token_type_embeddings.weight")[0]
        placed = self._get("embeddings.position_embeddings.weight") + token_type
        x = self._norm(self._op("Add", "words", self._op("Gather", placed, "positions")), "embeddings")
        for layer in range(_LAYERS):
            at = f"encoder.layer.{layer}"
            query, key, value = (self._by_head(x, f"{at}.attention.self.{name}") for name in ("query", "key", "value"))
            scores = self._op("MatMul", query, self._op("Transpose", key, perm=[0, 2, 1]))
            x = self._after_attention(x, self._attend(scores, 1 / math.sqrt(DIMENSIONS / _HEADS), value), at)
        shape: list[str | int] = ["tokens", DIMENSIONS]
        inputs: Tensors = [("words", TensorProto.FLOAT, shape), ("positions", TensorProto.INT64, ["tokens"])]
        return self._finish("embedder", inputs, [(x, TensorProto.FLOAT, shape)])
