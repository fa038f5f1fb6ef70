import pytest
from neo4j.exceptions import ClientError

CONGENITAL, FATIGUE, GOITER = "HP:0000851", "HP:0012378", "HP:0000853"
HYPOTHYROIDISM, HYPERTHYROIDISM, SEIZURE, FEVER = "HP:0000821", "HP:0000836", "HP:0001250", "HP:0001945"
NONGOITROUS, DYSHORMONOGENESIS = "OMIM:275200", "ORPHA:95716"


@pytest.fixture
def diseases(db):
    for file in ("hp_mini.obo", "phenotype_mini.hpoa"):
        db.load(file)
    return db


def ranked(db, observed, **config):
    rows = db.rows("CALL noso.diagnose($observed, $config)", observed=observed, config=config)
    return {row["diseaseId"]: row for row in rows}


def test_ranks_and_explains(diseases):
    rows = ranked(diseases, [CONGENITAL, FATIGUE, FEVER])
    assert list(rows)[:2] == [NONGOITROUS, DYSHORMONOGENESIS]
    assert [row["rank"] for row in rows.values()] == [1, 2, 3, 4, 5]
    assert sum(row["probability"] for row in rows.values()) == pytest.approx(1)
    assert rows[NONGOITROUS]["coverage"] == 100
    assert rows[NONGOITROUS]["matched"] == ["Congenital hypothyroidism", "Fatigue"]
    # A more specific finding covers the annotation.
    second = rows[DYSHORMONOGENESIS]
    assert (second["covered"], second["total"], second["coverage"]) == (1, 2, 50)
    assert (second["matched"], second["missing"]) == (["Hypothyroidism"], ["Goiter"])
    assert sorted(second["unexplained"]) == ["Fatigue", "Fever"]
    # A vaguer one does not, though it is explained.
    vaguer = ranked(diseases, [HYPOTHYROIDISM])[NONGOITROUS]
    assert (vaguer["covered"], vaguer["unexplained"]) == (0, [])


def test_inheritance_is_no_finding_and_spellings_do_not_matter(diseases):
    plain = ranked(diseases, [SEIZURE, HYPOTHYROIDISM])
    assert plain["OMIM:121200"]["total"] == 1
    # An alternative id, a replaced one, an implied term, a repeat and a mode of inheritance.
    typed = ["hp_0002279", "HP:0008203", "HP:0000820", " HP:0001250", "HP:0000006"]
    assert ranked(diseases, typed) == plain


def test_exclusions_contradictions_and_sex_count_against(diseases):
    plain = ranked(diseases, [HYPOTHYROIDISM])
    denied = ranked(diseases, [HYPOTHYROIDISM], excluded=[GOITER, "HP:0000820"])
    assert denied[DYSHORMONOGENESIS]["score"] < plain[DYSHORMONOGENESIS]["score"]
    assert denied[DYSHORMONOGENESIS]["against"] == ["No Goiter"]
    assert denied[NONGOITROUS]["score"] == plain[NONGOITROUS]["score"]

    female, male = (ranked(diseases, [GOITER], sex=sex)[DYSHORMONOGENESIS] for sex in ("F", "male"))
    assert male["score"] < female["score"]
    assert (female["total"], male["total"], male["against"]) == (2, 1, ["Goiter"])

    before = ranked(diseases, [HYPERTHYROIDISM])[DYSHORMONOGENESIS]
    diseases.rows("MATCH ()-[r:LACKS_PHENOTYPE]->() DELETE r")
    after = ranked(diseases, [HYPERTHYROIDISM])[DYSHORMONOGENESIS]
    assert before["score"] < after["score"]
    assert (before["against"], after["against"]) == (["Hyperthyroidism"], [])


def test_orders_filters_and_vagueness(diseases):
    observed = [CONGENITAL, FATIGUE, SEIZURE]
    for column in ("score", "coverage", "covered"):
        values = [row[column] for row in ranked(diseases, observed, orderBy=column).values()]
        assert values == sorted(values, reverse=True)
    assert list(ranked(diseases, observed, ontology="orphanet")) == [DYSHORMONOGENESIS]
    assert ranked(diseases, [SEIZURE], maxMissing=0)[NONGOITROUS]["missing"] == []
    assert [row["vague"] for row in ranked(diseases, observed, topK=1).values()] == [False]
    assert [row["vague"] for row in ranked(diseases, ["HP:0000818"], topK=2).values()] == [True, True]


def test_a_disease_made_in_cypher_shows_in_the_next_call(diseases):
    assert "LOCAL:1" not in ranked(diseases, [FEVER])
    diseases.rows(
        "MATCH (t:Concept {id: $id}) CREATE (:Concept {id: 'LOCAL:1', name: 'Ague'})-[:HAS_PHENOTYPE]->(t)",
        id=FEVER,
    )
    assert next(iter(ranked(diseases, [FEVER]).values()))["diseaseName"] == "Ague"


def test_next_separates_the_leaders_and_asks_nothing_known(diseases):
    call = "CALL noso.diagnose.next($observed, {diagnoses: 2, excluded: $excluded})"
    rows = {row["id"]: row for row in diseases.rows(call, observed=[HYPOTHYROIDISM], excluded=[])}
    assert next(iter(rows)) == CONGENITAL
    assert set(rows) == {CONGENITAL, GOITER, FATIGUE}
    assert rows[GOITER]["ifPresent"] == ["Familial thyroid dyshormonogenesis"]
    assert all(0 < row["score"] <= 1 for row in rows.values())
    rest = diseases.rows(call, observed=[CONGENITAL], excluded=["HP:0025142"])
    assert [row["id"] for row in rest] == [GOITER]


def test_mistakes_get_messages(diseases):
    for observed, config, message in [
        (["HP:9999999"], {}, "HP has no concept 'HP:9999999'"),
        ([SEIZURE, "Jane Roe"], {}, r"observed\[1\] is no HPO id"),
        ([SEIZURE, None], {}, r"observed\[1\] is null"),
        ([], {}, "has no finding"),
        (["HP:0000006"], {}, "inheritance terms are not findings"),
        ([SEIZURE] * 1001, {}, "the limit is 1,000"),
        ([SEIZURE], {"sex": "Jane Roe"}, "'female', 'male' or 'unknown'"),
        ([SEIZURE], {"excluded": "Jane Roe"}, "a list of HPO ids"),
        ([SEIZURE], {"ontology": "HP"}, "one of: DECIPHER, OMIM, ORPHA"),
        ([SEIZURE], {"orderBy": "name"}, "'coverage'"),
    ]:
        with pytest.raises(ClientError, match=message) as failure:
            ranked(diseases, observed, **config)
        assert "Jane" not in str(failure.value)
    diseases.rows("MATCH ()-[r:HAS_PHENOTYPE]->() DELETE r")
    with pytest.raises(ClientError, match=r"phenotype\.hpoa"):
        ranked(diseases, [SEIZURE])
