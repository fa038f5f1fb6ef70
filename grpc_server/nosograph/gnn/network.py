"""From features and links to a vector for each node."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from nosograph import progress
from nosograph.gnn.convolutions import LAYERS, Matrix
from nosograph.gnn.features import Inputs
from nosograph.gnn.messages import Hop, Messages
from nosograph.learning.neighbourhoods import Sample

# In rows of activations, about 3 kB each at 64 dimensions. A larger graph trains on sampled neighbourhoods.
WHOLE_GRAPH_ROWS = 300_000


@dataclass(frozen=True)
class Shape:
    convolution: str
    dimensions: int
    layers: int
    relations: int
    # Whether a node's vector holds its own input and degree beside what it hears.
    residual: bool


@dataclass(frozen=True)
class Noise:
    """Dropout from a generator of the call's own, so that concurrent trainings leave each other's seeds alone."""

    random: np.random.Generator
    inputs: float
    hidden: float

    def mask(self, shape: tuple[int, ...], rate: float) -> np.ndarray:
        count, dropped = int(np.prod(shape)), min(255, round(256 * rate))
        draws = self.random.bit_generator.random_raw(count // 8 + 1).view(np.uint8)[:count]
        return np.multiply(draws >= dropped, 256 / (256 - dropped), dtype="f").reshape(shape)

    def drop(self, x: Tensor, rate: float) -> Tensor:
        return x * torch.from_numpy(self.mask(x.shape, rate)).to(x.device) if rate else x


class Network(nn.Module):
    def __init__(self, shape: Shape, inputs: Inputs) -> None:
        super().__init__()
        self.shape, size = shape, shape.dimensions
        self.bags = nn.Parameter(torch.randn(inputs.bags.shape[1], size) * 0.1 / size**0.5)
        self.dense = nn.Parameter(torch.randn(inputs.dense.shape[1], size) / size**0.5)
        self.degrees = nn.Parameter(torch.randn(2 * shape.relations, size) / size**0.5)
        self.layers: Any = nn.ModuleList(
            nn.ModuleList(LAYERS[shape.convolution](size) for _ in range(shape.relations))
            for _ in range(shape.layers)
        )

    def forward(
        self, inputs: Inputs, messages: Messages, nodes: np.ndarray, noise: Noise, sample: Sample | None
    ) -> Tensor:
        """For training: the vectors of some nodes, which may repeat."""
        if sample:
            distinct, nodes = np.unique(nodes, return_inverse=True)
            read, hops = messages.around(distinct, self.shape.layers, sample)
        x = self._project(inputs, messages, read if sample else None, noise)
        for depth in range(self.shape.layers):
            x = self._layer(depth, x, hops[depth] if sample else messages.whole, noise)
        return x.index_select(0, torch.from_numpy(nodes).to(x.device))

    @torch.no_grad()
    def encode(self, inputs: Inputs, messages: Messages) -> Tensor:
        """Every node's vector, from all its neighbours. A large graph goes a layer and a part at a time."""
        x = self._project(inputs, messages, None, None)
        parts = np.array_split(np.arange(messages.nodes), int(self._load(messages)) + 1)
        for depth in range(self.shape.layers):
            outputs = []
            for part in parts:
                progress.check()
                read, (hop,) = (
                    messages.around(part, 1, None) if parts[1:] else (slice(None), [messages.whole])
                )
                outputs.append(self._layer(depth, x[read], hop, None))
            x = torch.cat(outputs)
        return x

    def fits_whole(self, messages: Messages) -> bool:
        return self._load(messages) < 1

    def _load(self, messages: Messages) -> float:
        # Only attention keeps a vector for each edge.
        edges = messages.edges / (1 if self.shape.convolution == "gat" else 16)
        rows = (messages.nodes * messages.relations + edges) * self.shape.layers / 2
        return rows * self.shape.dimensions / 64 / WHOLE_GRAPH_ROWS

    def _project(
        self, inputs: Inputs, messages: Messages, nodes: np.ndarray | None, noise: Noise | None
    ) -> Tensor:
        device = self.bags.device
        bags, dense = (
            (inputs.bags, inputs.dense) if nodes is None else (inputs.bags[nodes], inputs.dense[nodes])
        )
        if noise:
            values = bags.data * noise.mask(bags.data.shape, noise.inputs)
            bags = sparse.csr_array((values, bags.indices, bags.indptr), bags.shape)
        x = Matrix(bags, device) @ self.bags
        if dense.size:
            x = x.addmm(torch.from_numpy(dense).to(device), self.dense)
        if self.shape.residual:
            degrees = (messages.degrees if nodes is None else messages.degrees[:, nodes]).T
            x = x.addmm(
                torch.from_numpy(np.hstack([np.log1p(degrees) / 4, degrees == 0])).to(device), self.degrees
            )
        return x

    def _layer(self, depth: int, x: Tensor, hop: Hop, noise: Noise | None) -> Tensor:
        sent = x.relu() if depth else x
        if noise:
            sent = noise.drop(sent, noise.hidden)
        first, *others = (each.hear(sent, edges) for each, edges in zip(self.layers[depth], hop, strict=True))
        heard: Tensor = sum(others, first) / len(hop) ** 0.5 if others else first
        return heard + x[: len(heard)] if self.shape.residual else heard
