"""noso.text.context"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nosograph import progress
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.text.annotate import note
from nosograph.text.judging import judge
from nosograph.text.tokens import Tokens

# Its index, text, start and end.
Span = tuple[int, str, int, int]


@dataclass
class Judged:
    index: int
    assertion: str
    temporality: str
    experiencer: str
    course: str | None
    cue: str | None


def span_list(name: str, values: Any) -> list[Span]:
    """Without those that are null, or whose note is null or empty."""
    spans = []
    for index, value in enumerate(values or ()):
        if value is None:
            continue
        if not isinstance(value, dict) or "text" not in value:
            raise NosographError(f"{name}[{index}] is no span. Give a map of text, start and end.")
        if text := note(f"{name}[{index}].text", value["text"]):
            start, end = value.get("start"), value.get("end")
            if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
                raise NosographError(
                    f"{name}[{index}] needs whole numbers with 0 <= start < end <= {len(text):,}, its text's size."
                )
            spans.append((index, text, start, end))
    return spans


def judge_spans(context: Context, spans: Sequence[Span]) -> Iterator[Judged]:
    # A note with many spans is read once.
    by_text: dict[str, list[Span]] = {}
    for span in spans:
        by_text.setdefault(span[1], []).append(span)
    rows: list[Judged] = []
    for _, texts in progress.text_batches("Judging spans", list(by_text)):
        tokens = Tokens(texts)
        places = [
            (at, index, start, end) for at, text in enumerate(texts) for index, _, start, end in by_text[text]
        ]
        text_of, indexes, starts, ends = np.array(places).T
        bases = tokens.text_starts[text_of]
        judged = judge(tokens, *tokens.covering(bases + starts, bases + ends))
        rows += (Judged(index, *each) for index, each in zip(indexes.tolist(), judged, strict=True))
    yield from sorted(rows, key=lambda each: each.index)
