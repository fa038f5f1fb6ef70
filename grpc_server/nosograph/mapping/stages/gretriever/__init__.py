"""G-Retriever (He et al. 2024): a tuned language model reads a Steiner subgraph as text and soft tokens."""

from nosograph.mapping.stages.gretriever.reranking import rerank
from nosograph.mapping.stages.gretriever.training import train

__all__ = ["rerank", "train"]
