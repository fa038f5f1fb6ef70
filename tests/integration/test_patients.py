import json
from pathlib import Path

import pytest
from neo4j.exceptions import ClientError

SCRIPTS = Path(__file__).parents[2] / "cypher"


def members(db, concept, **config):
    return {row["patientId"]: row for row in db.patient("cohort", "clinic", concept, **config)}


def test_encounters_are_plain_columns(clinic):
    first, second, third = clinic.patient("encounters", "clinic", "007")
    assert (first["encounterId"], first["start"], first["properties"]) == (
        "e1",
        "2020-01-15",
        {"Ward": "East"},
    )
    assert first["codes"] == first["concepts"] == ["ICD10CM:E03.1", "ICD10CM:Z80.3"]
    assert second["start"] == "2021-06-30T14:30:00"
    assert (second["codes"], second["ruledOut"]) == (["ICD10CM:M25.561", "ICD10CM:R50.9"], ["ICD10CM:E04.9"])
    assert third["codes"] == third["byDescription"] == ["SNOMEDCT:84229001"]
    assert (third["concepts"], third["uncertain"]) == (["HP:0012378"], ["ICD10CM:R51"])


def test_an_icd_9_code_and_a_loose_description_link_nothing(clinic):
    (encounter,) = clinic.patient("encounters", "clinic", 7)
    assert (encounter["unlinked"], encounter["concepts"]) == (["ICD9CM:E039", "SNOMEDCT:73595000"], [])
    assert clinic.patient("phenotypes", "clinic", "7") == clinic.patient("diagnose", "clinic", ["7"]) == []


def test_a_period_includes_its_last_day(clinic):
    def within(period):
        call = f"CALL noso.patient.encounters('clinic', '007', {period}) YIELD encounterId RETURN encounterId"
        return clinic.column(call)

    assert within("{from: '2020-01-16', to: date('2021-06-30')}") == ["e2"]
    assert within("{from: datetime('2021-06-30T14:31[Europe/Berlin]')}") == ["e3"]
    assert within("{to: '2021'}") == ["e1", "e2"]
    assert within("{from: '2030-01-01'}") == []
    for period, message in {
        "{to: '01/02/2020'}": "take a date",
        "{from: '2021', to: '2020'}": "later",
    }.items():
        with pytest.raises(ClientError, match=message):
            within(period)


def test_phenotypes_follow_only_the_mappings_that_imply(clinic):
    rows = {row["name"]: row for row in clinic.patient("phenotypes", "clinic", "007")}
    assert {name: row["assertion"] for name, row in rows.items()} == {
        **dict.fromkeys(["Congenital hypothyroidism", "Knee pain", "Fever", "Fatigue"], "present"),
        "Headache": "uncertain",
        "Seizure": "negated",
    }
    assert rows["Congenital hypothyroidism"]["evidence"] == [
        "e1, 2020-01-15: ICD10CM:E03.1 broadMatch HP:0000851"
    ]
    assert rows["Fatigue"]["evidence"] == ["e3, 2022-03-01: SNOMEDCT:84229001 described as HP:0012378"]
    assert [name for name, row in rows.items() if row["byDescription"]] == ["Fatigue"]
    clinic.rows("MATCH (:Concept {id: 'ICD10CM:R50.9'})-[r:EXACT_MATCH]->() DELETE r")
    assert "Fever" not in [row["name"] for row in clinic.patient("phenotypes", "clinic", "007")]


def test_a_cohort_goes_through_the_hierarchy_and_the_mappings(clinic):
    thyroid = members(clinic, "HP:0000820")
    assert set(thyroid) == set(members(clinic, "e03")) == {"007", "O'Neil"}
    assert thyroid["O'Neil"]["evidence"] == ["e5, 2023-12-31: ICD10CM:E03.9 exactMatch HP:0000821"]
    assert thyroid["007"]["codes"] == ["ICD10CM:E03.1"]
    assert set(members(clinic, "HP:0012378")) == set(members(clinic, "M25.5")) == {"007"}
    # Refuted, entered in error, absent, merely related, and provisional.
    for concept in ("HP:0000853", "ICD10CM:E11", "HP:0001250", "HP:0003002", "HP:0002315"):
        assert members(clinic, concept) == {}
    assert set(members(clinic, "HP:0002315", includeUncertain=True)) == {"007"}


def test_diagnoses_are_those_of_the_same_findings(clinic):
    rows = clinic.patient("diagnose", "clinic", ["O'Neil", "007", "O'Neil"], topK=5)
    assert [row.pop("patientId") for row in rows] == ["O'Neil"] * 5 + ["007"] * 5
    assert rows[5:] == clinic.rows(
        "CALL noso.diagnose(['HP:0000851', 'HP:0030839', 'HP:0001945', 'HP:0012378'], "
        "{excluded: ['HP:0001250'], sex: 'female'})"
    )


def test_the_graph_joins_stable_virtual_nodes_to_stored_ones(clinic):
    def draw(patient):
        call = "CALL noso.patient.graph('clinic', $patient, {diagnoses: 1})"
        return clinic.driver.execute_query(call, patient=patient).records

    nodes_before = clinic.column("MATCH (n) RETURN count(n)")
    rows = draw("007")
    edges = {(row["fromId"], row["type"], row["toId"]): row["path"] for row in rows}
    assert len(edges) == len(rows)
    assert edges.keys() >= {
        ("e1", "HAS_CODE", "ICD10CM:E03.1"),
        ("ICD10CM:E03.1", "IMPLIES", "HP:0000851"),
        ("SNOMEDCT:84229001", "DESCRIBED_AS", "HP:0012378"),
        ("007", "HAS_PHENOTYPE", "HP:0000851"),
        ("007", "LACKS_PHENOTYPE", "HP:0001250"),
    }
    assert not any(end in ("ICD10CM:E04.9", "HP:0000853") for _, _, end in edges)
    patient, encounter = edges["007", "HAS_ENCOUNTER", "e1"].nodes
    assert (patient.labels, patient["sex"], encounter["start"]) == ({"Patient"}, "FEMALE", "2020-01-15")
    assert -(2**53) < int(patient.element_id) < 0
    diagnosis = edges["007", "POSSIBLE_DIAGNOSIS", "OMIM:275200"]
    assert diagnosis.relationships[0]["coverage"] == 100
    assert [diagnosis.end_node.element_id] == clinic.column(
        "MATCH (d {id: 'OMIM:275200'}) RETURN elementId(d)"
    )

    def ids(rows):
        return [
            each.element_id for row in rows for each in (row["path"].start_node, *row["path"].relationships)
        ]

    assert ids(draw("007")) == ids(rows)
    assert set(ids(draw("7"))).isdisjoint(ids(rows))
    assert clinic.column("MATCH (n) RETURN count(n)") == nodes_before


def test_mistakes_get_messages(clinic):
    for procedure, source, argument, message in [
        ("encounters", "clinic", "07", "no patient with that id"),
        ("graph", "clinic", "x' OR ''='", "no patient with that id"),
        ("phenotypes", "clinic", None, "is no patient id"),
        ("encounters", "clinik", "007", "Did you mean 'clinic'"),
        ("diagnose", "clinic", ["007", "8"], r"no patient with patientIds\[1\]"),
        ("cohort", "clinic", "HP:9999999", "HP has no concept 'HP:9999999'"),
    ]:
        with pytest.raises(ClientError, match=message):
            clinic.patient(procedure, source, argument)


def test_reads_are_audited(clinic, command):
    def reads(*options):
        return [json.loads(line) for line in command("audit", *options).stdout.splitlines()]

    log = clinic.home.logs / "audit.jsonl"
    log.unlink()
    clinic.patient("encounters", "clinic", "O'Neil")
    clinic.patient("graph", "clinic", "007")
    clinic.patient("cohort", "clinic", "E03")
    assert [(read["user"], read["source"], read["procedure"]) for read in reads("--patient", "O'Neil")] == [
        ("neo4j", "clinic", "noso.patient.encounters"),
        ("neo4j", "clinic", "noso.patient.cohort"),
    ]
    assert [read["patients"] for read in reads()] == [1, 1, 0, 2]
    assert log.stat().st_mode & 0o777 == 0o600
    log.unlink()
    log.mkdir()
    with pytest.raises(ClientError, match="No patient is read"):
        clinic.patient("encounters", "clinic", "007")
    log.rmdir()


def test_the_scripts(clinic):
    def script(name, **parameters):
        return clinic.rows((SCRIPTS / f"{name}.cypher").read_text(), source="again", **parameters)

    assert script("add_source", file="visits_mini.csv", codeSystem="ICD10CM")[0]["sampled"] == 11
    timeline = script("patient_timeline", patient="007")
    assert [row["encounterId"] for row in timeline] == ["e1", "e1", "e2", "e2", "e3"]
    assert timeline[0]["chapter"].startswith("Endocrine")
    assert [(row["code"], row["patients"]) for row in script("cohort_codes", concept="HP:0000818")] == [
        ("ICD10CM:E03.1", 1),
        ("ICD10CM:E03.9", 1),
    ]
    assert [row["patientId"] for row in script("diagnose_cohort", concept="HP:0000818")] == ["007", "O'Neil"]
    assert "Goiter" in [row["name"] for row in script("examine_next", patient="007")]
