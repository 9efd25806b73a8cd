"""Assembles an ONNX graph from published weights, so that no torch is needed."""

import hashlib
import math
from collections.abc import Mapping
from functools import reduce
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
Tensors = list[tuple[str, int, list[str | int]]]
"""The name, element type and shape of each."""

_BLOCK = 128


def _rotation() -> Array:
    """Return a Hadamard matrix with mixed signs. It spreads each value evenly over a block, and keeps dot products."""
    hadamard = reduce(np.kron, [np.array([[1, 1], [1, -1]])] * (_BLOCK.bit_length() - 1))
    signs = np.frombuffer(hashlib.shake_128().digest(_BLOCK), np.uint8) % 2 * 2.0 - 1
    return np.asarray(signs[:, None] * hadamard / math.sqrt(_BLOCK), dtype=np.float32)


_ROTATION = _rotation()


class GraphBuilder:
    """Builds a graph for one unpadded text at a time, so with no batch axis and no mask."""

    def __init__(self, weights: Mapping[str, Array], heads: int, epsilon: float) -> None:
        self._weights = weights
        self._heads = heads
        self._epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = (f"v{number}" for number in count())
        self._levelled: dict[str, tuple[str, str]] = {}

    def _finish(self, name: str, inputs: Tensors, outputs: Tensors) -> onnx.ModelProto:
        taken, given = ([helper.make_tensor_value_info(*tensor) for tensor in side] for side in (inputs, outputs))
        graph = helper.make_graph(self._nodes, name, taken, given, self._constants)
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
        """Add an eight-bit linear layer, with both sides rotated and a scale for each token.

        Without those, a few huge activations would leave no precision for the rest, which ruins the judge.
        Block-wise kernels are as exact, but half as fast.
        """
        matrix = self._matrix(name)
        matrix = (matrix.reshape(-1, _BLOCK) @ _ROTATION).reshape(matrix.shape)
        scales = np.maximum(np.abs(matrix).max(axis=1) / 127, 1e-12).astype(np.float32)
        # Signed weights are a tenth faster, but must give up a bit so as not to overflow on processors without VNNI.
        quantized = (np.rint(matrix.T / scales) + 128).astype(np.uint8)
        zeros = np.full(len(scales), 128, dtype=np.uint8)
        levelled, peaks = self._level(x, len(quantized))
        product = self._op("DynamicQuantizeMatMul", levelled, quantized, scales, zeros, domain="com.microsoft")
        return self._op("Add", self._op("Mul", product, peaks), self._get(f"{name}.bias"))

    def _level(self, x: str, width: int) -> tuple[str, str]:
        """Return `x` rotated and divided by each token's peak, and those peaks."""
        if x not in self._levelled:
            blocks = self._op("MatMul", self._op("Reshape", x, np.array([-1, _BLOCK])), _ROTATION)
            rotated = self._op("Reshape", blocks, np.array([-1, width]))
            peaks = self._op("ReduceMax", self._op("Abs", rotated), np.array([1]))
            self._levelled[x] = self._op("Div", rotated, peaks), peaks
        return self._levelled[x]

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
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in inputs]
        output = next(self._names)
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Array) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value, order="C"), next(self._names)))
        return self._constants[-1].name
