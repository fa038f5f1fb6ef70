"""The tool that answers from literature."""

from nosograph.documents.ask import answer_from
from nosograph.documents.catalog import collection_names
from nosograph.documents.collection import open_collection
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import Declined, Result


def collections_of(inquiry: Inquiry) -> list[str]:
    return (
        [inquiry.config.collection] if inquiry.config.collection else collection_names(inquiry.context.graph)
    )


def documents(inquiry: Inquiry, text: str) -> Result:
    """Quotes what the loaded literature says of a question, such as one on treatment or prognosis."""
    collections = [open_collection(inquiry.context, name) for name in collections_of(inquiry)]
    reply = answer_from(inquiry.context, collections, text, inquiry.llm)
    if not reply.answered:
        raise Declined(reply.answer)
    return Result(
        dict.fromkeys(reply.citations, ()), text=f"The documents say: {reply.answer}", records=reply.evidence
    )
