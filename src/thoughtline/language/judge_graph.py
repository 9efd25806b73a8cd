"""Building the judge's ONNX graph from DeBERTa-v3 weights, with our adapter merged in. No torch is needed."""

import math
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from thoughtline.language.catalogue import ADAPTER
from thoughtline.language.judge import GRAPH_FILE, MAX_TOKENS, WORDS_FILE

Array = NDArray[Any]

_LAYERS, _HEADS, _WIDTH, _ZERO_DISTANCE = 12, 12, 768, 256
_EPSILON = 1e-7
_BLOCK = 64


def build_judge(weights_file: Path, folder: Path) -> None:
    weights = load_file(weights_file)
    np.save(folder / WORDS_FILE, weights.pop("deberta.embeddings.word_embeddings.weight"))
    with np.load(ADAPTER) as adapter:
        onnx.save(_Builder(weights, dict(adapter)).model(), folder / GRAPH_FILE)


class _Builder:
    """One unpadded pair at a time, so the graph has no batch axis and no mask."""

    def __init__(self, weights: Mapping[str, Array], adapter: Mapping[str, Array]) -> None:
        self._weights = {**weights, **adapter}
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in count())

    def model(self) -> onnx.ModelProto:
        distances = self._get("deberta.encoder.rel_embeddings.weight")
        distances = distances[_ZERO_DISTANCE - MAX_TOKENS + 1 : _ZERO_DISTANCE + MAX_TOKENS]
        distances = (distances - distances.mean(1, keepdims=True)) / np.sqrt(distances.var(1, keepdims=True) + _EPSILON)
        distances = distances * self._get("deberta.encoder.LayerNorm.weight") + self._get(
            "deberta.encoder.LayerNorm.bias"
        )
        offsets = self._op("Expand", "offsets", np.array([_HEADS, 1, 1]))
        reversed_offsets = self._op("Transpose", offsets, perm=[0, 2, 1])

        x = self._norm("words", "deberta.embeddings")
        for layer in range(_LAYERS):
            at = f"deberta.encoder.layer.{layer}"
            attended = self._attention(x, f"{at}.attention.self", distances, offsets, reversed_offsets)
            if layer == _LAYERS - 1:
                # Only the first token is classified.
                x, attended = (self._op("Gather", each, np.array([0])) for each in (x, attended))
            attended = self._linear(attended, f"{at}.attention.output.dense")
            x = self._norm(self._op("Add", x, attended), f"{at}.attention.output")
            inner = self._op("Gelu", self._linear(x, f"{at}.intermediate.dense"))
            x = self._norm(self._op("Add", x, self._linear(inner, f"{at}.output.dense")), f"{at}.output")
        pooled = self._op("Gelu", self._exact_linear(x, "pooler.dense"))
        relation = self._op("Softmax", self._exact_linear(pooled, "classifier"))
        circular = self._op("Sigmoid", self._exact_linear(pooled, "circular"))

        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["tokens", _WIDTH]),
            helper.make_tensor_value_info("offsets", TensorProto.INT64, ["tokens", "tokens"]),
            helper.make_tensor_value_info("first_position", TensorProto.INT64, [1]),
            helper.make_tensor_value_info("end_position", TensorProto.INT64, [1]),
        ]
        outputs = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, width])
            for name, width in ((relation, 3), (circular, 1))
        ]
        graph = helper.make_graph(self._nodes, "judge", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _attention(self, x: str, at: str, distances: Array, offsets: str, reversed_offsets: str) -> str:
        """DeBERTa scores content against content, content against distance, and distance against content."""

        def heads(name: str) -> str:
            split = self._op("Reshape", self._linear(x, f"{at}.{name}_proj"), np.array([0, _HEADS, -1]))
            return self._op("Transpose", split, perm=[1, 0, 2])

        def by_distance(content: str, name: str, index: str) -> str:
            projected = distances @ self._matrix(f"{at}.{name}_proj").T + self._get(f"{at}.{name}_proj.bias")
            table = projected.reshape(-1, _HEADS, _WIDTH // _HEADS).transpose(1, 2, 0)
            near = self._op("Slice", table, "first_position", "end_position", np.array([2]))
            return self._op("GatherElements", self._op("MatMul", content, near), index, axis=2)

        query, key, value = heads("query"), heads("key"), heads("value")
        scores = self._op(
            "Sum",
            self._op("MatMul", query, self._op("Transpose", key, perm=[0, 2, 1])),
            by_distance(query, "key", offsets),
            self._op("Transpose", by_distance(key, "query", reversed_offsets), perm=[0, 2, 1]),
        )
        scale = np.array(1 / math.sqrt(3 * _WIDTH / _HEADS), dtype=np.float32)
        attended = self._op("MatMul", self._op("Softmax", self._op("Mul", scores, scale)), value)
        return self._op("Reshape", self._op("Transpose", attended, perm=[1, 0, 2]), np.array([0, _WIDTH]))

    def _linear(self, x: str, name: str) -> str:
        """Eight-bit weights in blocks. Quantizing whole tensors instead ruins this model."""
        matrix = self._matrix(name)
        rows, columns = matrix.shape
        blocks = matrix.reshape(rows, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2) / 127, 1e-12).astype(np.float32)
        quantized = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        layout = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self._op("MatMulNBits", x, quantized, scales, domain="com.microsoft", **layout)
        return self._op("Add", product, self._get(f"{name}.bias"))

    def _exact_linear(self, x: str, name: str) -> str:
        return self._op("Gemm", x, self._matrix(name), self._get(f"{name}.bias"), transB=1)

    def _norm(self, x: str, name: str) -> str:
        weight, bias = self._get(f"{name}.LayerNorm.weight"), self._get(f"{name}.LayerNorm.bias")
        return self._op("LayerNormalization", x, weight, bias, epsilon=_EPSILON)

    def _matrix(self, name: str) -> Array:
        matrix = self._get(f"{name}.weight")
        if f"{name}.up" in self._weights:
            matrix += self._get(f"{name}.up") @ self._get(f"{name}.down")
        return matrix

    def _get(self, name: str) -> Array:
        return self._weights[name].astype(np.float32)

    def _op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = []
        for each in inputs:
            if isinstance(each, str):
                names.append(each)
            else:
                names.append(next(self._names))
                self._constants.append(numpy_helper.from_array(np.asarray(each, order="C"), names[-1]))
        output = next(self._names)
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output
