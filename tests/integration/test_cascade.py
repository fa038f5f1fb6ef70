"""noso.cascade, against the exact answer."""

from collections import Counter
from itertools import product
from math import prod, sqrt

import pytest
from neo4j.exceptions import ClientError

RUNS = 100_000
# A cycle, two ways of one length to d, parallel edges, a loop, an edge that never carries, and one into a seed.
EDGES = [
    ("a", "b", 0.6),
    ("a", "c", 0.3),
    ("b", "d", 0.7),
    ("c", "d", 0.9),
    ("d", "e", 0.4),
    ("d", "e", 0.2),
    ("e", "b", 0.5),
    ("c", "c", 0.5),
    ("e", "f", 0),
    ("g", "a", 1),
]


@pytest.fixture
def town(db):
    db.rows(
        "UNWIND range(0, size($edges) - 1) AS number WITH number, $edges[number] AS edge "
        "MERGE (a:Person {id: edge[0]}) MERGE (b:Person {id: edge[1]}) "
        "CREATE (a)-[:MEETS {chance: edge[2], number: number, text: 'often', count: 3}]->(b)",
        edges=EDGES,
    )
    return db


def run(db, seeds, procedure="noso.cascade", **config):
    columns = "YIELD model, reached, expected, written, removed RETURN *"
    if procedure == "noso.cascade":
        columns = (
            "YIELD node, id, probability, standardError, step, edges, fromIds, shares "
            "RETURN node.id AS own, id, probability, standardError, step, fromIds, shares, "
            "[each IN edges | each.number] AS numbers"
        )
    return db.rows(
        f"MATCH (n) WHERE n.id IN $seeds WITH collect(n) AS seeds CALL {procedure}(seeds, $config) {columns}",
        seeds=list(seeds),
        config=config,
    )


def enumerated(seeds, weight=None, probability=None, direction="out", maxSteps=99):
    """Each node's chance, its expected step, and each edge's share, over every set of live edges."""
    chances, steps, shares = Counter(), Counter(), Counter()
    for live in product([False, True], repeat=len(EDGES)):
        odds = [chance if weight else probability for _, _, chance in EDGES]
        world = prod(chance if is_live else 1 - chance for chance, is_live in zip(odds, live, strict=True))
        arcs = [(number, a, b) for number, (a, b, _) in enumerate(EDGES) if live[number]]
        back = [(number, b, a) for number, a, b in arcs]
        arcs = {"out": arcs, "in": back, "both": arcs + back}[direction]
        reached = dict.fromkeys(seeds, 0)
        for step in range(min(maxSteps, 7)):
            firing = [(number, b) for number, a, b in arcs if reached.get(a) == step and b not in reached]
            for number, target in firing:
                reached[target] = step + 1
                shares[number, target] += world / sum(each == target for _, each in firing)
        for node, step in reached.items():
            chances[node] += world
            steps[node] += world * step
    return +chances, steps, shares


@pytest.mark.parametrize(
    ("seeds", "config"),
    [
        ("a", {"weight": "chance"}),
        ("ae", {"probability": 0.3}),
        ("a", {"probability": 0.5, "maxSteps": 2}),
        ("d", {"weight": "chance", "direction": "in"}),
        ("c", {"probability": 0.4, "direction": "both"}),
        ("g", {"probability": 1}),
        ("a", {"probability": 0}),
    ],
)
def test_it_agrees_with_exact_enumeration(town, seeds, config):
    chances, steps, shares = enumerated(seeds, **config)
    rows = run(town, seeds, runs=RUNS, **config)
    assert {row["id"] for row in rows} == {row["own"] for row in rows} == set(chances)
    assert [row["probability"] for row in rows] == sorted((row["probability"] for row in rows), reverse=True)
    for row in rows:
        chance = min(1, chances[row["id"]])
        error = sqrt(chance * (1 - chance) / RUNS)
        assert row["probability"] == pytest.approx(chance, abs=4 * error + 1e-9)
        assert row["standardError"] == pytest.approx(error, rel=0.1, abs=1e-9)
        assert row["step"] == pytest.approx(steps[row["id"]] / chance, abs=0.05)
        exact = {number: share for (number, target), share in shares.items() if target == row["id"] and share}
        assert dict(zip(row["numbers"], row["shares"], strict=True)) == pytest.approx(exact, abs=0.007)
        for number, source in zip(row["numbers"], row["fromIds"], strict=True):
            assert {source, row["id"]} == set(EDGES[number][:2])


def test_a_seed_repeats_and_rows_can_be_limited(town):
    rows = run(town, "a", weight="chance")
    assert rows == run(town, "a", weight="chance") != run(town, "a", weight="chance", seed=1)
    assert (
        run(town, "a", weight="chance", topK=2)
        == rows[:2]
        == run(
            town, "a", weight="chance", minProbability=(rows[1]["probability"] + rows[2]["probability"]) / 2
        )
    )


def test_concepts_are_seeds_however_typed_and_proposals_carry_nothing(clinic):
    call = "CALL noso.cascade($seeds, $config) YIELD name"
    assert clinic.column(
        call, seeds=["hp_0001945", "HP:0001945"], config={"probability": 1, "maxSteps": 1}
    ) == [
        "Fever",
        "Abnormality of metabolism/homeostasis",
    ]
    reached = clinic.column(call, seeds="ICD10CM:R50.9", config={"probability": 1})
    assert "Fever" in reached
    assert "Seizure" not in reached
    chosen = {"probability": 1, "relationships": "PROPOSED_MATCH"}
    assert clinic.column(call, seeds="ICD10CM:R50.9", config=chosen)[1:] == ["Seizure"]


def test_a_written_cascade_has_its_own_type_and_replaces_its_namesake(town):
    stored = (
        "MATCH (a)-[r:CASCADED_TO {model: 'cascade/flu'}]->(b) RETURN a.id + b.id AS pair, r.score AS score"
    )
    before = run(town, "a", weight="chance")
    (first,) = run(town, "a", "noso.cascade.write", weight="chance", name="flu", minScore=0.05)
    scores = {row["pair"]: row["score"] for row in town.rows(stored)}
    assert (set(scores), first["written"], first["reached"]) == ({"ab", "ac", "bd", "cd", "de"}, 5, 5)
    assert scores["de"] == pytest.approx(next(row["probability"] for row in before if row["id"] == "e"))
    assert run(town, "a", weight="chance") == before

    run(town, "a", "noso.cascade.write", name="other")
    (second,) = run(town, "g", "noso.cascade.write", weight="chance", name="flu", maxSteps=1)
    assert (second["removed"], town.rows(stored)) == (5, [{"pair": "ga", "score": 1}])
    assert town.column("MATCH ()-[r {model: 'cascade/other'}]->() RETURN count(r) > 0") == [True]


def test_probability_stands_in_for_a_missing_weight(town):
    assert len(run(town, "a", weight="absent", probability=1)) == 6


@pytest.mark.parametrize(
    ("seeds", "config", "message"),
    [
        ("", {}, "'seeds' is null or empty"),
        ("a", {"relationships": ["meet"]}, "Did you mean 'MEETS'"),
        ("a", {"relationships": []}, "is empty"),
        ("a", {"weight": "absent"}, "has no 'absent'"),
        ("a", {"weight": "text"}, "not a number from 0 to 1"),
        ("a", {"weight": "count"}, "not a number from 0 to 1"),
        ("a", {"probability": 1.5}, "less than or equal to 1"),
    ],
)
def test_bad_input_is_named(town, seeds, config, message):
    with pytest.raises(ClientError, match=message):
        run(town, seeds, **config)


@pytest.mark.parametrize("seed", ["nobody", "4:no:element", None, 7])
def test_a_seed_that_is_nothing_is_named_by_its_place(mini, seed):
    with pytest.raises(ClientError, match=r"seeds\[1\]"):
        mini.rows("CALL noso.cascade(['HP:0001945', $seed])", seed=seed)
