"""How far two sets of graphs differ: the squared MMD of You et al. 2018, with their Gaussian EMD kernels."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

CLUSTERING_BINS = 100
CLUSTERING_SIGMA = 0.1


def differences(real: Sequence[np.ndarray], made: Sequence[np.ndarray]) -> dict[str, float]:
    """Of two lists of adjacency matrices. 0 is alike."""
    graphs = [*real, *made]
    largest = max(map(len, graphs))
    degrees = np.array([np.bincount(each.sum(1), minlength=largest) for each in graphs])
    clustering = np.array([np.histogram(_clustering(each), CLUSTERING_BINS, (0, 1))[0] for each in graphs])
    return {
        "degreeMmd": _mmd(degrees, len(real), 1),
        "clusteringMmd": _mmd(clustering, len(real), CLUSTERING_SIGMA * CLUSTERING_BINS),
    }


def random_like(adjacency: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As many nodes and links, placed at random."""
    upper, shuffled = np.triu_indices(len(adjacency), 1), np.zeros_like(adjacency)
    shuffled[upper] = random.permutation(adjacency[upper])
    shuffled |= shuffled.T
    return shuffled


def _clustering(adjacency: np.ndarray) -> np.ndarray:
    links = adjacency.astype(float)
    degrees = links.sum(1)
    shares: np.ndarray = (links @ links * links).sum(1) / np.maximum(1, degrees * (degrees - 1))
    return shares


def _mmd(histograms: np.ndarray, first: int, sigma: float) -> float:
    # In one dimension, the earth mover's distance is the area between two distribution functions.
    cumulative = (histograms / histograms.sum(1, keepdims=True)).cumsum(1)
    kernel = np.exp(-(cdist(cumulative, cumulative, "cityblock") ** 2) / (2 * sigma**2))
    within = kernel[:first, :first].mean() + kernel[first:, first:].mean()
    return max(0.0, float(within - 2 * kernel[:first, first:].mean()))
