"""noso.verify, its reviewer and its proposals."""

import json
import random

import pytest
from neo4j.exceptions import ClientError

HAS, LACKS = "HAS_PHENOTYPE", "LACKS_PHENOTYPE"
CONGENITAL, FAMILIAL, SEIZURES = "OMIM:275200", "ORPHA:95716", "OMIM:121200"
FAMILIES, SIZE = 8, 12


def verify(db, triples, procedure="noso.verify", **config):
    return db.rows(f"CALL {procedure}($triples, $config)", triples=triples, config=config)


def verdicts(db, *triples, **config):
    return [row["verdict"] for row in verify(db, list(triples), **config)]


def relate(db, head, kind, tail, properties=""):
    db.rows(
        f"MATCH (h:Concept {{id: $h}}), (t:Concept {{id: $t}}) CREATE (h)-[:{kind} {properties}]->(t)",
        h=head,
        t=tail,
    )


def test_the_graph_settles_what_it_can(clinic):
    cases = [
        ([CONGENITAL, HAS, "HP:0012378"], "supported", f"{CONGENITAL} {HAS} HP:0012378"),
        (
            ["congenital nongoitrous hypothyroidism 1", "has phenotype", "Underactive thyroid"],
            "supported",
            f"{CONGENITAL} {HAS} HP:0000851 IS_A HP:0000821",
        ),
        (["omim_121200", "hasPhenotype", "seizures"], "supported", f"{SEIZURES} {HAS} HP:0001250"),
        ([CONGENITAL, HAS, "Goitre"], "contradicted", f"{CONGENITAL} {LACKS} HP:0000853"),
        ([FAMILIAL, LACKS, "Hyperthyroidism"], "supported", f"{FAMILIAL} {LACKS} HP:0000836"),
        ([SEIZURES, LACKS, "HP:0000707"], "contradicted", f"{SEIZURES} {HAS} HP:0001250 IS_A HP:0000707"),
        (["Knee pain", "IS_A", "Pain"], "supported", "HP:0030839 IS_A HP:0002829 IS_A HP:0012531"),
        (["HP:0012531", "IS_A", "HP:0002829"], "contradicted", "HP:0012531 ^IS_A HP:0002829"),
        (
            [CONGENITAL, "ASSOCIATED_WITH", "TSHR"],
            "supported",
            f"{CONGENITAL} ^ASSOCIATED_WITH NCBIGene:7253",
        ),
        (["R50.9", HAS, "Pyrexia"], "supported", "ICD10CM:R50.9 EXACT_MATCH HP:0001945"),
        # A disease with a finding need not have each kind of it.
        ([FAMILIAL, HAS, "HP:0000851"], "unknown", ""),
        # To lack one thyroid finding is not to lack them all.
        ([FAMILIAL, LACKS, "HP:0012378"], "unknown", ""),
        (["HP:0001250", HAS, SEIZURES], "unknown", ""),
        (["ICD10CM:R50.9", HAS, "Seizure"], "unknown", ""),
        (["ICD10CM:R50.9", "PROPOSED_MATCH", "Seizure"], "unknown", ""),
        (["ICD10CM:Z80.3", HAS, "Breast cancer"], "unknown", ""),
        ([SEIZURES, "TREATS", "Seizure"], "unknown", ""),
        (["Seizures, benign familial neonatal, 2", HAS, "Seizure"], "unknown", ""),
        (["Type 3 diabetes mellitus", HAS, "HP:0005978"], "unknown", ""),
        (["", "", "'}) DETACH DELETE n //"], "unknown", ""),
    ]
    rows = verify(clinic, [triple for triple, _, _ in cases])
    assert [(row["verdict"], " ".join(row["path"])) for row in rows] == [case[1:] for case in cases]
    assert [(row["index"], row["head"]) for row in rows] == [
        (at, case[0][0]) for at, case in enumerate(cases)
    ]
    assert {(row["verdict"], row["score"]) for row in rows} == {
        ("supported", 1),
        ("contradicted", 0),
        ("unknown", None),
    }
    assert verify(clinic, []) == []
    assert verify(clinic, cases[0][0]) == rows[:1]


def test_edits_show_and_the_nearest_statement_wins(mini):
    mini.rows("CREATE (:Concept {id: 'LOCAL:1', name: 'Local variant'})")
    relate(mini, "LOCAL:1", "IS_A", SEIZURES)
    inherited = ["Local variant", HAS, "Seizure"]
    assert verdicts(mini, inherited) == ["supported"]
    relate(mini, "LOCAL:1", LACKS, "HP:0000707")
    relate(mini, "LOCAL:1", HAS, "HP:0001945", "{frequency: 0}")
    relate(mini, "LOCAL:1", "MIMICS", "HP:0002315")
    assert verdicts(
        mini,
        inherited,
        ["LOCAL:1", HAS, "Fever"],
        ["LOCAL:1", "MIMICS", "Headache"],
        ["LOCAL:1", "MIMICS", "HP:0000707"],
    ) == ["contradicted", "contradicted", "supported", "unknown"]
    relate(mini, SEIZURES, LACKS, "HP:0001250")
    (both,) = verify(mini, [[SEIZURES, HAS, "Seizure"]])
    assert (both["verdict"], "says both" in both["reason"]) == ("unknown", True)


def test_a_synonym_of_two_concepts_links_to_neither(mini):
    mini.rows("MATCH (c:Concept) WHERE c.id IN ['HP:0001250', 'HP:0002315'] SET c.synonyms = ['Attack']")
    assert verify(mini, [[SEIZURES, HAS, "Attack"]])[0]["tailId"] is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("noso.verify(null)", "not a list"),
        ("noso.verify([['a', 'b']])", r"triples\[0\] is not a list of three"),
        ("noso.verify([['a', 'b', 'c'], ['a', null, 'c']])", r"triples\[1\]"),
        ("noso.verify([], {reviewer: 'embeddings'})", "No 'embeddings' reviewer is trained"),
        ("noso.verify.write([])", "noso.verify.train"),
        ("noso.verify.train()", "too few to learn from"),
    ],
)
def test_bad_input_is_named(db, call, message):
    db.rows("CREATE (:Concept {id: 'A:1'})-[:IS_A]->(:Concept {id: 'A:2'})")
    with pytest.raises(ClientError, match=message):
        db.rows(f"CALL {call}")


@pytest.fixture
def families(db):
    """Diseases that have most findings of their own family. Gives the links that were left out, and false ones."""
    chance = random.Random(0)
    stored, true, false = [], [], []
    for disease in range(FAMILIES * SIZE):
        for finding in range(disease % FAMILIES, FAMILIES * SIZE, FAMILIES):
            (stored if chance.random() < 0.8 else true).append([f"D:{disease}", HAS, f"F:{finding}"])
        false.append(
            [f"D:{disease}", HAS, f"F:{(disease + chance.randrange(1, FAMILIES)) % (FAMILIES * SIZE)}"]
        )
    db.rows(
        "UNWIND $links AS link MERGE (d:Concept {id: link[0]}) MERGE (f:Concept {id: link[2]}) "
        f"CREATE (d)-[:{HAS}]->(f)",
        links=stored,
    )
    return true, false


def test_the_reviewer_tells_withheld_links_from_false_ones(db, families):
    true, false = families
    assert set(verdicts(db, *true)) == {"unknown"}
    trained = db.one("CALL noso.verify.train()")
    assert (trained["reviewer"], trained["isDefault"], trained["auroc"] > 0.9) == ("embeddings", True, True)
    assert verdicts(db, *true).count("plausible") > 0.9 * len(true)
    assert verdicts(db, *false).count("implausible") > 0.9 * len(false)
    assert verdicts(db, true[0], reviewer="none") == ["unknown"]
    assert verdicts(db, true[0], threshold=1) == ["implausible"]
    db.rows("CREATE (:Concept {id: 'D:new'})")
    head, _, tail = true[0]
    assert set(verdicts(db, ["D:new", HAS, tail], [tail, HAS, head], [head, LACKS, tail])) == {"unknown"}
    db.rows("MATCH (c:Concept {id: 'D:95'}) DETACH DELETE c")
    assert verdicts(db, true[0], ["D:95", HAS, tail]) == ["plausible", "unknown"]


def test_proposals_are_stored_once_and_are_no_facts(db, families):
    true, false = families
    trained = db.one("CALL noso.verify.train()")
    triples = [true[0], true[0], false[0], ["Nothing", HAS, "F:1"]]
    before = verify(db, triples)
    for _ in range(2):
        assert [row["written"] for row in verify(db, triples, "noso.verify.write")] == [
            True,
            True,
            False,
            False,
        ]
    assert db.rows(
        "MATCH (h)-[r:PREDICTED_LINK]->(t) RETURN [h.id, r.type, t.id] AS link, r.score, r.model"
    ) == [{"link": true[0], "r.score": pytest.approx(before[0]["score"]), "r.model": "verify/reviewer"}]
    assert verify(db, triples) == before
    assert verdicts(db, [true[0][0], "PREDICTED_LINK", true[0][2]]) == ["unknown"]
    assert db.one("CALL noso.verify.train()")["relationships"] == trained["relationships"]


def test_the_language_model_is_tuned_and_the_better_reviewer_is_the_default(db, families):
    rows = db.rows("CALL noso.verify.train({reviewer: 'languageModel', maxExamples: 16})")
    assert [(row["reviewer"], row["isDefault"]) for row in rows] == [
        ("embeddings", True),
        ("languageModel", False),
    ]
    assert rows[0]["auroc"] > rows[1]["auroc"]
    assert json.loads(rows[1]["card"])["examples"] == 16
    triples = families[0][:2]
    own, usual = verify(db, triples, reviewer="languageModel"), verify(db, triples)
    assert all(0 < row["score"] < 1 and "languageModel" in row["reason"] for row in own)
    assert [row["score"] for row in own] != [row["score"] for row in usual]
