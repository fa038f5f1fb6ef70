"""Whether a passage is about what a question names. Models take one drug or disease for its like."""

import re

from nosograph.context import Context
from nosograph.documents.collection import Collection
from nosograph.documents.lexical import terms_of
from nosograph.documents.ranking import Match, holders_of
from nosograph.retrieval.trigrams import plain

# These say what is wanted of a subject, which a passage can give in other words.
_ASPECTS = frozenset(
    terms_of(
        """symptom sign cause caused reason treat treatment therapy cure drug medicine medication dose maximum
        diagnose diagnosed diagnosis test prevent prevention risk safe outlook prognosis complication stage
        inherited inheritance genetic change related affect affected common long last catch spread happen
        mean take use give need needed during after now kind main typical usual research clinical trial done"""
    )
)
_LABELLED = re.compile(
    r"\b([^\W\d]{3,})[ -](\d\d?[A-Z]?|(?<=type )I|I?[VX]I*|III?|[A-H]\d*)\b(?![.,]\d|[%-])"
)
_ARABIC = {
    roman: str(at)
    for at, roman in enumerate(["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X"], 1)
}


def missing_terms(context: Context, collection: Collection, match: Match) -> set[str]:
    """Those of the question that the passage's document has under no name."""
    document = collection.document_of[match.row]
    holders = holders_of(context, collection, match.query)
    return {term for term, documents in holders.items() if document not in documents}


def is_on_topic(match: Match, missing: set[str]) -> bool:
    return missing <= _ASPECTS and not _differ_in_type(match.query, match.chunk.in_context)


def _differ_in_type(query: str, text: str) -> bool:
    """Whether the query has "type 1" or "hepatitis B", and the text only "type 2" or "hepatitis C"."""
    theirs = _labelled(text)
    words = {word for word, _ in theirs}
    return any(word in words for word, _ in _labelled(query) - theirs)


def _labelled(text: str) -> set[tuple[str, str]]:
    """Each word that a number or a capital follows, with that label."""
    found = ((plain(word), label) for word, label in _LABELLED.findall(text))
    return {(word, _ARABIC.get(label, label)) for word, label in found if word == "type" or terms_of(word)}
