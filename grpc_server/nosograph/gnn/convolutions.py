"""torch-geometric's layers, over a sparse matrix of [outputs, inputs]. The outputs are the first inputs."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch_geometric.nn import GATConv, GCNConv, SAGEConv

HEADS = 8


class Matrix:
    """A constant sparse factor. torch's own sorts it again in every backward pass."""

    def __init__(self, values: sparse.csr_array, device: torch.device) -> None:
        self._values, self._device = values, device
        self._columns, self._starts, self._weights = (
            torch.from_numpy(each).to(device) for each in (values.indices, values.indptr, values.data)
        )

    @cached_property
    def transposed(self) -> Matrix:
        return Matrix(self._values.T.tocsr(), self._device)

    def times(self, dense: Tensor) -> Tensor:
        return embedding_bag(
            self._columns, dense, self._starts[:-1], mode="sum", per_sample_weights=self._weights
        )

    def __matmul__(self, dense: Tensor) -> Tensor:
        product: Tensor = _Product.apply(self, dense)
        return product


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: Matrix, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix.times(dense.detach())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.transposed.times(gradients[0].contiguous())


class Edges:
    """One relation's edges for one layer, in the forms that the layers take."""

    def __init__(
        self, heard: sparse.csr_array, hearing: np.ndarray, sending: np.ndarray, device: torch.device
    ) -> None:
        """`hearing` and `sending` are the inputs' degrees in the whole graph, of which `heard` may be a sample."""
        self._heard, self._hearing, self._sending, self._device = heard, hearing, sending, device
        self._counts = np.diff(heard.indptr)
        self.outputs: int = heard.shape[0]

    @cached_property
    def mean(self) -> Matrix:
        return Matrix(self._weighted(1 / np.repeat(self._counts, self._counts)), self._device)

    @cached_property
    def symmetric(self) -> Matrix:
        """Kipf and Welling's weights, with a loop on each node."""
        degrees = self._hearing[: self.outputs]
        rows = degrees / np.maximum(self._counts, 1) / np.sqrt(degrees + 1)
        weights = np.repeat(rows, self._counts) / np.sqrt(self._sending + 1)[self._heard.indices]
        loops = sparse.diags_array(1 / (degrees + 1), shape=self._heard.shape, format="csr", dtype="f")
        return Matrix(self._weighted(weights) + loops, self._device)

    @cached_property
    def index(self) -> Tensor:
        receivers = np.repeat(np.arange(self.outputs), self._counts)
        return torch.from_numpy(np.stack([self._heard.indices, receivers])).to(self._device)

    def _weighted(self, weights: np.ndarray) -> sparse.csr_array:
        heard = self._heard
        return sparse.csr_array((weights.astype("f"), heard.indices, heard.indptr), heard.shape)


class Gcn(GCNConv):  # type: ignore[misc]
    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions, dimensions, normalize=False)

    def hear(self, x: Tensor, edges: Edges) -> Any:
        return self(x, edges.symmetric)

    def propagate(self, matrix: Matrix, x: Tensor, **_: Any) -> Tensor:
        return matrix @ x


class Sage(SAGEConv):  # type: ignore[misc]
    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions, dimensions)

    def hear(self, x: Tensor, edges: Edges) -> Any:
        return self((x, x[: edges.outputs]), edges.mean)

    def propagate(self, matrix: Matrix, x: tuple[Tensor, Tensor], **_: Any) -> Tensor:
        return matrix @ x[0]


class Gat(GATConv):  # type: ignore[misc]
    def __init__(self, dimensions: int) -> None:
        super().__init__(dimensions, dimensions // HEADS, heads=HEADS)

    def hear(self, x: Tensor, edges: Edges) -> Any:
        return self(x if len(x) == edges.outputs else (x, x[: edges.outputs]), edges.index)


LAYERS: dict[str, Any] = {"gcn": Gcn, "sage": Sage, "gat": Gat}
