"""A closer reading of the few best chunks."""

from collections.abc import Sequence

from nosograph.context import Context
from nosograph.documents.chunking import chunks
from nosograph.documents.cross_encoder import CrossEncoder
from nosograph.documents.ranking import Match

RERANKED = 5
# Beside 1 for meaning.
RELEVANCE_WEIGHT = 0.05
# The characters that the cross-encoder reads at once.
WINDOW = 1200


def rerank(context: Context, best: Sequence[Match]) -> list[tuple[Match, float]]:
    """Best first, each with the cross-encoder's logit. No score falls, so they stay ahead of the rest."""
    if not best:
        return []
    windows = [[each.chunk.under_headings(text) for text in chunks(each.chunk.text, WINDOW)] for each in best]
    pairs = [(each.query, text) for each, texts in zip(best, windows, strict=True) for text in texts]
    logits = iter(CrossEncoder.of(context.resources).scores(pairs))
    relevance = [max(next(logits) for _ in texts) for texts in windows]
    raised = (
        (each._replace(score=each.score + RELEVANCE_WEIGHT * (logit - min(relevance))), logit)
        for each, logit in zip(best, relevance, strict=True)
    )
    return sorted(raised, key=lambda each: -each[0].score)
