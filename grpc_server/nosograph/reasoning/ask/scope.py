"""Which patient a question is about. Only the caller's config and words decide it."""

import re
from collections.abc import Iterator

from nosograph.errors import NosographError
from nosograph.patients.catalog import definition_of, list_sources
from nosograph.patients.chart import Chart, FindingsConfig, UnknownPatient, read_chart
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.question import Question, Token
from nosograph.reasoning.ask.result import Forbidden
from nosograph.reasoning.ask.vocabulary import Cue

MOST_TRIED = 3
_WORD = re.compile(r"""(?P<introduced>\b(?:patient|pt|mrn)\s+(?:id\s+)?\#?)?['"]?(?P<it>\w[^\s,;?!()"]*)""", re.IGNORECASE)
_TRAILING = re.compile(r"(?:['\u2019]s)?['.:]*$")


def source_of(inquiry: Inquiry) -> str | None:
    if inquiry.config.source:
        return inquiry.config.source
    declared = list_sources(inquiry.context)
    return declared[0].name if len(declared) == 1 else None


def open_chart(inquiry: Inquiry, question: Question) -> Chart | None:
    """Also marks the words that name the patient."""
    config = inquiry.config
    if config.source:
        definition_of(inquiry.context.graph, config.source)
    words = list(_possible_ids(inquiry, question))
    if config.patient_id:
        if not (source := source_of(inquiry)):
            raise NosographError("Config key 'patientId' needs 'source'. noso.source.list() has the names.")
        for word, tokens, is_introduced in words:
            if word.casefold() == config.patient_id.casefold():
                _mark(question, tokens)
            elif is_introduced:
                raise Forbidden("It names another patient than the config key 'patientId' does.")
        return _read(inquiry, source, config.patient_id)
    words = [each for each in words if config.source or each[2]]
    source = source_of(inquiry) if words else None
    for word, tokens, is_introduced in sorted(words, key=lambda each: not each[2])[:MOST_TRIED]:
        for spelling in dict.fromkeys((word, word.lower())) if source else ():
            try:
                chart = _read(inquiry, source or "", spelling)
            except UnknownPatient:
                continue
            _mark(question, tokens)
            return chart
        if is_introduced:
            raise Forbidden("The source has no such patient." if source else "Give the config key 'source'.")
    return None


def _read(inquiry: Inquiry, source: str, patient: str) -> Chart:
    return read_chart(inquiry.context, "noso.ask", source, patient, FindingsConfig())


def _possible_ids(inquiry: Inquiry, question: Question) -> Iterator[tuple[str, list[Token], bool]]:
    """Each word that may be an id, its tokens, and whether "patient" comes before it."""
    given = inquiry.config.patient_id or ""
    for found in _WORD.finditer(question.text):
        word, is_introduced = _TRAILING.sub("", found["it"]), bool(found["introduced"])
        tokens = [each for each in question.tokens if found.start("it") <= each.start < found.end("it")]
        # Ada is a person, and ADA a gene.
        is_name = word.isalpha() and not word.isupper() and not question.has(Cue.GENE)
        for mention in question.mentions.copy():
            is_gene = mention.text in (word, found["it"]) and inquiry.facts.kind(mention.ids[0]) is Cue.GENE if mention.ids else False
            if is_gene and is_name and (is_introduced or given or inquiry.config.source):
                question.release(mention)
        is_free = any(each.is_free for each in tokens) and (is_introduced or not word.isdecimal())
        if is_free and (word == given or not question.is_ordinary(word.casefold())):
            yield word, tokens, is_introduced


def _mark(question: Question, tokens: list[Token]) -> None:
    for token in tokens:
        token.cue = Cue.PATIENT
    question.names_patient = True
