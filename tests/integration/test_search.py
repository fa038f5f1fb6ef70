import pytest
from neo4j.exceptions import ClientError

ADD_SYNONYM = "MATCH (c:Concept {id: 'HP:0012378'}) SET c.synonyms = c.synonyms + $text"
BEST = "CALL noso.search($text, {ontology: 'HP', topK: 1}) YIELD id, matched RETURN id, matched"


@pytest.mark.parametrize(
    ("text", "ontology", "found", "matched"),
    [
        ("underactive THYROID", "HP", "HP:0000821", "Underactive thyroid"),
        ("hypothyriodism", "HP", "HP:0000821", "Hypothyroidism"),
        ("my head hurts", "HP", "HP:0002315", "Headache"),
        ("whiplash", "ICD10CM", "ICD10CM:S13.4", "Whiplash"),
        ("pain in neck", "ICD10CM", "ICD10CM:M54.2", "pain in neck"),
        (
            "whiplash, sequela",
            "ICD10CM",
            "ICD10CM:S13.4XXS",
            "Sprain of ligaments of cervical spine, sequela",
        ),
    ],
)
def test_finds_by_any_name_spelling_or_meaning(mini, text, ontology, found, matched):
    hit = mini.one("CALL noso.search($text, {ontology: $ontology, topK: 1})", text=text, ontology=ontology)
    assert (hit["id"], hit["matched"], hit["concept"]["id"]) == (found, matched, found)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("m542", "ICD10CM:M54.2"),
        ("HP_0030833", "HP:0030833"),
        ("HP:0002279", "HP:0001250"),
        ("HP:0008203", "HP:0000821"),
    ],
)
def test_finds_by_id_in_any_ontology(mini, text, found):
    hit = mini.rows("CALL noso.search($text)", text=text)[0]
    assert (hit["id"], hit["score"]) == (found, 1.0)


def test_gives_each_live_concept_once_best_first(mini):
    hits = mini.rows("CALL noso.search('thyroid underactivity', {ontology: 'HP', topK: 1000})")
    assert len({hit["id"] for hit in hits}) == len(hits) == 29
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_nothing_to_search_gives_no_rows(db):
    assert db.rows("CALL noso.search('fever')") == []
    db.load("hp_mini.obo")
    assert db.rows("CALL noso.search(' ')") == db.rows("CALL noso.search(null)") == []


def test_a_committed_synonym_shows_in_the_next_search(mini):
    assert mini.one(BEST, text="knackered")["matched"] != "knackered"
    mini.rows(ADD_SYNONYM, text="knackered")
    assert mini.one(BEST, text="knackered") == {"id": "HP:0012378", "matched": "knackered"}


def test_an_uncommitted_synonym_shows_to_its_owner_and_leaves_no_trace(mini):
    before = mini.one(BEST, text="zonked")
    cache = mini.home.root / "cache" / "embeddings"
    cached = {file: file.read_bytes() for file in cache.iterdir()}
    with mini.driver.session() as session, session.begin_transaction() as tx:
        tx.run(ADD_SYNONYM, text="zonked")
        assert tx.run(BEST, text="zonked").data() == [{"id": "HP:0012378", "matched": "zonked"}]
        assert mini.one(BEST, text="zonked") == before
        tx.rollback()
    assert mini.one(BEST, text="zonked") == before
    assert {file: file.read_bytes() for file in cache.iterdir()} == cached


def test_concepts_made_in_plain_cypher_are_an_ontology(db):
    db.rows(
        "CREATE (:Concept {id: 'W:1', name: 'Sore knee', synonyms: 'Gonalgia'})-[:IS_A]->(:Concept {id: 'W:2'})"
    )
    assert db.column("CALL noso.search('gonalgia', {ontology: 'W'}) YIELD id RETURN id") == ["W:1"]


def test_searches_can_nest_and_write(mini):
    mini.rows(
        "CALL noso.search('pain', {ontology: 'ICD10CM', topK: 3}) YIELD name "
        "CALL noso.search(name, {ontology: 'HP', topK: 1}) YIELD concept CREATE (:Note)-[:ABOUT]->(concept)"
    )
    assert mini.column("MATCH (:Note)-[:ABOUT]->(:Phenotype) RETURN count(*)") == [3]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'x', {topk: 3}", "Unknown config key 'topk'. Did you mean 'topK'"),
        ("'x', {topK: 0}", "'topK' is 0, but it should be greater than or equal to 1"),
        ("'x', {topK: 'many'}", "'topK' is 'many', but it should be a valid integer"),
        ("'x', {ontology: 'HPX'}", "No ontology 'HPX' is loaded. Did you mean 'HP'"),
        ("reduce(s = '', i IN range(0, 5000) | s + 'ab')", "10,002 characters, and the limit is 10,000"),
    ],
)
def test_bad_arguments_are_named(mini, arguments, message):
    with pytest.raises(ClientError, match=message):
        mini.rows(f"CALL noso.search({arguments})")
