"""What two ontologies say in several ways, as examples for tuning an encoder."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from nosograph import progress
from nosograph.learning.contrastive import Group
from nosograph.mapping.train import TrainingJob
from nosograph.ontology.identifiers import prefix_key
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.names import Kind, Names

MAX_EPOCHS = 3
SYNONYMS_PER_GROUP = 3
# So many neighbours in a hierarchy go into a batch together, as each other's hard negatives.
RUN = 8
HELD_OUT_SHARE = 0.05
MAX_HELD_OUT = 1000
_SENTENCE_END = re.compile(r"(?<=[a-z)])\. ")
# What a classification lists under "Other ..." are examples that have nothing else in common.
_REMAINDER = re.compile(r"other\b", re.IGNORECASE)


@dataclass
class Wordings:
    """The distinct names of an ontology's concepts, each concept's title first."""

    ontology: Ontology
    names: dict[int, list[str]]
    # Synonyms that training does not see.
    held_out: dict[int, str]

    @classmethod
    def of(cls, ontology: Ontology, random: Random) -> Wordings:
        progress.report("Preparing examples")
        found = Names.of(ontology, ontology.live)
        distinct: dict[int, dict[str, str]] = defaultdict(dict)
        for row, text in zip(found.rows, found.gists, strict=True):
            is_example = row.kind in (Kind.INCLUSION, Kind.CROSS_NOTE)
            if not (is_example and _REMAINDER.match(ontology.concepts[row.concept].name or "")):
                distinct[row.concept].setdefault(text.casefold(), text)
        names = {concept: list(texts.values()) for concept, texts in distinct.items()}
        several = [concept for concept, texts in names.items() if len(texts) > 1]
        chosen = random.sample(several, min(MAX_HELD_OUT, int(HELD_OUT_SHARE * len(several))))
        return cls(
            ontology, names, {each: names[each].pop(random.randrange(1, len(names[each]))) for each in chosen}
        )

    def group(self, position: int, random: Random) -> Group:
        title, *others = self.names[position]
        texts = [title, *random.sample(others, min(len(others), SYNONYMS_PER_GROUP))]
        if definition := self.ontology.concepts[position].definition:
            texts.append(_SENTENCE_END.split(definition, maxsplit=1)[0])
        return Group(
            texts, [(self.ontology.name, each) for each in (position, *self.ontology.parents[position])]
        )

    def depth_first(self, random: Random) -> Iterator[Group]:
        ontology, seen = self.ontology, set()
        # Roots are taken first. The others are there for the cycles that no root reaches.
        pending = sorted(ontology.live, key=lambda each: not ontology.parents[each])
        while pending:
            if (position := pending.pop()) not in seen:
                seen.add(position)
                pending += random.sample(ontology.children[position], len(ontology.children[position]))
                if position in self.names:
                    yield self.group(position, random)


def paraphrase_groups(
    job: TrainingJob, source: Wordings, target: Wordings, random: Random
) -> Iterator[Group]:
    """In the order of training. Nothing, if no concept has two wordings and no pair is known."""
    accepted = cross_references(source.ontology, target.ontology) | job.accepted
    for _ in range(MAX_EPOCHS):
        progress.check()
        runs = list(_labelled_runs(accepted, job.rejected, source, target, random))
        ours = [group for group in source.depth_first(random) if len(group.texts) > 1]
        progress.check()
        for groups in (ours, list(target.depth_first(random))):
            runs += [groups[start : start + RUN] for start in range(0, len(groups), RUN)]
        random.shuffle(runs)
        if any(len(group.texts) > 1 for run in runs for group in run):
            yield from (group for run in runs for group in run)


def _labelled_runs(
    accepted: dict[int, set[int]],
    rejected: dict[int, set[int]],
    source: Wordings,
    target: Wordings,
    random: Random,
) -> Iterator[list[Group]]:
    """Each known pair, with the objects that were refused and the true one's relatives."""
    hierarchy = target.ontology
    for subject in sorted((accepted.keys() | rejected.keys()) & source.names.keys()):
        refused = rejected.get(subject, set()) & target.names.keys()
        true = (accepted.get(subject, set()) & target.names.keys()) - refused
        relatives = {
            each for found in true for each in (*hierarchy.parents[found], *hierarchy.children[found])
        }
        others = sorted((relatives & target.names.keys()) - true - refused)
        run = [Group([source.names[subject][0], target.names[found][0]]) for found in sorted(true)]
        wrong = [*sorted(refused), *random.sample(others, min(len(others), 2))]
        yield (run or [source.group(subject, random)]) + [Group(target.names[each][:1]) for each in wrong]


def cross_references(source: Ontology, target: Ontology) -> dict[int, set[int]]:
    """Pairs of which one cites the other, or which alone cite the same third concept."""
    ours, theirs = _by_reference(source), _by_reference(target)
    pairs = defaultdict(set)
    for key in ours.keys() & theirs.keys():
        if len(ours[key]) == len(theirs[key]) == 1:
            pairs[source.stem(*ours[key])].update(theirs[key])
    return pairs


def _by_reference(ontology: Ontology) -> dict[tuple[str, str], set[int]]:
    progress.check()
    concepts, key_of = defaultdict(set), cache(prefix_key)
    for position in ontology.live:
        concept = ontology.concepts[position]
        for prefix, _, local in (each.partition(":") for each in (concept.id, *concept.xrefs)):
            concepts[key_of(prefix), local].add(position)
    return concepts
