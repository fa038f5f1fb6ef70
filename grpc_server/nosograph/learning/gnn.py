"""A graph encoder that refines features which are good already."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import SimpleConv

from nosograph import progress
from nosograph.learning.neighbourhoods import Block, Neighbourhoods

NODES_PER_STEP = 4096


class RelationalLayer(nn.Module):
    """GraphSAGE's mean (Hamilton et al. 2017) for each relation, in a weighted sum, plus a narrow MLP.

    The sum keeps the neighbours in the features' own space, which few labels could not teach a matrix to do.
    """

    def __init__(self, dimensions: int, relations: int, hidden: int) -> None:
        super().__init__()
        self.mean = SimpleConv(aggr="mean")
        self.shares = nn.Parameter(torch.zeros(relations))
        self.mlp = nn.Sequential(nn.Linear(2 * dimensions, hidden), nn.GELU(), nn.Linear(hidden, dimensions))
        for parameter in self.mlp[-1].parameters():
            nn.init.zeros_(parameter)

    def forward(self, x: Tensor, edges: Sequence[Tensor], outputs: int) -> Tensor:
        """From [inputs, dimensions] to [outputs, dimensions]."""
        own = x[:outputs]
        heard = torch.zeros_like(own)
        for share, index in zip(self.shares, edges, strict=True):
            receivers, rows = index[1].unique(return_inverse=True)
            means = self.mean((x, None), torch.stack([index[0], rows]), size=(len(x), len(receivers)))
            heard.index_add_(0, receivers, share * means)
        refined: Tensor = own + heard + self.mlp(torch.cat([own, heard], dim=1))
        return refined


class ResidualGnn(nn.Module):
    """`x + alpha * GNN(x)`, where GNN(x) is what the layers change. No weight belongs to a node."""

    def __init__(self, layers: Iterable[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.alpha = nn.Parameter(torch.tensor(0.5))

    def forward(self, x: Tensor, blocks: Sequence[Block]) -> Tensor:
        """From the features of the first block's inputs to the vectors of the last one's outputs."""
        state = x
        for layer, block in zip(self.layers, blocks, strict=True):
            state = layer(state, [torch.from_numpy(each).to(x.device) for each in block.edges], block.outputs)
        return torch.lerp(x[: len(state)], state, self.alpha)


@torch.no_grad()
def encode(gnn: ResidualGnn, features: np.ndarray, graph: Neighbourhoods, nodes: np.ndarray) -> np.ndarray:
    vectors = np.empty((len(nodes), features.shape[1]), dtype=np.float32)
    for start in range(0, len(nodes), NODES_PER_STEP):
        progress.report("Running the GNN", start, len(nodes))
        step = slice(start, start + NODES_PER_STEP)
        inputs, blocks = graph.around(nodes[step], len(gnn.layers))
        vectors[step] = gnn(torch.from_numpy(features[inputs]).to(gnn.alpha.device), blocks).cpu().numpy()
    return vectors
