"""Knowledge graph embeddings."""

import gzip

import numpy as np
import pytest

from nosograph.errors import NosographError
from nosograph.learning import kge
from shared_data import shared_data

ENTITIES, GROUPS = 60, 4


@pytest.fixture(scope="module")
def groups():
    """Training and test triples, in which relation r leads from a group to the group r + 1 further on."""
    triples = [
        (head, relation, tail)
        for head, relation, tail in np.ndindex(ENTITIES, 2, ENTITIES)
        if tail % GROUPS - head % GROUPS == relation + 1
    ]
    return np.split(np.random.default_rng(0).permutation(triples), [-200])


def fitted(triples, validation=None, **options):
    return kge.train(
        triples, ENTITIES, 2, kge.Training(**{"dimensions": 16, "epochs": 4, **options}), validation
    )


@pytest.mark.parametrize("kind", ["transE", "complEx"])
@pytest.mark.parametrize("negatives", [32, ENTITIES], ids=["sampled", "all"])
def test_withheld_triples_rank_first(groups, kind, negatives):
    train, test = groups
    model = fitted(train, kind=kind, negatives=negatives).embeddings
    assert kge.ranking_metrics(model, test, train)["mrr"] > 0.9


@pytest.mark.parametrize("kind", ["transE", "complEx"])
def test_scores_agree_and_survive_storage(groups, kind):
    train, test = groups
    model = fitted(train, kind=kind, epochs=1).embeddings
    heads, relations, tails = kge.both_ways(test, 2).T
    logits = kge.score_tails(model, heads, relations)[np.arange(len(tails)), tails]
    restored = kge.Embeddings.from_weights(kind, model.weights())
    assert kge.score_triples(restored, test) == pytest.approx(logits.reshape(2, -1).mean(0), abs=1e-4)


def test_a_seed_repeats_and_the_best_epoch_is_kept(groups):
    scores = iter([0.1, 0.3, 0.2, 0.3, 0.9])
    stopped = fitted(groups[0], lambda _: next(scores), epochs=9, patience=2, negatives=32)
    assert (stopped.epochs, stopped.validation, list(scores)) == (2, 0.3, [0.9])
    assert stopped.embeddings.entities.equal(fitted(groups[0], epochs=2, negatives=32).embeddings.entities)


def test_other_answers_are_filtered_and_ties_share_their_rank():
    weights = {
        "entities": np.zeros((5, 2)),
        "relations": np.zeros((2, 2)),
        "prior": np.array([0, 1, 2, 1, 3.0]),
    }
    model = kge.Embeddings.from_weights("complEx", weights)
    # The tail is behind 2 and level with 3, as 4 is right too. The head is behind all four others.
    metrics = kge.ranking_metrics(model, np.array([[0, 0, 1]]), np.array([[0, 0, 4]]))
    assert metrics == pytest.approx(
        {"mrr": (1 / 2.5 + 1 / 5) / 2, "hitsAt1": 0, "hitsAt3": 0.5, "hitsAt10": 1}
    )


def test_what_cannot_be_trained_is_refused(groups):
    with pytest.raises(NosographError, match="no relationships"):
        fitted(groups[0][:0])
    with pytest.raises(NosographError, match="even number"):
        fitted(groups[0], dimensions=7)


def test_the_umls_network_is_completed():
    entities, relations = {}, {}

    def read(part):
        with gzip.open(shared_data("graph", "umls", f"{part}.tsv.gz"), "rt") as file:
            numbered = (zip((entities, relations, entities), line.split(), strict=True) for line in file)
            return np.array([[ids.setdefault(name, len(ids)) for ids, name in row] for row in numbered])

    train, validation, test = map(read, ("train", "valid", "test"))
    model = kge.train(train, len(entities), len(relations), kge.Training(epochs=10), validation).embeddings
    assert kge.ranking_metrics(model, test, np.concatenate([train, validation]))["mrr"] > 0.85
