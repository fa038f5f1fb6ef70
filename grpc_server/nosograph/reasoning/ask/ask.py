"""noso.ask"""

from contextlib import suppress
from dataclasses import dataclass

from nosograph.arguments import MAX_QUESTION_LENGTH, limit_length
from nosograph.context import Context
from nosograph.documents.catalog import require_collection
from nosograph.reasoning.ask.agent import consult
from nosograph.reasoning.ask.facts import Facts
from nosograph.reasoning.ask.inquiry import AskConfig, Inquiry
from nosograph.reasoning.ask.language.leftovers import guess_cues
from nosograph.reasoning.ask.language.linking import read_question
from nosograph.reasoning.ask.language.paraphrases import link_paraphrases
from nosograph.reasoning.ask.language.question import Question
from nosograph.reasoning.ask.language.vocabulary import Cue
from nosograph.reasoning.ask.result import Declined, Forbidden, Result, evidence, listed, worded
from nosograph.reasoning.ask.routes.cases import CohortRoute, StoryRoute
from nosograph.reasoning.ask.routes.chains import ChainRoute
from nosograph.reasoning.ask.routes.concepts import (
    CodeRoute,
    DescriptionRoute,
    HierarchyRoute,
    OwnRelationRoute,
    PropertyRoute,
)
from nosograph.reasoning.ask.routes.graph import SearchRoute, WholeGraphRoute
from nosograph.reasoning.ask.routes.pairs import PairRoute
from nosograph.reasoning.ask.routes.record import RecordRoute
from nosograph.reasoning.ask.scope import open_chart
from nosograph.reasoning.ask.tools.documents import collections_of, documents

# The first that does not pass decides.
ROUTES = (
    *(CohortRoute, RecordRoute, StoryRoute, SearchRoute, WholeGraphRoute),
    *(OwnRelationRoute, PairRoute, PropertyRoute, HierarchyRoute, CodeRoute, ChainRoute, DescriptionRoute),
)


@dataclass
class Reply:
    answer: str
    evidence: list[str]
    steps: list[str]
    answered: bool
    ids: list[str]


def ask(context: Context, question: str, config: AskConfig) -> list[Reply]:
    limit_length("The question", question, MAX_QUESTION_LENGTH)
    if config.collection:
        require_collection(context.graph, config.collection)
    facts = Facts(context.graph)
    inquiry = Inquiry(context, facts, question, config)
    try:
        read = _read(inquiry)
        with inquiry.timed():
            result = _answer(inquiry, read)
    except Declined as refusal:
        return [Reply(f"I cannot answer this from the graph. {refusal}", [], inquiry.steps, False, [])]
    caveat = [f"Not taken into account: {', '.join(inquiry.passed_over)}."] if inquiry.passed_over else []
    answer = " ".join([*caveat, worded(facts, result, inquiry.top_k), *inquiry.remarks])
    return [Reply(answer, evidence(facts, result), inquiry.steps, True, list(result.paths))]


def _read(inquiry: Inquiry) -> Question:
    question = read_question(inquiry.facts, inquiry.question)
    inquiry.chart = open_chart(inquiry, question)
    inquiry.top_k = question.take_limit() or inquiry.top_k
    link_paraphrases(inquiry.context, inquiry.facts, question)
    guess_cues(inquiry.context, inquiry.facts, question)
    inquiry.steps += [f"link('{each.text}'): {listed(each.ids, 5)}" for each in question.mentions]
    return question


def _answer(inquiry: Inquiry, question: Question) -> Result:
    chart = inquiry.chart
    try:
        return _routed(inquiry, question)
    except Forbidden:
        raise
    except Declined:
        inquiry.chart, inquiry.passed_over, inquiry.remarks = chart, [], []
        if inquiry.llm:
            return consult(inquiry, question)
        if not _is_about_records(question) and collections_of(inquiry):
            with suppress(Declined):
                return inquiry.call(documents, inquiry.question)
        raise


def _is_about_records(question: Question) -> bool:
    """Literature says nothing of these."""
    return question.has(Cue.PATIENT, Cue.ENCOUNTER) or question.asks_for_patients


def _routed(inquiry: Inquiry, question: Question) -> Result:
    if question.asks_twice:
        raise Declined("It asks two things. Ask one at a time.")
    for route in ROUTES:
        if result := route(inquiry, question).answer():
            return result
    raise Declined("No tool answers it.")
