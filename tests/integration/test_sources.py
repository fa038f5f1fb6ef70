import csv
import gzip
import io
import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime

import duckdb
import openpyxl
import pytest
from neo4j.exceptions import ClientError, Neo4jError

from scratch_stack import FIXTURES
from shared_data import shared_data

TEXT = (FIXTURES / "visits_mini.csv").read_text()
HEADER, *ROWS = csv.reader(io.StringIO(TEXT))
COLUMNS = ", ".join(f'"{name}" text' for name in HEADER)


def answers(db, source):
    return [
        *(db.patient("encounters", source, patient) for patient in ("007", "7", "O'Neil")),
        sorted(db.patient("cohort", source, "HP:0000118"), key=str),
    ]


def assert_same_as_clinic(db, file=None, content=None, **definition):
    db.add_source("other", file, content, columns={"properties": ["Ward"]}, **definition)
    assert answers(db, "other") == answers(db, "clinic")


def delimited(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([HEADER, *ROWS])
    return text.getvalue()


def test_every_kind_of_file_gives_the_same_answers(clinic):
    assert_same_as_clinic(clinic, "visits [1].tsv.gz", gzip.compress(delimited("\t").encode()))
    assert_same_as_clinic(clinic, "excel.csv", f"\ufeffVisits;;\r\n\r\n{delimited(';')};;;;;;;;\r\n")
    assert_same_as_clinic(clinic, "edited.csv", TEXT.replace("\n", "\r\n  \n", 3))
    assert_same_as_clinic(clinic, "wide.txt", delimited("\t").encode("utf-16"), encoding="utf-16")

    workbook = openpyxl.Workbook()
    for row in [["Visits"], HEADER, *([*row[:3], datetime.fromisoformat(row[3]), *row[4:]] for row in ROWS)]:
        workbook.active.append(row)
    workbook.save(clinic.home.sources / "visits.xlsx")
    assert_same_as_clinic(clinic, "visits.xlsx")

    table = duckdb.read_csv(str(FIXTURES / "visits_mini.csv"), dtype={"Date": "TIMESTAMP"})
    table.write_parquet(str(clinic.home.sources / "visits.parquet"))
    assert_same_as_clinic(clinic, "visits.parquet")

    with closing(sqlite3.connect(clinic.home.sources / "visits.db")) as database, database:
        database.execute(f"CREATE TABLE Visits ({COLUMNS})")
        database.executemany(f"INSERT INTO Visits VALUES ({', '.join('?' * len(HEADER))})", ROWS)
    assert_same_as_clinic(clinic, "visits.db", table="visits")


def test_postgresql_gives_the_same_answers(clinic, ehr):
    ehr.execute(f"CREATE TABLE visits ({COLUMNS})")
    ehr.cursor().executemany(f"INSERT INTO visits VALUES ({', '.join(['%s'] * len(HEADER))})", ROWS)
    ehr.execute(
        'ALTER TABLE visits ALTER "Date" TYPE timestamp USING "Date"::timestamp, ALTER "Code" TYPE char(20)'
    )
    assert_same_as_clinic(clinic, connection="ehr", table="public.visits")
    for patient in ("x' OR ''='", "007\0", "%"):
        with pytest.raises(ClientError, match="no patient with that id"):
            clinic.patient("encounters", "other", patient)
    assert ehr.info.password not in str(clinic.rows("MATCH (s:Source) RETURN s"))
    ehr.execute('ALTER TABLE visits DROP "Ward"')
    with pytest.raises(ClientError, match="failed a query with UndefinedColumn"):
        clinic.patient("encounters", "other", "007")
    with pytest.raises(ClientError, match="has no column 'Ward'"):
        clinic.patient("encounters", "other", "007")


@pytest.mark.parametrize(
    ("kind", "patient", "others"),
    [
        ("integer", "7", ["007", "x", "9" * 18, "9" * 30]),
        ("uuid", "12345678-1234-1234-1234-123456789abc", ["7"]),
    ],
)
def test_ids_of_other_types_stay_text(db, ehr, kind, patient, others):
    ehr.execute(f"CREATE TABLE {kind}s AS SELECT '{patient}'::{kind} AS patient, 'HP:0001250' AS code")
    db.add_source("typed", connection="ehr", table=f"{kind}s")
    assert db.patient("encounters", "typed", patient)[0]["codes"] == ["HP:0001250"]
    for other in others:
        with pytest.raises(ClientError, match="no patient with that id"):
            db.patient("encounters", "typed", other)


def wait_for(condition):
    for _ in range(300):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("The condition never held")


def test_cancelling_and_a_limit_free_the_connection(clinic, ehr):
    def busy():
        query = "SELECT 1 FROM pg_stat_activity WHERE application_name = 'nosograph' AND state <> 'idle'"
        return ehr.execute(query).fetchall()

    ehr.execute(
        "CREATE TABLE many AS SELECT n AS patient, 'HP:0001250' AS code FROM generate_series(1, 200000) n"
    )
    ehr.execute("CREATE VIEW slow AS SELECT * FROM many")
    clinic.add_source("slow", connection="ehr", table="slow")
    assert (
        len(clinic.rows("CALL noso.patient.cohort('slow', 'HP:0001250') YIELD patientId RETURN * LIMIT 3"))
        == 3
    )
    wait_for(lambda: not busy())

    ehr.execute("CREATE OR REPLACE VIEW slow AS SELECT many.* FROM many, pg_sleep(600)")
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(clinic.patient, "encounters", "slow", "1")
        wait_for(
            lambda: ehr.execute("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'").fetchall()
        )
        clinic.rows(
            "SHOW TRANSACTIONS YIELD transactionId AS id, currentQuery WHERE currentQuery STARTS WITH 'CALL noso' "
            "TERMINATE TRANSACTIONS id YIELD message RETURN message"
        )
        with pytest.raises(Neo4jError, match="terminated"):
            call.result()
    wait_for(lambda: not busy())


def test_a_changed_file_shows_in_the_next_call(clinic):
    file = clinic.home.sources / "visits_mini.csv"
    file.write_text(TEXT.replace("O'Neil,M,e5", "O'Neil,M,e6"))
    assert clinic.patient("encounters", "clinic", "O'Neil")[0]["encounterId"] == "e6"
    file.unlink()
    with pytest.raises(ClientError, match="There is no file"):
        clinic.patient("encounters", "clinic", "O'Neil")


def test_dates_take_their_order_from_the_column_or_the_definition(db):
    def first_start(*dates, **definition):
        rows = "".join(f"p{n},{date},HP:0001250\n" for n, date in enumerate(dates))
        db.add_source("dated", "dated.csv", f"patient,date,code\n{rows}", **definition)
        return db.patient("encounters", "dated", "p0")[0]["start"]

    assert first_start("01/02/2024", "13/02/2024") == "2024-02-01"
    assert first_start("1/2/24 2:05 PM", "2/13/24") == "2024-01-02T14:05:00"
    assert first_start("01.02.2024", dateFormat="dd.MM.yyyy") == "2024-02-01"
    for dates in (["01/02/2024"], ["13/02/2024", "02/13/2024"]):
        with pytest.raises(ClientError, match=r"day and month cannot be told apart.*dateFormat"):
            first_start(*dates)
    with pytest.raises(ClientError, match="'date' holds a value that is no date"):
        first_start("2024-01-01", "2024-02-30")


def test_adding_reports_what_links_and_sources_can_be_listed_and_dropped(clinic):
    added = clinic.add_source("wide", "wide.csv", "mrn,dx1,dx2\n1,E039 R51,Q999\n,R51,\n,,\n", **WIDE)
    assert (added["linked"], added["unlinked"]) == (2, 1)
    assert added["notes"] == [
        "Codes of ICD10CM that match no loaded concept: 1.",
        "Rows that name no patient, and are left out: 1.",
    ]
    with pytest.raises(ClientError, match="replace: true"):
        clinic.rows("CALL noso.source.add('wide', {file: 'visits_mini.csv'})")
    listed = clinic.rows("CALL noso.source.list()")
    assert [(row["name"], row["addedBy"]) for row in listed] == [("clinic", "neo4j"), ("wide", "neo4j")]
    assert json.loads(listed[1]["definition"]) == {"file": "wide.csv", **WIDE}
    clinic.rows("CALL noso.source.drop('wide')")
    with pytest.raises(ClientError, match="The sources are: clinic"):
        clinic.patient("encounters", "wide", "1")
    clinic.rows("""MATCH (s:Source) SET s.definition = '{"file": "../password"}'""")
    with pytest.raises(ClientError, match="leads out of the sources folder"):
        clinic.patient("encounters", "clinic", "007")


WIDE = {"columns": {"code": ["dx1", "dx2"]}, "codeSystem": "ICD10CM"}


def test_a_definition_is_checked_at_once(db, ehr):
    (db.home.sources / "link.csv").symlink_to(FIXTURES / "visits_mini.csv")
    for definition, message in [
        ({}, "Say where the rows are"),
        ({"file": "absent.csv"}, "There is no file 'absent.csv'"),
        ({"file": "../import"}, "leads out of the sources folder"),
        ({"file": "link.csv"}, "leads out of the sources folder"),
        (
            {"file": "a.csv", "content": TEXT, "columns": {"time": "Dates"}},
            "no column 'Dates'. Did you mean 'Date'",
        ),
        ({"file": "a.csv", "content": "patient,x\n1,2\n"}, "no column called 'code'"),
        ({"file": "a.csv", "content": "patient,code\n1,V707\n"}, "ICD-9 and ICD-10 codes look alike"),
        ({"file": "a.csv", "content": "patient,code\n"}, "has no row with a patient"),
        ({"file": "a.csv", "content": "1,E039\n"}, "no header row"),
        ({"file": "a.csv", "content": TEXT + "1,2\n"}, "line 13: the row should have the header's 9 cells"),
        ({"file": "a.csv", "content": TEXT.replace("refuted", "odd")}, "a status that is not known"),
        ({"file": "a.json", "content": '{"resourceType": "Patient"}'}, "neither valid FHIR"),
        ({"file": "a.json", "content": '{"resourceType": '}, "this is not JSON"),
        ({"file": "a.csv", "preset": "omop"}, "no table 'condition_occurrence'"),
        ({"connection": "postgresql://clerk:secret@127.0.0.1/ehr"}, "holds no address or password"),
        ({"connection": "ehr", "query": "SELECT 1"}, "Unknown config key 'query'"),
        ({"connection": "ehr", "table": "(SELECT 1) AS t"}, "has no table or view"),
        ({"connection": "other", "table": "t"}, "Known: ehr, down"),
        ({"connection": "down", "table": "t"}, "'down' cannot be reached"),
    ]:
        with pytest.raises(ClientError, match=message):
            db.add_source("faulty", **definition)
    assert db.rows("MATCH (s:Source) RETURN s") == []


def test_a_fhir_bundle(clinic):
    def condition(code, status):
        return {
            "resourceType": "Condition",
            "subject": {"reference": "urn:uuid:1"},
            "encounter": {"reference": "Encounter/v1/_history/2"},
            "code": {"coding": [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": code}]},
            "verificationStatus": {"coding": [{"code": status}]},
            "onsetDateTime": "1999",
        }

    resources = [
        {"resourceType": "Patient", "id": "p1", "gender": "female"},
        {"resourceType": "Patient", "id": "p2"},
        {
            "resourceType": "Encounter",
            "id": "v1",
            "subject": {"reference": "Patient/p1"},
            "period": {"start": "2020-05"},
        },
        *map(condition, ["E03.9", "R51", "R50.9"], ["confirmed", "refuted", "entered-in-error"], strict=True),
    ]
    entries = [{"fullUrl": f"urn:uuid:{n}", "resource": each} for n, each in enumerate(resources, 1)]
    clinic.add_source(
        "fhir", "bundle.json", json.dumps({"resourceType": "Bundle", "entry": entries}, indent=1)
    )
    (encounter,) = clinic.patient("encounters", "fhir", "p1")
    assert (encounter["start"], encounter["ruledOut"]) == ("2020-05", ["ICD10CM:R50.9", "ICD10CM:R51"])
    assert [row["name"] for row in clinic.patient("phenotypes", "fhir", "p1")] == ["Hypothyroidism"]
    assert clinic.patient("encounters", "fhir", "p2") == []
    assert [row["fromId"] for row in clinic.patient("graph", "fhir", "p2")] == ["p2"]


def test_phenopackets_that_share_a_subject_are_not_merged_unasked(clinic):
    features = [{"type": {"id": "HP:0001250"}}, {"type": {"id": "HP:0001945"}, "excluded": True}]
    packets = [{"id": name, "subject": {"id": "Patient 1"}, "phenotypicFeatures": features} for name in "ab"]
    with pytest.raises(ClientError, match="identifyBy"):
        clinic.add_source("packets", "cohort.json", json.dumps({"id": "all", "members": packets}))
    clinic.add_source("packets", "cohort.json", identifyBy="packet")
    assert [row["assertion"] for row in clinic.patient("phenotypes", "packets", "b")] == [
        "present",
        "negated",
    ]


def sample(db, *parts):
    shutil.copytree(shared_data(*parts), db.home.sources / parts[-1], dirs_exist_ok=True)
    return parts[-1]


def table_of(*parts):
    with gzip.open(shared_data("ehr", *parts), "rt") as file:
        return list(csv.DictReader(file))


def cohort_of(db, source, concept):
    return sorted(row["patientId"] for row in db.patient("cohort", source, concept))


def test_the_mimic_sample(clinic):
    clinic.add_source("mimic", sample(clinic, "ehr", "mimic_iv_demo"), preset="mimic")
    rows = table_of("mimic_iv_demo", "diagnoses_icd.csv.gz")
    expected = {row["subject_id"] for row in rows if (row["icd_code"], row["icd_version"]) == ("E039", "10")}
    assert cohort_of(clinic, "mimic", "HP:0000821") == sorted(expected) != []
    encounters = {row["encounterId"]: row for row in clinic.patient("encounters", "mimic", "10035185")}
    assert "ICD9CM:4139" in encounters["22580999"]["unlinked"]
    assert all(row["start"] for row in encounters.values())


def test_the_omop_sample_in_files_and_in_postgresql(clinic, ehr):
    folder = sample(clinic, "ehr", "omop_synthea27nj")
    for name in ("CONDITION_OCCURRENCE", "CONCEPT", "VISIT_OCCURRENCE", "PERSON"):
        content = gzip.decompress(shared_data("ehr", folder, f"{name}.csv.gz").read_bytes())
        headers = content.decode().splitlines()[0].split(",")
        types = {
            h: "int" if h.endswith(("person_id", "concept_id", "occurrence_id")) else "text" for h in headers
        }
        ehr.execute(f"CREATE TABLE {name} ({', '.join(map(' '.join, types.items()))})")
        with ehr.cursor().copy(f"COPY {name} FROM STDIN CSV HEADER") as copy:
            copy.write(content)
    clinic.add_source("files", folder, preset="omop")
    clinic.add_source("tables", connection="ehr", preset="omop")
    rows = table_of(folder, "CONDITION_OCCURRENCE.csv.gz")
    feverish = sorted({row["person_id"] for row in rows if row["condition_source_value"] == "386661006"})
    assert (
        cohort_of(clinic, "files", "HP:0001945")
        == cohort_of(clinic, "tables", "HP:0001945")
        == feverish
        != []
    )
    encounters = clinic.patient("encounters", "files", "1")
    assert encounters == clinic.patient("encounters", "tables", "1")
    assert any("SNOMEDCT:65363002" in row["codes"] for row in encounters)


def test_the_synthea_and_phenopacket_samples(clinic):
    clinic.add_source("csv", sample(clinic, "ehr", "synthea_csv"), preset="synthea")
    rows = table_of("synthea_csv", "conditions.csv.gz")
    feverish = sorted({row["PATIENT"] for row in rows if row["DESCRIPTION"] == "Fever (finding)"})
    assert cohort_of(clinic, "csv", "HP:0001945") == feverish != []

    clinic.add_source("bulk", sample(clinic, "ehr", "synthea_fhir_bulk"))
    encounters = clinic.patient("encounters", "bulk", "129c6ac7-8d06-89de-ad63-0204a93e76c3")
    (septic,) = (row for row in encounters if row["encounterId"] == "f6003197-6507-1168-87be-ceccd5517094")
    assert "SNOMEDCT:91302008" in septic["codes"]
    assert "Chief Complaint" in septic["note"]

    clinic.add_source("packets", sample(clinic, "formats", "phenopackets"))
    (packet,) = clinic.patient("encounters", "packets", "Patient 3")
    assert ("HP:0012270" in packet["codes"], packet["ruledOut"]) == (True, ["HP:0001324"])


def test_a_column_called_status_keeps_refuted_rows_out(clinic):
    rows = "patient,code,status\n1,E03.9,finished\n2,E03.9,Refuted\n"
    clinic.add_source("plain", "plain.csv", rows, codeSystem="ICD10CM")
    assert [row["patientId"] for row in clinic.patient("cohort", "plain", "ICD10CM:E03.9")] == ["1"]


def test_a_mapping_to_a_retired_term_leads_to_its_successor(clinic):
    clinic.rows(
        "MATCH (a:Concept {id: 'ICD10CM:S13'}), (b:Concept {id: 'HP:0008203'}) CREATE (a)-[:BROAD_MATCH]->(b)"
    )
    clinic.add_source("old", "old.csv", "patient,code\n1,S13\n", codeSystem="ICD10CM")
    assert [row["patientId"] for row in clinic.patient("cohort", "old", "HP:0000821")] == ["1"]
