import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest
from neo4j.exceptions import ClientError

from scratch_stack import FIXTURES

HPO = (FIXTURES / "hp_mini.obo").read_text()


def obo(*stanzas):
    """The fixture's thirty terms and more, so that one retirement is under a tenth."""
    return HPO + "".join(f"\n[Term]\n{stanza}\n" for stanza in stanzas)


def counts(rows):
    return [(row["ontology"], row["added"], row["changed"], row["retired"]) for row in rows]


def test_loads_concepts_labels_and_links(mini):
    assert mini.one(
        "MATCH (c:Concept:Phenotype {id: 'HP:0000821'})-[:IS_A]->(p) "
        "RETURN c.ontology AS ontology, c.name AS name, c.synonyms AS exact, c.relatedSynonyms AS related, "
        "c.obsolete AS obsolete, p.id AS parent"
    ) == {
        "ontology": "HP",
        "name": "Hypothyroidism",
        "exact": ["Underactive thyroid"],
        "related": ["Low T4"],
        "obsolete": False,
        "parent": "HP:0000820",
    }
    assert mini.rows(
        "MATCH (:Disease {id: 'OMIM:275200'})-[r]->(p) WHERE r.frequency IS NOT NULL "
        "RETURN type(r) AS type, p.id AS id, r.frequency AS frequency ORDER BY id"
    ) == [
        {"type": "HAS_PHENOTYPE", "id": "HP:0000851", "frequency": 0.8},
        {"type": "LACKS_PHENOTYPE", "id": "HP:0000853", "frequency": 0.0},
    ]
    assert mini.column("MATCH (:Gene)-[:ASSOCIATED_WITH]->(d:Disease) RETURN count(d) > 0") == [True]
    assert mini.column("MATCH (:IcdCode {id: 'ICD10CM:S13.4XXA'})-[:IS_A*]->(up) RETURN up.id") == [
        "ICD10CM:S13.4",
        "ICD10CM:S13",
        "ICD10CM:S10-S19",
        "ICD10CM:CHAPTER-19",
    ]


def test_loading_again_changes_nothing(mini):
    before = mini.contents()
    for file in ("hp_mini.obo", "phenotype_mini.hpoa", "genes_mini.txt", "icd10cm_mini.xml"):
        assert {row[1:] for row in counts(mini.load(file))} == {(0, 0, 0)}
    assert mini.contents() == before


def test_concurrent_loads_make_no_duplicates(db):
    db.load("hp_mini.obo")
    file = db.put("phenotype_mini.hpoa")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: db.rows("CALL noso.ontology.load($file)", file=file), range(4)))
    assert sorted(sum(row["added"] for row in rows) for rows in results) == [0, 0, 0, 5]
    assert db.column("MATCH (:Disease)-[r]->() RETURN count(r)") == [11]


def test_a_load_is_part_of_the_callers_transaction(db):
    with db.driver.session() as session, session.begin_transaction() as tx:
        tx.run("CALL noso.ontology.load($file)", file=db.put("hp_mini.obo")).consume()
        assert tx.run("CALL noso.search('pyrexia') YIELD id RETURN id LIMIT 1").value() == ["HP:0001945"]
        tx.rollback()
    assert db.column("MATCH (n) RETURN count(n)") == [0]


def test_one_ontology_in_three_formats_gives_one_graph(db):
    graphs = []
    for suffix in ("obo", "owl", "json"):
        db.clear()
        db.load(f"anatomy_mini.{suffix}")
        graphs.append(db.contents())
    assert graphs[0] == graphs[1] == graphs[2]
    assert db.column("MATCH ()-[r:PART_OF]->() RETURN count(r) > 0") == [True]


def test_loads_a_compressed_file_a_local_list_and_triples(db):
    assert counts(db.load("hp.obo.gz", gzip.compress(HPO.encode()))) == [("HP", 30, 0, 0)]
    assert counts(db.load("local_codes.csv", ontology="LOCAL")) == [("LOCAL", 4, 0, 0)]
    assert db.column("MATCH (:Concept {id: 'LOCAL:1E5'})-[:IS_A]->(p) RETURN p.id") == ["LOCAL:001"]
    db.load("drugs.tsv", "head\trelation\ttail\nlevothyroxine\ttreats\tHP:0000821\n", ontology="DRUG")
    assert db.column("MATCH (:Concept {ontology: 'DRUG'})-[:TREATS]->(p) RETURN p.name") == ["Hypothyroidism"]


def test_a_new_release_updates_in_place_and_keeps_what_users_added(db):
    cough = "id: HP:0012735\nname: Cough\n"
    db.load(
        "hp.obo", obo(cough + 'synonym: "Tussis" EXACT []\nis_a: HP:0000118', "id: HP:0000002\nname: Hack")
    )
    db.rows(
        "MATCH (c:Concept {id: 'HP:0012735'}), (old:Concept {id: 'HP:0000002'}), (p:Concept {id: 'HP:0012531'}) "
        "SET c.synonyms = c.synonyms + 'Husten', c.ward = 7, c.definition = 'Ours' "
        "CREATE (c)-[:IS_A]->(p), (:Concept {id: 'HP:9999999', ontology: 'HP', name: 'Ours'}), "
        "(:Concept {id: 'LOCAL:1', ontology: 'LOCAL'})-[:EXACT_MATCH]->(old)"
    )
    release = obo(
        cough + 'alt_id: HP:0000002\nsynonym: "Coughing" EXACT []\nis_a: HP:0025142',
        "id: HP:0002094\nname: Dyspnea",
    )
    before = db.contents()
    (preview,) = db.load("hp.obo", release, dryRun=True)
    assert db.contents() == before

    (row,) = db.load("hp.obo", release)
    assert row == preview | {"dryRun": False}
    assert (row["addedIds"], row["changedIds"], row["retiredIds"]) == (
        ["HP:0002094"],
        ["HP:0012735"],
        ["HP:0000002"],
    )
    assert row["mappingsToReview"] == ["LOCAL:1 EXACT_MATCH HP:0000002"]
    assert db.one(
        "MATCH (c:Concept {id: 'HP:0012735'})-[:IS_A]->(p) WITH c, p ORDER BY p.id "
        "RETURN c.synonyms AS synonyms, c.ward AS ward, c.definition AS definition, collect(p.id) AS parents"
    ) == {
        "synonyms": ["Coughing", "Husten"],
        "ward": 7,
        "definition": "Ours",
        "parents": ["HP:0012531", "HP:0025142"],
    }
    assert db.column("MATCH (c:Concept {id: 'HP:0000002', obsolete: true}) RETURN c.replacedBy") == [
        "HP:0012735"
    ]
    assert db.column("MATCH (c:Concept {id: 'HP:9999999'}) RETURN c.obsolete") == [None]
    assert counts(db.load("hp.obo", release)) == [("HP", 0, 0, 0)]


def test_a_retired_concept_can_come_back(db):
    whole = obo("id: HP:0012735\nname: Cough\nis_a: HP:0000118")
    db.load("hp.obo", whole)
    before = db.contents()
    assert counts(db.load("hp.obo", HPO)) == [("HP", 0, 0, 1)]
    assert db.column("MATCH (:Concept {id: 'HP:0012735', obsolete: true})-[:IS_A]->(p) RETURN p.id") == [
        "HP:0000118"
    ]
    assert counts(db.load("hp.obo", whole)) == [("HP", 0, 1, 0)]
    assert db.contents() == before


def test_new_annotations_keep_users_properties_on_links(mini):
    link = "MATCH (:Disease {id: 'OMIM:121200'})-[r]->(:Concept {id: 'HP:0001250'}) "
    mini.rows(link + "SET r.checked = true")
    text = (FIXTURES / "phenotype_mini.hpoa").read_text().replace("9/10", "1/2")
    assert ("OMIM", 0, 1, 0) in counts(mini.load("phenotype.hpoa", text))
    assert mini.column(link + "RETURN [r.frequency, r.checked]") == [[0.5, True]]


def test_only_new_text_is_embedded(db):
    db.load("hp.obo", HPO)
    db.rows("CALL noso.search('fever')")
    embedded = int(db.info()["textsEmbedded"])
    db.load("hp.obo", obo("id: HP:0000002\nname: A name that only this release has"))
    db.rows("CALL noso.search('fever')")
    assert int(db.info()["textsEmbedded"]) == embedded + 1


def test_a_slim_needs_force(db):
    db.load("hp.obo", HPO)
    slim = "format-version: 1.2\nontology: hp\n\n[Term]\nid: HP:0000001\nname: All\n"
    with pytest.raises(ClientError, match=r"would retire 28 of the 29 concepts of HP.*force"):
        db.load("slim.obo", slim)
    assert "force" in db.load("slim.obo", slim, dryRun=True)[0]["notes"][0]
    assert counts(db.load("slim.obo", slim, force=True)) == [("HP", 0, 0, 28)]


CYCLE = obo("id: HP:1\nname: a\nis_a: HP:2", "id: HP:2\nname: b\nis_a: HP:1")
TABULAR = (FIXTURES / "icd10cm_mini.xml").read_text()
ANNOTATIONS = (FIXTURES / "phenotype_mini.hpoa").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CYCLE, r"bad, line \d+: the hierarchy has a cycle: HP:\d is a HP:\d is a HP:\d"),
        (obo("id: HP:1\nname: a\nis_a: HP:2"), r"bad, line \d+: HP:1 IS_A HP:2 needs HP:2"),
        (obo("id: HP:0000118\nname: Again"), r"line \d+.*HP:0000118"),
        (TABULAR[: len(TABULAR) // 2], r"bad.*cut"),
        (gzip.compress(HPO.encode())[:-30], r"bad.*cut"),
        (ANNOTATIONS.replace("HP:0012378", "HP:0099999"), r"line 6.*HP:0099999, which the loaded HP lacks"),
        (b"\x89PNG\r\n\x1a\n" + bytes(100), r"bad"),
        ("", r"empty"),
    ],
    ids=["cycle", "dangling", "duplicate", "cut XML", "cut gzip", "unknown term", "picture", "empty"],
)
def test_a_bad_file_is_named_and_changes_nothing(mini, content, message):
    before = mini.contents()
    with pytest.raises(ClientError, match=message) as refusal:
        mini.load("bad", content)
    assert "Exception" not in refusal.value.message
    assert mini.contents() == before


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("absent.obo", "no file 'absent.obo'"),
        ("../password", "outside Neo4j's import"),
        (None, "'file' is null"),
    ],
)
def test_a_bad_path_is_refused(db, file, message):
    with pytest.raises(ClientError, match=message):
        db.rows("CALL noso.ontology.load($file)", file=file)


def test_annotations_need_their_ontology(db):
    with pytest.raises(ClientError, match="HP is not loaded"):
        db.load("phenotype_mini.hpoa")


def test_lists_and_drops(mini):
    mini.rows("CREATE (:Concept {id: 'WARD:1', name: 'Made by hand'})")
    listed = {row["ontology"]: row for row in mini.rows("CALL noso.ontology.list()")}
    assert list(listed) == ["DECIPHER", "HP", "ICD10CM", "NCBIGene", "OMIM", "ORPHA", "WARD"]
    assert [listed["HP"][key] for key in ("concepts", "obsolete", "source")] == [30, 1, "hp_mini.obo"]
    assert (listed["ICD10CM"]["version"], len(listed["ICD10CM"]["checksum"])) == ("2026", 64)

    mini.rows("CALL noso.map.review('M54.2', 'HP:0030833', 'accept')")
    with pytest.raises(ClientError, match="1 reviewed mappings"):
        mini.rows("CALL noso.ontology.drop('icd-10-cm')")
    assert (
        mini.one("CALL noso.ontology.drop('ICD10CM', {force: true})")["concepts"]
        == listed["ICD10CM"]["concepts"]
    )
    assert mini.column("MATCH (n) WHERE n:IcdCode OR n.name = 'ICD10CM' RETURN count(n)") == [0]
    with pytest.raises(ClientError, match="No ontology 'ICD10CM' is loaded"):
        mini.rows("CALL noso.ontology.drop('ICD10CM')")
