"""Node properties as arrays, checked."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import xxhash

from nosograph.arguments import limit_length
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.gnn.selection import EACH_NODE, NODES_PER_READ, Selected, in_steps
from nosograph.once import Once

Kind = Literal["numbers", "text", "categories", "identity"]

MAX_NUMBERS = 200_000_000
NUMBERS_PER_READ = 4_000_000
TEXTS_PER_STEP = 256
TEXT_COLUMNS_KEPT = 4


def kind_of(selected: Selected, label: str, key: str) -> Kind:
    """By the first node's value."""
    first = selected.spans[label].start
    found = _type_at(selected, first, key)
    if re.match(r"(LIST<)?(INTEGER|FLOAT|BOOLEAN)", found):
        return "numbers"
    if found.startswith(("LIST<STRING", "LIST<NOTHING")):
        return "categories"
    if found == "STRING":
        return "text"
    raise _unfit(selected, first, key, "a number, a list or a text")


def numbers(selected: Selected, label: str, key: str, width: int | None) -> np.ndarray:
    """[nodes, width]. Without a width, the first node sets it."""
    span, query = selected.spans[label], f"{EACH_NODE} RETURN n[$key]"
    ids, start = selected.ids[span], 0
    width = width or max(1, len(selected.graph.read_numbers(query, ids=ids[:1], key=key)[1]))
    limit_numbers(len(ids) * width)
    table = np.empty((len(ids), width), dtype=np.float32)
    for step in in_steps("Reading features", ids, min(NODES_PER_READ, NUMBERS_PER_READ // width + 1)):
        lengths, values = selected.graph.read_numbers(query, ids=step, key=key)
        for odd in np.flatnonzero(lengths != width)[:1]:
            node = span.start + start + odd
            if lengths[odd] < 0:
                raise _unfit(selected, node, key, "numbers")
            raise NosographError(
                f"The feature '{key}' is ragged: it has {lengths[odd]} numbers on {selected.describe(node)}, "
                f"and {width} on others. Give every node the same length. If the numbers are codes or the "
                f"places of set bits, declare {{{label}: {{categories: ['{key}']}}}} instead."
            )
        table[start : start + len(step)] = values.reshape(-1, width)
        start += len(step)
    for odd in np.flatnonzero(~np.isfinite(table).all(axis=1))[:1]:
        raise NosographError(
            f"The feature '{key}' is NaN or infinite on {selected.describe(span.start + odd)}. "
            "Give it a finite number."
        )
    return table


def text_vectors(context: Context, selected: Selected, label: str, key: str) -> np.ndarray:
    """The text may be anyone's, so its vectors stay in memory and out of the cache on disk."""
    span, encoder = selected.spans[label], context.resources.encoder()
    limit_numbers((span.stop - span.start) * encoder.dimensions)
    texts = selected.values(key, span)
    places: dict[str, int] = {}
    for node, text in enumerate(texts, span.start):
        if not isinstance(text, str):
            raise _unfit(selected, node, key, "a text")
        limit_length(f"A text in '{key}'", text)
        places.setdefault(text, len(places))
    distinct = np.array(list(places), dtype=object)

    def embed() -> np.ndarray:
        steps = in_steps("Embedding features", distinct, TEXTS_PER_STEP)
        return np.vstack([np.empty((0, encoder.dimensions), "f"), *(encoder.embed(list(s)) for s in steps)])

    kept = context.resources.loaded.get("text features", lambda: Once(TEXT_COLUMNS_KEPT))
    vectors = kept.get(xxhash.xxh3_128_digest(_hashes(list(places)).tobytes()), embed)
    return vectors[[places[text] for text in texts]]


def categories(selected: Selected, label: str, key: str) -> tuple[np.ndarray, np.ndarray]:
    """Each value's node, counted within the label, and its hash."""
    span = selected.spans[label]
    values = selected.values(key, span)
    if None in values:
        raise _unfit(selected, span.start + values.index(None), key, "a value")
    lists = [value if isinstance(value, list) else [value] for value in values]
    nodes = np.repeat(np.arange(len(lists)), [len(each) for each in lists])
    return nodes, _hashes([item for each in lists for item in each])


def identities(selected: Selected, label: str, key: str | None) -> np.ndarray:
    span = selected.spans[label]
    return _hashes(selected.values(key, span) if key else selected.ids[span].tolist())


def identifying_key(selected: Selected, label: str) -> str | None:
    """A property that tells the label's nodes apart. Neo4j's own ids pass from deleted nodes to new ones."""
    span = selected.spans[label]
    scalars = "[key IN keys(n) WHERE n[key] IS :: ANY<STRING | INTEGER>]"
    (keys,) = selected.read(scalars, slice(span.start, span.start + 1))
    for key in sorted(
        keys, key=lambda key: (key != "id", not key.lower().endswith("id"), key != "name", key)
    ):
        values = selected.read("toStringOrNull(n[$key])", span, key=key)
        if None not in values and len(set(values)) == len(values):
            return str(key)
    return None


def limit_numbers(count: int) -> None:
    if count > MAX_NUMBERS:
        raise NosographError(
            f"The features come to {count:,} numbers, and the limit is {MAX_NUMBERS:,}. "
            "Select fewer nodes or features."
        )


def _hashes(values: Sequence[Any]) -> np.ndarray:
    return np.array([xxhash.xxh3_64_intdigest(str(each).encode()) for each in values], dtype=np.uint64)


def _type_at(selected: Selected, node: int, key: str) -> str:
    (found,) = selected.read("valueType(n[$key])", slice(node, node + 1), key=key)
    return str(found).replace(" NOT NULL", "")


def _unfit(selected: Selected, node: int, key: str, wanted: str) -> NosographError:
    found = _type_at(selected, node, key)
    if found != "NULL":
        return NosographError(
            f"The feature '{key}' is a {found} on {selected.describe(node)}, but it should be {wanted}."
        )
    (keys,) = selected.read("keys(n)", slice(node, node + 1))
    return NosographError(
        f"The feature '{key}' is missing on {selected.describe(node)}, which has: "
        f"{', '.join(sorted(keys)) or 'no properties'}. Give every node a value, or leave the feature out."
    )
