"""Which patient a question is about. Only the caller's config and words decide it."""

import re
from collections.abc import Iterator

from nosograph.errors import NosographError
from nosograph.patients.catalog import definition_of, list_sources
from nosograph.patients.chart import Chart, FindingsConfig, UnknownPatient, read_chart
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.language.question import Question, Token
from nosograph.reasoning.ask.language.vocabulary import Cue
from nosograph.reasoning.ask.result import Forbidden

MOST_TRIED = 3
_WORD = re.compile(
    r"""(?P<introduced>\b(?:patient|pt|mrn)\s+(?:id\s+)?\#?)?['"]?(?P<it>\w[^\s,;?!()"]*)""", re.IGNORECASE
)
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
                _mark(tokens)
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
            _mark(tokens)
            return chart
        if is_introduced:
            raise Forbidden("The source has no such patient." if source else "Give the config key 'source'.")
    return None


def _read(inquiry: Inquiry, source: str, patient: str) -> Chart:
    return read_chart(inquiry.context, "noso.ask", source, patient, FindingsConfig())


def _possible_ids(inquiry: Inquiry, question: Question) -> Iterator[tuple[str, list[Token], bool]]:
    """Each word that may be an id, its tokens, and whether "patient" comes before it."""
    config = inquiry.config
    for found in _WORD.finditer(question.text):
        word, is_introduced = _TRAILING.sub("", found["it"]), bool(found["introduced"])
        tokens = [
            each
            for each in question.tokens
            if found.start("it") <= each.start < found.start("it") + len(word)
        ]
        # Ada is a person, and ADA a gene. Likewise P01 is a patient before it is a code.
        is_name = word.isalpha() and not word.isupper() and not question.has(Cue.GENE)
        may_be_patient = is_introduced or config.source or config.patient_id
        for mention in [each for each in question.mentions if question.tokens[each.at : each.end] == tokens]:
            if (is_name and may_be_patient and mention.can_be(Cue.GENE)) or (is_introduced and mention.is_id):
                question.release(mention)
        is_odd = any(each.is_free and (word == config.patient_id or not each.is_ordinary) for each in tokens)
        if is_odd and (is_introduced or not word.isdecimal()):
            yield word, tokens, is_introduced


def _mark(tokens: list[Token]) -> None:
    for token in tokens:
        token.cue = Cue.PATIENT
