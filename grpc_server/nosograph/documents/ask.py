"""noso.docs.ask"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from pydantic import Field

from nosograph.arguments import MAX_QUESTION_LENGTH, limit_length
from nosograph.context import Context
from nosograph.documents.chunking import sentences
from nosograph.documents.collection import Chunk, Collection, open_collection
from nosograph.documents.ranking import Weights, scores_for
from nosograph.llm.choosing import ModelChoice, choose
from nosograph.llm.model import LanguageModel

PASSAGES = 5
SENTENCES = 4
# What a passage needs, to be quoted without a language model's judgement.
LEAST_SEMANTIC, LEAST_COVERED = 0.4, 0.6


class DocumentsAskConfig(ModelChoice):
    top_k: int = Field(PASSAGES, ge=1, le=20)


@dataclass
class Reply:
    answer: str
    evidence: list[str]
    citations: list[str]
    answered: bool


class _Found(NamedTuple):
    score: float
    chunk: Chunk
    is_close: bool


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
    found = [each for collection in collections for each in _retrieved(context, collection, question, top_k)]
    found = sorted(found, key=lambda each: -each.score)[:top_k]
    if llm and found:
        offered = [(each.chunk, text) for each in found for text in sentences(each.chunk.text)]
        statements = [". ".join(filter(None, (chunk.title, chunk.section, text))) for chunk, text in offered]
        quoted = [offered[at] for at in choose(llm, question, statements)] if offered else []
    else:
        chunk = next((each.chunk for each in found if each.is_close), None)
        quoted = [(chunk, text) for text in _excerpt(context, chunk, question)] if chunk else []
    if not quoted:
        return Reply("The documents hold no answer to this.", [], [], False)
    cited = list({id(chunk): chunk for chunk, _ in quoted}.values())
    runs = groupby(quoted, lambda each: cited.index(each[0]) + 1)
    answer = " ".join(f"{' '.join(text for _, text in run)} [{number}]" for number, run in runs)
    evidence = [f"[{number}] {each.id}: {each.in_context}" for number, each in enumerate(cited, 1)]
    return Reply(answer, evidence, [each.id for each in cited], True)


def _retrieved(context: Context, collection: Collection, question: str, count: int) -> list[_Found]:
    scores = scores_for(context, collection, question, Weights())
    is_close = (scores.semantic >= LEAST_SEMANTIC) & (scores.covered >= LEAST_COVERED)
    rows = np.argsort(-scores.total, kind="stable")[:count]
    return [_Found(scores.total[row], collection.chunks[row], is_close[row]) for row in rows]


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
