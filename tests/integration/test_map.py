import pytest
from neo4j.exceptions import ClientError

WRITE = "CALL noso.map.write('ICD10CM', 'HP', $config)"


def mappings(db, code):
    rows = db.rows(
        "MATCH (:Concept {id: $id})-[r]->(p:Phenotype) RETURN p.name AS name, type(r) AS type",
        id=f"ICD10CM:{code}",
    )
    return {row["name"]: row["type"] for row in rows}


def test_streams_ranked_candidates_for_ids_as_typed(mini):
    rows = mini.rows("CALL noso.map.stream('icd10cm', 'HPO', {ids: ['e039', 'ICD10CM:M25.562'], topK: 3})")
    assert [(row["subjectId"], row["rank"]) for row in rows] == [
        (f"ICD10CM:{code}", rank) for code in ("E03.9", "M25.562") for rank in (1, 2, 3)
    ]
    assert [(row["objectName"], row["predicate"]) for row in rows[::3]] == [
        ("Hypothyroidism", "exactMatch"),
        ("Knee pain", "broadMatch"),
    ]
    assert "M25.56. 'Pain in knee' says the same as the name 'Knee pain'" in rows[3]["rationale"]
    assert all(0 <= row["confidence"] <= 1 and row["method"] == "retrieval" for row in rows)
    assert mini.column("MATCH (:IcdCode)-[r]->(:Phenotype) RETURN count(r)") == [0]


def test_every_code_gets_its_candidates(mini):
    (codes,) = mini.column("MATCH (c:IcdCode) RETURN count(c)")
    rows = mini.rows("CALL noso.map.stream('ICD10CM', 'HP', {topK: 2})")
    assert len({(row["subjectId"], row["objectId"]) for row in rows}) == 2 * codes


def test_writes_what_is_true_and_nothing_else(mini):
    result = mini.one(WRITE, config={})
    assert mappings(mini, "E03.9") == {"Hypothyroidism": "EXACT_MATCH"}
    assert mappings(mini, "M54.2") == {"Neck pain": "EXACT_MATCH"}
    assert mappings(mini, "M25.562") == {"Knee pain": "BROAD_MATCH"}
    assert mappings(mini, "E03.1") == {"Congenital hypothyroidism": "BROAD_MATCH"}
    assert mappings(mini, "Z80.3") == {}
    counts = mini.one(
        "MATCH (run:MappingRun {id: $run}), ()-[r {run: $run}]->() "
        "RETURN run.written AS written, count(r) AS all, count(CASE WHEN r:PROPOSED_MATCH THEN 1 END) AS proposed",
        run=result["run"],
    )
    assert counts == {
        "written": result["written"],
        "all": result["written"] + result["proposed"],
        "proposed": result["proposed"],
    }
    assert (
        result["unmapped"] == mini.column("MATCH (c:IcdCode) WHERE NOT (c)-->(:Phenotype) RETURN count(c)")[0]
    )


def test_writing_again_replaces_only_its_own(mini):
    mini.rows(WRITE, config={})
    mini.rows(
        "MATCH (a:Concept {id: 'ICD10CM:S13'}), (b:Concept {id: 'HP:0012531'}) CREATE (a)-[:RELATED_MATCH]->(b)"
    )
    mini.rows("MATCH (:Concept {id: 'ICD10CM:R51'})-[r:EXACT_MATCH]->() SET r.ticket = 12")
    links = (
        "MATCH (a:IcdCode)-[r]->(b:Phenotype) RETURN [a.id, type(r), b.id, r.ticket] AS link ORDER BY link"
    )
    before = mini.column(links)
    mini.rows(WRITE, config={})
    assert mini.column(links) == before

    mini.rows(WRITE, config={"ids": ["M25.562"], "minConfidence": 1})
    assert mappings(mini, "M25.562") == {"Knee pain": "PROPOSED_MATCH"}
    assert mappings(mini, "M25.561") == {"Knee pain": "BROAD_MATCH"}


def test_maps_any_two_ontologies_of_one_domain(db):
    db.load(
        "a.csv",
        "id,name\n1,heart left ventricle\n2,deltoid\n3,femur\n4,right lung\n5,oesophagus\n",
        ontology="A",
    )
    db.load(
        "b.csv",
        "id,name\n1,Left Ventricle of the Heart\n2,Deltoid Muscle\n3,Femur\n4,Left Lung\n5,Esophagus\n",
        ontology="B",
    )
    db.rows("CALL noso.map.write('A', 'B')")
    assert db.column("MATCH (a)-[:EXACT_MATCH|BROAD_MATCH]->(b) RETURN a.id + b.id ORDER BY a.id") == [
        "A:1B:1",
        "A:2B:2",
        "A:3B:3",
        "A:5B:5",
    ]


@pytest.mark.parametrize("procedure", ["stream", "write"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'ICD9', 'HP'", "No ontology 'ICD9' is loaded"),
        ("'HP', 'HP'", "Source and target are both HP"),
        ("'ICD10CM', null", "'target' is null"),
        ("'ICD10CM', 'HP', {ids: ['M54.2', 'Q99.9']}", "ICD10CM has no concept 'Q99.9'"),
        ("'ICD10CM', 'HP', {ids: ['M54.2', null]}", "'ids.1' is null"),
        ("'ICD10CM', 'HP', {stages: ['magic']}", "'stages.0' is 'magic', but it should be 'retrieval'"),
        ("'ICD10CM', 'HP', {stages: ['gnn']}", "not trained for this pair. Run: CALL noso.map.train"),
    ],
)
def test_bad_arguments_are_named(mini, procedure, arguments, message):
    with pytest.raises(ClientError, match=message):
        mini.rows(f"CALL noso.map.{procedure}({arguments})")


def test_no_run_overwrites_a_reviewer(mini):
    mini.rows(WRITE, config={})
    mini.rows("CALL noso.map.review('R51', 'HP:0002315', 'reject', {rationale: 'Not here'})")
    mini.rows("CALL noso.map.review('M25.561', 'HP_0030839', 'accept')")
    replaced = mini.rows(
        "CALL noso.map.review('M25.562', 'HP:0002829', 'replace', {predicate: 'broadMatch'})"
    )
    assert [(row["objectId"], row["type"], row["reviewedBy"]) for row in replaced] == [
        ("HP:0002829", "BROAD_MATCH", "neo4j"),
        ("HP:0030839", "REJECTED_MATCH", "neo4j"),
    ]
    reviewed = "MATCH ()-[r]->() WHERE r.reviewedBy IS NOT NULL RETURN properties(r) ORDER BY elementId(r)"
    before = mini.column(reviewed)
    mini.rows(WRITE, config={})
    assert mini.column(reviewed) == before
    assert {name: kind for name, kind in mappings(mini, "R51").items() if kind != "PROPOSED_MATCH"} == {
        "Headache": "REJECTED_MATCH"
    }
    assert mappings(mini, "M25.561") == {"Knee pain": "BROAD_MATCH"}
    assert mappings(mini, "M25.562") == {"Arthralgia": "BROAD_MATCH", "Knee pain": "REJECTED_MATCH"}


def test_a_verdict_on_a_stem_reaches_its_seventh_characters_but_no_sequela(mini):
    mini.rows("CALL noso.map.review('S13.4', 'HP:0030833', 'accept')")
    for _ in range(2):
        assert mappings(mini, "S13.4XXA") == {"Neck pain": "BROAD_MATCH"}
        assert mappings(mini, "S13.4XXS") == {}
        mini.rows(WRITE, config={})
    mini.rows("CALL noso.map.review('S13.4', 'HP:0030833', 'reject')")
    assert mappings(mini, "S13.4XXA") == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'R51', 'HP:0002315', 'maybe'", "The verdict 'maybe' is unknown"),
        ("'Q99.9', 'HP:0002315', 'accept'", "No loaded ontology has a concept 'Q99.9'"),
        ("'R51', 'HP:0099999', 'accept'", "HP has no concept 'HP:0099999'"),
        ("'R51', 'M54.2', 'accept'", "Both ids are of ICD10CM"),
    ],
)
def test_a_bad_review_is_named(mini, arguments, message):
    with pytest.raises(ClientError, match=message):
        mini.rows(f"CALL noso.map.review({arguments})")
