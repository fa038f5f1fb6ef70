"""Turns BERT weights into an ONNX graph that multiplies in 8-bit integers.

Each token is scaled alone, so a text's vector does not depend on the rest of its batch. Weights
take only 7 bits: x86 CPUs without VNNI add pairs of products in 16 bits, which 8 would overflow.
A batch holds texts of one length, so there is no padding and no mask.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nosograph.embedding.onnx_graph import GraphBuilder, quantize_columns

MICROSOFT = "com.microsoft"


def bert_graph(weights: Mapping[str, np.ndarray], config: Mapping[str, Any], pool_first: bool) -> bytes:
    """From `ids` [texts, tokens] to [texts, hidden], pooled by the first token or by the mean."""
    graph = GraphBuilder()
    op = graph.op
    by_token = np.array([-1, config["hidden_size"]])

    def multiply(x: str, *layers: str) -> list[str]:
        largest = op("Max", op("ReduceMax", op("Abs", x), axes=[1]), np.float32(1e-12))
        scale = op("Mul", largest, np.float32(1 / 127))
        scales = op("Reshape", scale, np.array([-1]))
        zeros = op("Expand", np.uint8(128), op("Shape", scales))
        small = op("QuantizeLinear", x, scales, zeros, axis=0)
        products = []
        for layer in layers:
            matrix, column_scales = quantize_columns(weights[f"{layer}.weight"].T)
            inputs = (small, matrix, np.float32(1), column_scales, np.uint8(128))
            products.append(op("Mul", op("MatMulIntegerToFloat", *inputs, domain=MICROSOFT), scale))
        return products

    def normalize(x: str, layer: str) -> str:
        gain, shift = weights[f"{layer}.LayerNorm.weight"], weights[f"{layer}.LayerNorm.bias"]
        return op("LayerNormalization", x, gain, shift, epsilon=config["layer_norm_eps"])

    def project_and_add(x: str, residual: str, layer: str) -> str:
        projected = op("Add", *multiply(x, f"{layer}.dense"), weights[f"{layer}.dense.bias"])
        return normalize(op("Add", projected, residual), layer)

    positions = weights["embeddings.position_embeddings.weight"]
    positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
    length = op("Shape", "ids", start=1)
    words = op("Gather", weights["embeddings.word_embeddings.weight"], "ids")
    x = op("Add", words, op("Slice", positions, np.array([0]), length))
    by_text = op("Shape", x)
    x = op("Reshape", normalize(x, "embeddings"), by_token)

    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = op(
            "MultiHeadAttention",
            *(op("Reshape", product, by_text) for product in multiply(x, *parts)),
            np.concatenate([weights[f"{part}.bias"] for part in parts]),
            num_heads=config["num_attention_heads"],
            domain=MICROSOFT,
        )
        x = project_and_add(op("Reshape", attended, by_token), x, f"{layer}.attention.output")
        wide = f"{layer}.intermediate.dense"
        activated = op("BiasGelu", *multiply(x, wide), weights[f"{wide}.bias"], domain=MICROSOFT)
        x = project_and_add(activated, x, f"{layer}.output")

    x = op("Reshape", x, by_text)
    pooled = op("Gather", x, np.int64(0), axis=1) if pool_first else op("ReduceMean", x, axes=[1], keepdims=0)
    return graph.model({"ids": np.int64}, pooled)
