"""Assembling an ONNX graph from published weights, so that no torch is needed."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]

_BLOCK = 64


class GraphBuilder:
    """One unpadded text at a time, so a graph has no batch axis and no mask."""

    def __init__(self, weights: Mapping[str, Array], heads: int, epsilon: float) -> None:
        self._weights = weights
        self._heads = heads
        self._epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in count())

    def _finish(
        self, name: str, inputs: list[onnx.ValueInfoProto], outputs: list[onnx.ValueInfoProto]
    ) -> onnx.ModelProto:
        graph = helper.make_graph(self._nodes, name, inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _by_head(self, x: str, name: str) -> str:
        split = self._op("Reshape", self._linear(x, name), np.array([0, self._heads, -1]))
        return self._op("Transpose", split, perm=[1, 0, 2])

    def _attend(self, scores: str, scale: float, value: str) -> str:
        weights = self._op("Softmax", self._op("Mul", scores, np.array(scale, dtype=np.float32)))
        attended = self._op("Transpose", self._op("MatMul", weights, value), perm=[1, 0, 2])
        return self._op("Reshape", attended, np.array([0, -1]))

    def _after_attention(self, x: str, attended: str, at: str) -> str:
        attended = self._linear(attended, f"{at}.attention.output.dense")
        x = self._norm(self._op("Add", x, attended), f"{at}.attention.output")
        inner = self._op("Gelu", self._linear(x, f"{at}.intermediate.dense"))
        return self._norm(self._op("Add", x, self._linear(inner, f"{at}.output.dense")), f"{at}.output")

    def _linear(self, x: str, name: str) -> str:
        """Eight-bit weights in blocks. Quantizing whole tensors instead ruins the judge."""
        matrix = self._matrix(name)
        rows, columns = matrix.shape
        blocks = matrix.reshape(rows, -1, _BLOCK)
        scales = np.maximum(np.abs(blocks).max(axis=2) / 127, 1e-12).astype(np.float32)
        quantized = (np.rint(blocks / scales[..., None]) + 128).astype(np.uint8)
        layout = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self._op("MatMulNBits", x, quantized, scales, domain="com.microsoft", **layout)
        return self._op("Add", product, self._get(f"{name}.bias"))

    def _norm(self, x: str, name: str) -> str:
        weight, bias = self._get(f"{name}.LayerNorm.weight"), self._get(f"{name}.LayerNorm.bias")
        return self._op("LayerNormalization", x, weight, bias, epsilon=self._epsilon)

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
