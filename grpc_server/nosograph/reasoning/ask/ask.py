"""noso.ask"""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from nosograph.arguments import MAX_QUESTION_LENGTH, limit_length
from nosograph.context import Context
from nosograph.documents.catalog import require_collection
from nosograph.reasoning.ask.agent import consult
from nosograph.reasoning.ask.case_routes import CaseRoute
from nosograph.reasoning.ask.concept_routes import ConceptRoute
from nosograph.reasoning.ask.document_tools import collections_of, documents
from nosograph.reasoning.ask.facts import Facts
from nosograph.reasoning.ask.graph_routes import GraphRoute
from nosograph.reasoning.ask.inquiry import AskConfig, Inquiry
from nosograph.reasoning.ask.leftovers import guess_cues
from nosograph.reasoning.ask.question import Question
from nosograph.reasoning.ask.result import Declined, Forbidden, Result, evidence, listed, worded
from nosograph.reasoning.ask.scope import open_chart
from nosograph.reasoning.ask.vocabulary import Cue

MOST_IDS = 100_000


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
    answer = " ".join([worded(facts, result, inquiry.top_k), *inquiry.remarks])
    return [Reply(answer, evidence(facts, result), inquiry.steps, True, list(islice(result.paths, MOST_IDS)))]


def _read(inquiry: Inquiry) -> Question:
    question = Question(inquiry.context, inquiry.facts, inquiry.question)
    inquiry.chart = open_chart(inquiry, question)
    inquiry.top_k = question.take_limit() or inquiry.top_k
    question.link_paraphrases()
    guess_cues(inquiry.context, question)
    inquiry.steps += [f"link('{each.text}'): {listed(each.ids or each.family, 5)}" for each in question.mentions]
    return question


def _answer(inquiry: Inquiry, question: Question) -> Result:
    chart = inquiry.chart
    try:
        return _routed(inquiry, question)
    except Forbidden:
        raise
    except Declined:
        inquiry.chart, inquiry.remarks = chart, []
        if inquiry.llm:
            return consult(inquiry, question)
        # Literature says nothing of one patient.
        if not question.has(Cue.PATIENT) and collections_of(inquiry):
            with suppress(Declined):
                return inquiry.call(documents, inquiry.question)
        raise


def _routed(inquiry: Inquiry, question: Question) -> Result:
    if result := CaseRoute(inquiry, question).answer() or GraphRoute(inquiry, question).answer():
        return result
    route = ConceptRoute(inquiry, question)
    if not question.mentions:
        route.serve(is_strict=True)
        raise Declined("It names no concept of the graph.")
    return route.answer()
