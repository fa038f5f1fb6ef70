"""A graph convolution that needs no training."""

import numpy as np
from scipy import sparse

OWN_SHARE = 0.5


def convolution(adjacency: sparse.csr_array) -> sparse.csr_array:
    """One layer of a linear GNN (SGC, Wu et al. 2019): each node's value and the mean of its neighbours'.

    Links count in both directions. As the layer is linear, convolving the nodes' cosines with a query gives
    what convolving their embeddings would.
    """
    links = adjacency.maximum(adjacency.T)
    degrees = links.sum(axis=1)
    heard = sparse.diags_array((1 - OWN_SHARE) / np.maximum(degrees, 1e-9)) @ links
    return (heard + sparse.diags_array(np.where(degrees > 0, OWN_SHARE, 1))).tocsr()
