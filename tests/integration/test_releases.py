import pytest

from releases import RELEASES, restore


@pytest.mark.parametrize("folder", sorted(RELEASES.glob("*")), ids=lambda folder: folder.name)
def test_what_a_release_stored_opens_whole(db, folder):
    restore(db, folder)
    before = db.contents()
    for file in ("hp_mini.obo", "phenotype_mini.hpoa", "icd10cm_mini.xml"):
        db.load(file)
    assert db.contents() == before
    assert db.column("CALL noso.search('Code amber', {topK: 1}) YIELD id") == ["HP:0001945"]
    assert "Congenital hypothyroidism" in [row["name"] for row in db.patient("phenotypes", "clinic", "007")]
    first = "CALL noso.map.stream('ICD10CM', 'HP', {ids: ['E03.9'], topK: 1, stages: ['gnn']}) YIELD objectId"
    assert db.column(first) == ["HP:0000821"]
    assert db.rows("CALL noso.gnn.stream('tree', {topK: 1}) YIELD score")
    assert db.rows("CALL noso.verify([['ORPHA:95716', 'HAS_PHENOTYPE', 'Fever']], {reviewer: 'embeddings'})")
    assert "thyroxine" in db.one("CALL noso.docs.search('leaflets', 'hypothyroidism')")["text"]
    db.rows("CALL noso.map.write('ICD10CM', 'HP')")
    verdict = "MATCH (:Concept {id: 'ICD10CM:R51'})-[m]->(:Concept {id: 'HP:0002315'}) RETURN type(m)"
    assert db.column(verdict) == ["REJECTED_MATCH"]
