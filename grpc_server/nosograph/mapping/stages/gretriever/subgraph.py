"""The part of both hierarchies that bears on one subject."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from nosograph import progress
from nosograph.context import Context
from nosograph.mapping.pipeline import RERANKED
from nosograph.mapping.ranking import Candidate, Ranking
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.names import Kind, Name, gist
from nosograph.retrieval.steiner import prized_tree

# The best candidates are always in the tree. Other nodes compete for these prizes by likeness to the subject.
CANDIDATES = 5
PRIZES = (3.0, 2.0, 1.5)
CHOICES = 7
# Two steps through a shared parent are cheaper than a link of a sibling's own.
IS_A_COST = 1.0
CANDIDATE_COST = 2.5
NEIGHBOURS = 30
TEXT_LENGTH = 80
# Edge types. Each has its reverse after it.
IS_A, CANDIDATE = 0, 2
EDGE_TYPES = 4
NODE_FACTS = 7


@dataclass(frozen=True)
class Subgraph:
    """Node 0 is the subject, and the choices follow. These are the key nodes, and each has a line of text."""

    # A choice that retrieval did not find is in no ranking yet.
    choices: list[Candidate]
    lines: list[str]
    vectors: np.ndarray  # [nodes, dimensions]
    facts: np.ndarray  # [nodes, NODE_FACTS]
    edges: np.ndarray  # [edges, 3]: start, end, type


def subgraphs(context: Context, ranking: Ranking, subjects: Iterable[int]) -> Iterator[Subgraph]:
    """Vectors come from the plain encoder, so that a model serves whichever stages ran before it."""
    source, target = ranking.source, ranking.target
    encoder = context.resources.encoder()

    def embed(ontology: Ontology, positions: Iterable[int]) -> np.ndarray:
        titles = [gist(ontology.concepts[each].name or "") for each in positions]
        task = f"Embedding {ontology.name}"
        return context.resources.embeddings.embed(encoder, titles, task, ontology.snapshot.uncommitted)

    key = ("gretriever", encoder.key)
    theirs = target.snapshot.derive(key, lambda: embed(target, range(len(target.concepts))))
    waiting = iter(subjects)
    while batch := list(islice(waiting, 256)):
        needed = sorted({each for subject in batch for each in _lineage(source, subject)})
        ours = dict(zip(needed, embed(source, needed), strict=True))
        for subject in batch:
            progress.check()
            yield _subgraph(ranking, subject, [ours[each] for each in _lineage(source, subject)], theirs)


def _lineage(ontology: Ontology, position: int) -> list[int]:
    lineage = [position]
    while len(lineage) < 3 and (parents := ontology.parents[lineage[-1]]):
        lineage.append(min(parents))
    return lineage


def _subgraph(ranking: Ranking, subject: int, lineage: list[np.ndarray], theirs: np.ndarray) -> Subgraph:
    target, found = ranking.target, ranking.candidates[subject]
    best = [each.object for each in found[:CANDIDATES]]
    others = _tree(target, best, theirs, lineage[0])
    known = {each.object: each for each in found}
    floor = found[:RERANKED][-1]
    title = Name(subject, Kind.NAME, ranking.source.concepts[subject].name or found[0].subject_name.text)
    nodes = best + others
    for node in others:
        if node not in known:
            # Retrieval passed over it, so it starts no higher than the last candidate.
            likeness = float(np.clip(theirs[node] @ lineage[0], 0, floor.similarity))
            name = Name(node, Kind.NAME, target.concepts[node].name or "")
            known[node] = Candidate(node, min(likeness, floor.score), likeness, title, name)
    choices = [known[node] for node in nodes[:CHOICES]]

    number = {node: index for index, node in enumerate(nodes, 1)}
    ancestors = [0, *range(len(nodes) + 1, len(nodes) + len(lineage))]
    links = [(0, number[node], CANDIDATE) for node in best]
    links += [
        (number[node], number[up], IS_A) for node in nodes for up in target.parents[node] if up in number
    ]
    links += [(child, parent, IS_A) for child, parent in pairwise(ancestors)]
    edges = np.array(links + [(end, start, kind + 1) for start, end, kind in links])

    vectors = np.stack([lineage[0], *theirs[nodes], *lineage[1:]])
    facts = np.zeros((len(vectors), NODE_FACTS), dtype=np.float32)
    facts[:, :2] = vectors @ np.stack([lineage[0], lineage[:2][-1]]).T
    facts[0, 2] = 1
    for node, index in number.items():
        each = known[node]
        behind = 5 * (found[0].score - each.score)
        facts[index, 3:] = (
            each.score,
            behind,
            each.subject_name == title,
            np.log1p(len(target.children[node])),
        )

    lines = [f"Term: {_line(ranking.source, found[0].subject_name, _lineage(ranking.source, subject))}"]
    lines += [f"\n{_line(target, each.object_name, nodes)}" for each in choices]
    return Subgraph(choices, lines, vectors, facts, edges)


def _tree(target: Ontology, best: list[int], vectors: np.ndarray, subject: np.ndarray) -> list[int]:
    """The tree's nodes besides the best candidates, closest to the subject first."""

    def closest(nodes: Iterable[int]) -> list[int]:
        live = sorted(
            each for each in set(nodes) if target.concepts[each].name and not target.concepts[each].obsolete
        )
        return [live[index] for index in np.argsort(-(vectors[live] @ subject), kind="stable")]

    parents = [up for node in best for up in target.parents[node]]
    above = [up for node in parents for up in target.parents[node]]
    below = closest(down for node in best + parents for down in target.children[node])[:NEIGHBOURS]
    around = closest({*parents, *above, *below} - set(best))
    nodes, root = dict.fromkeys(best + around), -1
    edges = [(root, node, CANDIDATE_COST) for node in best]
    edges += [(node, up, IS_A_COST) for node in nodes for up in target.parents[node] if up in nodes]
    prizes = dict.fromkeys(best, 2 * CANDIDATE_COST) | dict(zip(around, PRIZES, strict=False))
    kept = set(prized_tree(root, prizes, edges)[0])
    return [node for node in around if node in kept]


def _line(ontology: Ontology, matched: Name, nodes: list[int]) -> str:
    """As in "Neck pain = Cervicalgia (Pain)": the title, the name that matched, and a parent among the nodes."""

    def short(text: str | None) -> str:
        return " ".join(gist(text or "").split())[:TEXT_LENGTH]

    parents = [each for each in nodes if each in ontology.parents[matched.concept]]
    title, *parent = (short(ontology.concepts[each].name) for each in [matched.concept, *parents[:1]])
    names = " = ".join(dict.fromkeys(filter(None, (title, short(matched.text)))))
    return f"{names} ({parent[0]})" if parent else names
