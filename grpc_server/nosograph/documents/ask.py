"""noso.docs.ask"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
from pydantic import Field

from nosograph.arguments import MAX_QUESTION_LENGTH, limit_length
from nosograph.context import Context
from nosograph.documents.chunking import sentences
from nosograph.documents.collection import Chunk, Collection, open_collection
from nosograph.documents.ranking import Match, Weights, best_first
from nosograph.documents.reranking import rerank
from nosograph.documents.topic import is_on_topic, missing_terms
from nosograph.llm.choosing import ModelChoice, choose
from nosograph.llm.model import LanguageModel

PASSAGES = 5
SENTENCES = 4
# What a passage needs, to be quoted without a language model's judgement.
LEAST_SEMANTIC, LEAST_RELEVANCE = 0.4, 1.0
# So much more relevance is needed if the document lacks a word of the question.
REWORDING_DOUBT = 2.5

# A sentence, after its chunk.
Quote = tuple[Chunk, str]


class DocumentsAskConfig(ModelChoice):
    top_k: int = Field(PASSAGES, ge=1, le=20)


@dataclass
class Reply:
    answer: str
    evidence: list[str]
    citations: list[str]
    answered: bool


def ask_documents(
    context: Context, collection: str, question: str, config: DocumentsAskConfig
) -> list[Reply]:
    limit_length("The question", question, MAX_QUESTION_LENGTH)
    opened = open_collection(context, collection)
    return [answer_from(context, [opened], question, config.language_model(context.resources), config.top_k)]


def answer_from(
    context: Context,
    collections: Sequence[Collection],
    question: str,
    llm: LanguageModel | None,
    top_k: int = PASSAGES,
) -> Reply:
    """Sentences are chosen and never reworded, so an answer says only what its passages say."""
    found = [
        (match, collection)
        for collection in collections
        for match in islice(best_first(context, collection, question, Weights(), may_guess=False), top_k)
    ]
    found = sorted(found, key=lambda each: -each[0].score)[:top_k]
    if llm:
        return _reply(_chosen(llm, question, [match.chunk for match, _ in found]))
    return _reply(_of_best_passage(context, question, found))


def _chosen(llm: LanguageModel, question: str, chunks: Sequence[Chunk]) -> list[Quote]:
    offered = [(chunk, text) for chunk in chunks for text in sentences(chunk.text)]
    statements = [chunk.under_headings(text) for chunk, text in offered]
    return [offered[at] for at in choose(llm, question, statements)]


def _of_best_passage(
    context: Context, question: str, found: Sequence[tuple[Match, Collection]]
) -> list[Quote]:
    if all(match.semantic < LEAST_SEMANTIC for match, _ in found):
        return []
    (best, relevance), *_ = rerank(context, [match for match, _ in found])
    collection = next(collection for match, collection in found if match.chunk is best.chunk)
    missing = missing_terms(context, collection, best)
    if relevance < LEAST_RELEVANCE + REWORDING_DOUBT * bool(missing) or not is_on_topic(best, missing):
        return []
    return [(best.chunk, text) for text in _excerpt(context, best.chunk, question)]


def _reply(quoted: Sequence[Quote]) -> Reply:
    if not quoted:
        return Reply("The documents hold no answer to this.", [], [], False)
    cited = list({id(chunk): chunk for chunk, _ in quoted}.values())
    runs = groupby(quoted, lambda each: cited.index(each[0]) + 1)
    answer = " ".join(f"{' '.join(text for _, text in run)} [{number}]" for number, run in runs)
    evidence = [f"[{number}] {each.id}: {each.in_context}" for number, each in enumerate(cited, 1)]
    return Reply(answer, evidence, [each.id for each in cited], True)


def _excerpt(context: Context, chunk: Chunk, question: str) -> list[str]:
    """The sentence that is closest to the question, with its neighbours, which may qualify it."""
    texts = sentences(chunk.text)
    start = 0
    if len(texts) > SENTENCES:
        vectors = context.resources.encoder().embed([question, *texts])
        start = min(int(np.argmax(vectors[1:] @ vectors[0])), len(texts) - SENTENCES)
    # A passage may open by asking what it answers.
    start += texts[start].endswith("?")
    return texts[start : start + SENTENCES]
