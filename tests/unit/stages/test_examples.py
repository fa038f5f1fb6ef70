"""What the stages read from two ontologies."""

from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from nosograph.learning.neighbourhoods import Neighbourhoods
from nosograph.mapping.metrics import calibration_error
from nosograph.mapping.stages.paraphrases import Wordings, cross_references, paraphrase_groups
from nosograph.once import Once
from nosograph.retrieval.names import Names
from small_ontologies import ontology


def texts_for_training(source, target, accepted=None, rejected=None):
    random = Random(0)
    sides = [Wordings.of(each, random) for each in (source, target)]
    job = SimpleNamespace(accepted=accepted or {}, rejected=rejected or {})
    return [list(group.texts) for group in paraphrase_groups(job, *sides, random)], sides


def test_held_out_synonyms_are_not_trained_on():
    target = ontology("B", *({"name": f"term {n}", "synonyms": [f"word {n}"]} for n in range(100)))
    groups, (_, side) = texts_for_training(ontology("A"), target)
    trained = {text for group in groups for text in group if text.startswith("word")}
    assert len(side.held_out) == 5
    assert trained == {f"word {n}" for n in range(100)} - set(side.held_out.values())


def test_examples_under_other_are_no_paraphrases_and_cycles_do_no_harm():
    source = ontology(
        "A",
        {"name": "Other tremor", "inclusions": ["Intention tremor"]},
        {"name": "Lumbago", "inclusions": ["Low back pain NOS"], "parents": [2]},
        {"name": "Backache", "definition": "Pain in the back. It is common.", "parents": [1]},
    )
    groups, _ = texts_for_training(source, ontology("B"))
    assert set(map(tuple, groups)) == {("Lumbago", "Low back pain"), ("Backache", "Pain in the back")}


def test_a_rejected_object_follows_the_accepted_pair():
    source, target = (
        ontology("A", {"name": "Code purple"}),
        ontology("B", {"name": "Fit"}, {"name": "Bruise"}),
    )
    assert texts_for_training(source, target)[0] == []
    groups, _ = texts_for_training(source, target, {0: {0}}, {0: {1}})
    assert groups[groups.index(["Code purple", "Fit"]) + 1] == ["Bruise"]


def test_only_unambiguous_cross_references_count():
    source = ontology("A", {"xrefs": ["b:1"]}, {"xrefs": ["UMLS:C1"]}, {"xrefs": ["UMLS:C2"]})
    target = ontology("B", {"xrefs": ["UMLS:C1", "UMLS:C2"]}, {}, {"xrefs": ["UMLS:C2"]})
    assert cross_references(source, target) == {0: {1}, 1: {0}}


def test_a_subject_borrows_names_only_from_what_says_the_same():
    codes = ontology(
        "ICD10CM",
        {"name": "Atrophy of globe", "inclusions": ["Phthisis bulbi"]},
        {"name": "Atrophy of globe, unspecified eye", "inclusions": ["Shrunken eye"], "parents": [0]},
        {"name": "Atrophy of globe, left eye", "parents": [0]},
        {"name": "Niacin deficiency [pellagra]"},
    )
    further = [Names.of_subjects(codes, [each]).gists[1:] for each in range(4)]
    assert further == [
        ["Phthisis bulbi", "Shrunken eye"],
        ["Shrunken eye", "Phthisis bulbi"],
        [],
        ["pellagra"],
    ]
    assert Names.of_subjects(codes, [0], titles_only=True).gists == ["Atrophy of globe"]


def test_a_neighbourhood_reaches_two_steps_and_samples_a_hub():
    chain = np.array([[1, 2, 3], [0, 1, 2]])
    hub = np.array([range(10, 50), [0] * 40])
    nodes, (first, last) = Neighbourhoods(50, [chain, hub], max_neighbours=4).around(np.array([0]), layers=2)
    assert (nodes[0], sorted(nodes)) == (0, [0, 1, 2, 10, 20, 30, 40])
    assert (first.outputs, last.outputs) == (6, 1)
    assert nodes[first.edges[0]].T.tolist() == [[1, 0], [2, 1]]
    assert nodes[last.edges[0]].T.tolist() == [[1, 0]]


def test_calibration_error_weights_each_bin_by_its_size():
    assert calibration_error([1.0, 0.9, 0.95, 0.25], [True, True, False, True]) == pytest.approx(
        (0.85 + 0.75) / 4
    )
    assert calibration_error([], []) is None


def test_only_the_newest_loaded_models_stay():
    models = Once(kept=2)
    for version in range(3):
        models.get(version, lambda: "first load")
    assert [models.get(version, lambda: "loaded again") for version in (2, 1, 0)] == [
        "first load",
        "first load",
        "loaded again",
    ]
