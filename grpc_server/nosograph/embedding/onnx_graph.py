"""Builds and runs small ONNX graphs, for ONNX Runtime's integer kernels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

onnxruntime.disable_telemetry_events()


class GraphBuilder:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Adds a node, whose inputs are earlier outputs or constants, and names its output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def model(self, inputs: Mapping[str, type], output: str) -> bytes:
        """Inputs are matrices and the output is of floats."""
        declared = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), [None, None])
            for name, kind in inputs.items()
        ]
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "graph", declared, [result], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model: bytes = helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        return model


def quantize_columns(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """7-bit integers, and the scale of each column."""
    scales = (np.maximum(matrix.max(axis=0, initial=1e-12), -matrix.min(axis=0)) / 63).astype(np.float32)
    scaled = matrix / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One batch on each core scales better than all cores on one batch.
    options.intra_op_num_threads = 1
    # The optimizer would fuse in SkipLayerNormalization, which is far slower than its parts.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
