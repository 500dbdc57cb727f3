"""Rewrites a network to multiply in 8-bit integers, with a scale for each token.

The usual dynamic quantization has one scale for a whole batch, so that a text's vector depends on
the texts beside it.
"""

from typing import Any

import numpy as np

from reprkit import import_extra
from reprkit.arrays import Array

# Processors without VNNI add two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64
_CONSTANTS = {
    "int8/last_axis": np.array([-1]),
    "int8/tiny": np.array(1e-20, np.float32),
    "int8/step": np.array(1 / 127, np.float32),
    "int8/zero": np.array(128, np.uint8),
}


def quantized(network: bytes) -> bytes:
    """The network, with each product by a matrix of weights made in integers."""
    onnx = import_extra("onnx", "transformer")
    model = onnx.load_from_string(network)
    graph, node = model.graph, onnx.helper.make_node
    opset = max(entry.version for entry in model.opset_import if entry.domain in ("", "ai.onnx"))
    matrices = {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and tensor.data_type == onnx.TensorProto.FLOAT
    }
    nodes: list[Any] = []
    arrays, rounded = dict(_CONSTANTS), set()
    for old in graph.node:
        if old.op_type != "MatMul" or old.input[1] not in matrices:
            nodes.append(old)
            continue
        (x, w), y = old.input, old.output[0]
        if x not in rounded:  # a layer's queries, keys and values share their input
            rounded.add(x)
            nodes += _rounding(node, x, opset)
        arrays[f"{w}/int8"], arrays[f"{w}/step"] = _integers(
            onnx.numpy_helper.to_array(matrices[w])
        )
        factors = [f"{x}/int8", f"{w}/int8", "int8/step", f"{w}/step", "int8/zero"]
        nodes += [
            node("MatMulIntegerToFloat", factors, [f"{y}/unscaled"], domain="com.microsoft"),
            node("Mul", [f"{y}/unscaled", f"{x}/scale"], [y]),
        ]
    if not rounded:
        raise ValueError("its network has no float32 matrices for precision: int8 to replace")

    del graph.node[:]
    graph.node.extend(nodes)
    used = {name for new in nodes for name in new.input}
    for name, tensor in matrices.items():
        if f"{name}/int8" in arrays and name not in used:
            tensor.CopyFrom(
                onnx.numpy_helper.from_array(arrays.pop(f"{name}/int8"), f"{name}/int8")
            )
    graph.initializer.extend(map(onnx.numpy_helper.from_array, arrays.values(), arrays))
    if all(entry.domain != "com.microsoft" for entry in model.opset_import):
        model.opset_import.add(domain="com.microsoft", version=1)
    return bytes(model.SerializeToString())


def _rounding(node: Any, x: str, opset: int) -> list[Any]:
    """The nodes that divide each row of `x` by its largest magnitude, and round it."""
    axes, attributes = (["int8/last_axis"], {}) if opset >= 18 else ([], {"axes": [-1]})
    return [
        node("Abs", [x], [f"{x}/abs"]),
        node("ReduceMax", [f"{x}/abs", *axes], [f"{x}/max"], **attributes),
        node("Add", [f"{x}/max", "int8/tiny"], [f"{x}/scale"]),
        node("Div", [x, f"{x}/scale"], [f"{x}/scaled"]),
        node("QuantizeLinear", [f"{x}/scaled", "int8/step", "int8/zero"], [f"{x}/int8"]),
    ]


def _integers(weights: Array) -> tuple[Array, Array]:
    """The weights as whole multiples of a step for each column, and those steps."""
    steps = np.maximum(np.abs(weights).max(axis=0), 1e-20) / _LARGEST_WEIGHT
    return np.rint(weights / steps).astype(np.int8), steps
