import csv
import io
import json

import pytest
from neo4j.exceptions import ClientError

MAPPINGS = """
MATCH (a:IcdCode)-[r]->(b:Phenotype)
RETURN [a.id, type(r), b.id, r.predicate, r.confidence, r.method, r.rationale, r.reviewedBy] AS m ORDER BY m
"""


def load(db, file, content=None):
    return db.one("CALL noso.map.load($file)", file=db.put(file, content))


def export(db, **config):
    return db.one("CALL noso.map.export('ICD10CM', 'HP', $config)", config=config)["content"]


def atom(cui, source, code):
    return f"{cui}|ENG|P|L1|PF|S1|Y|A1||||{source}|PT|{code}|A name|0|N||\n"


@pytest.fixture
def curated(mini):
    mini.rows("MATCH (c:Concept {id: 'ICD10CM:R51'}) SET c.name = '=1+1 \"headache\"\\tor so'")
    mini.rows("CALL noso.map.write('ICD10CM', 'HP', {minConfidence: 0.95})")
    mini.rows("CALL noso.map.review('R51', 'HP:0002315', 'accept', {rationale: '@someone | said so'})")
    mini.rows("CALL noso.map.review('M54.50', 'HP:0003418', 'replace')")
    load(mini, "MRCONSO.RRF", atom("C0000001", "ICD10CM", "S13.4") + atom("C0000001", "HPO", "HP:0020110"))
    return mini


def test_loads_sssom(mini):
    for _ in range(2):
        result = load(mini, "icd10cm_hp_mini.sssom.tsv")
        assert [result[key] for key in ("written", "proposed", "rejected", "unmapped", "skipped")] == [
            3,
            0,
            1,
            1,
            1,
        ]
        assert "RO:0002200 is not a mapping predicate" in result["notes"][0]
        assert [row[:5] for row in mini.column(MAPPINGS)] == [
            ["ICD10CM:E03.9", "RELATED_MATCH", "HP:0000821", "closeMatch", None],
            ["ICD10CM:M25.561", "BROAD_MATCH", "HP:0030839", "broadMatch", 0.8],
            ["ICD10CM:M54.2", "EXACT_MATCH", "HP:0030833", "exactMatch", 0.95],
            ["ICD10CM:Z80.3", "REJECTED_MATCH", "HP:0003002", "exactMatch", None],
        ]


def test_a_shared_umls_concept_is_only_a_proposal(mini):
    nodes = mini.column("MATCH (c:Concept) RETURN count(c)")
    result = load(
        mini, "MRCONSO.RRF", atom("C0000001", "ICD10CM", "R51") + atom("C0000001", "HPO", "HP:0002315")
    )
    assert (result["written"], result["proposed"]) == (0, 1)
    assert [row[:4] for row in mini.column(MAPPINGS)] == [
        ["ICD10CM:R51", "PROPOSED_MATCH", "HP:0002315", "hasDbXref"]
    ]
    assert mini.column("MATCH (c:Concept) RETURN count(c)") == nodes


def test_a_file_does_not_overrule_a_reviewer(mini):
    mini.rows("CALL noso.map.review('M54.2', 'HP:0030833', 'reject')")
    assert "a reviewer has decided" in " ".join(load(mini, "icd10cm_hp_mini.sssom.tsv")["notes"])
    assert mini.column("MATCH (:Concept {id: 'ICD10CM:M54.2'})-[r]->(:Phenotype) RETURN type(r)") == [
        "REJECTED_MATCH"
    ]


def test_a_bad_file_loads_nothing(mini):
    rows = "subject_id\tpredicate_id\tobject_id\tconfidence\nICD10CM:R51\tskos:exactMatch\tHP:0002315\t1\n"
    with pytest.raises(ClientError, match=r"3: confidence is 'high'"):
        load(mini, "bad.tsv", rows + "ICD10CM:M54.2\tskos:exactMatch\tHP:0030833\thigh\n")
    with pytest.raises(ClientError, match="MP is not loaded"):
        load(mini, "other.tsv", rows.replace("ICD10CM:R51", "MP:0000001"))
    assert mini.column(MAPPINGS) == []


def test_an_export_reads_back_whole(curated):
    before, content = curated.column(MAPPINGS), export(curated, proposed=True)
    assert {row[1] for row in before} >= {"EXACT_MATCH", "BROAD_MATCH", "PROPOSED_MATCH", "REJECTED_MATCH"}
    curated.rows("MATCH (:IcdCode)-[r]->(:Phenotype) DELETE r")
    assert load(curated, "export.sssom.tsv", content)["skipped"] == 0
    assert curated.column(MAPPINGS) == before


def test_an_export_has_no_proposal_and_no_formula(curated):
    lines = [line for line in io.StringIO(export(curated)) if not line.startswith("#")]
    rows = list(csv.DictReader(lines, delimiter="\t"))
    assert len(rows) == sum(row[1] != "PROPOSED_MATCH" for row in curated.column(MAPPINGS))
    (headache,) = (row for row in rows if row["subject_id"] == "ICD10CM:R51")
    assert (headache["subject_label"], headache["comment"]) == (
        '\'=1+1 "headache"\tor so',
        "'@someone | said so",
    )


def test_sssom_py_accepts_an_export(curated, tmp_path):
    from sssom.constants import SchemaValidationType
    from sssom.parsers import parse_sssom_table
    from sssom.validators import validate

    (tmp_path / "export.tsv").write_text(export(curated, proposed=True))
    parsed = parse_sssom_table(tmp_path / "export.tsv")
    validate(
        parsed,
        [SchemaValidationType.JsonSchema, SchemaValidationType.PrefixMapCompleteness],
        fail_on_error=True,
    )
    assert len(parsed.df) == len(curated.column(MAPPINGS))


def test_exports_a_fhir_concept_map(curated):
    (group,) = json.loads(export(curated, format="fhir"))["group"]
    assert group["source"] == "http://hl7.org/fhir/sid/icd-10-cm"
    targets = {
        each["code"]: [(t["code"], t["equivalence"]) for t in each["target"]] for each in group["element"]
    }
    assert targets["E03.9"] == [("HP:0000821", "equivalent")]
    assert targets["M54.50"] == [("HP:0003418", "wider")]
    assert "S13.4" not in targets
