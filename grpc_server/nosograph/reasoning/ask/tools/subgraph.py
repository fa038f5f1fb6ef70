"""G-Retriever's retrieval (He et al. 2024): the Steiner tree of the concepts that bear on a question."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from nosograph import progress
from nosograph.llm.choosing import choose
from nosograph.reasoning.ask.facts import BUILT_IN, Facts, Link
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import Declined, Result, drawn, stated
from nosograph.retrieval.convolution import convolution
from nosograph.retrieval.steiner import prized_tree

HOPS = 2
EXPANDED = 60
NODES = 200
# What the question names is worth any path. The rest compete for these prizes by likeness to the question.
NAMED_PRIZE = 20.0
PRIZES = (4.0, 3.5, 3.0, 2.5, 2.0, 2.0)
# A link costs 1, and more if its ends have many others, for a hub joins everything and explains nothing.
HUB_COST = 0.05


def subgraph(inquiry: Inquiry, *named: Result) -> Result:
    """How concepts are connected, by any links: for open questions about one or more concepts."""
    facts = inquiry.facts
    types = (*BUILT_IN, *facts.own_types)
    around = cache(lambda id_: facts.leaving(id_, *types) + facts.arriving(id_, *types))
    anchors = [list(each.paths)[:EXPANDED] for each in named if each.paths]
    nodes = _neighbourhood(anchors, around)
    links = [link for id_ in nodes for link in facts.leaving(id_, *types) if link.end in nodes]
    if not links:
        raise Declined("Nothing is linked to that concept.")
    likeness = _likeness(inquiry, facts, nodes, links)
    own = {id_ for each in anchors for id_ in each}
    others = sorted(nodes.keys() - own, key=lambda id_: (-likeness[nodes[id_]], id_))
    # Each thing that was named is one more node, next to all the concepts that have its name.
    edges: list[tuple[object, object, float]] = [
        (link.start, link.end, 1 + HUB_COST * math.log(len(around(link.start)) * len(around(link.end)) + 1))
        for link in links
    ]
    edges += [(at, id_, 0.01) for at, each in enumerate(anchors) for id_ in each]
    prizes: dict[object, float] = {
        id_: prize / len(anchors) ** 1.5 for id_, prize in zip(others, PRIZES, strict=False)
    } | dict.fromkeys(range(len(anchors)), NAMED_PRIZE)
    reached, rows = prized_tree(0, prizes, edges)
    tree = [links[row] for row in rows if row < len(links)]
    if not tree or not set(range(len(anchors))) <= set(reached):
        raise Declined(f"No path of up to {2 * HOPS} links joins these concepts.")
    if inquiry.llm:
        tree = [
            tree[at] for at in choose(inquiry.llm, inquiry.question, [stated(facts, each) for each in tree])
        ]
        if not tree:
            raise Declined("The links around these concepts do not answer it.")
    return Result(
        {id_: () for link in tree for id_ in (link.start, link.end)},
        "in the subgraph",
        "concept",
        text=" ".join(stated(facts, each) for each in tree),
        records=[drawn(facts, each.start, [each]) for each in tree],
    )


def _neighbourhood(anchors: Sequence[list[str]], around: Callable[[str], list[Link]]) -> dict[str, int]:
    """By number, the concepts where short walks from the anchors end, those that several reach first."""
    weights: Counter[str] = Counter()
    visitors: Counter[str] = Counter()
    came_from: dict[str, set[str]] = {}
    for own in anchors:
        reached = frontier = Counter(dict.fromkeys(own, 1.0))
        for _ in range(HOPS):
            progress.check()
            walkers, frontier = frontier.most_common(EXPANDED), Counter()
            for id_, weight in walkers:
                for link in around(id_):
                    other = link.other(id_)
                    if other not in reached and other not in frontier:
                        came_from.setdefault(other, set()).add(id_)
                    frontier[other] += weight / len(around(id_))  # type: ignore[assignment]
            reached = reached + frontier
        weights.update(reached)
        visitors.update(reached.keys())
    best = sorted(weights, key=lambda id_: (-visitors[id_], -weights[id_], id_))[:NODES]
    kept = [
        *(id_ for each in anchors for id_ in each),
        *best,
        *(way for id_ in best for way in sorted(came_from.get(id_, ()))),
    ]
    return {id_: at for at, id_ in enumerate(dict.fromkeys(kept))}


def _likeness(inquiry: Inquiry, facts: Facts, nodes: dict[str, int], links: Sequence[Link]) -> np.ndarray:
    # Straight to the encoder: which names were cached would tell what was asked.
    vectors = inquiry.context.resources.encoder().embed(
        [inquiry.question, *(facts.concept(each).name or each for each in nodes)]
    )
    ends = np.array([(nodes[each.start], nodes[each.end]) for each in links]).T
    adjacency = sparse.csr_array((np.ones(len(links)), tuple(ends)), shape=(len(nodes), len(nodes)))
    scores: np.ndarray = convolution(adjacency) @ (vectors[1:] @ vectors[0])
    return scores
