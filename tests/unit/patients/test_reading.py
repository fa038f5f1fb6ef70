from itertools import groupby

import duckdb
import orjson
import pytest

from nosograph.errors import NosographError
from nosograph.graph.snapshots import Snapshot
from nosograph.ontology.ontology import PROPERTIES, Ontology
from nosograph.patients.descriptions import Descriptions
from nosograph.patients.sources import part
from nosograph.patients.sources.dates import iso
from nosograph.patients.sources.definition import Definition
from nosograph.patients.sources.fhir import fhir_rows
from nosograph.patients.sources.memory import Memory
from nosograph.patients.sources.shelf import Shelf
from nosograph.patients.systems import ontologies_for
from nosograph.settings import Settings


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-31",
        "20240331",
        "2024/3/31",
        "31.03.2024",
        "31 Mar 2024",
        "31-MAR-24",
        "March 31st, 2024",
        "2024-03-31 00:00:00.000",
    ],
)
def test_spellings_of_a_date(text):
    assert iso(text, lambda: "dmy") == "2024-03-31"


@pytest.mark.parametrize("text", ["March 2024", "45382", "12:30", "03/31/2024", "soon"])
def test_no_part_of_a_date_is_made_up(text):
    with pytest.raises(ValueError):
        iso(text, lambda: "dmy")


def test_icd_9_is_never_icd_10():
    for system in ("9", "9.0", "ICD-9-CM", "ICD9CM", "icd9", "http://hl7.org/fhir/sid/icd-9-cm"):
        assert ontologies_for(system, {}) == ("ICD9CM", "ICD9")
    assert ontologies_for("http://hl7.org/fhir/sid/icd-10", {}) == ("ICD10",)
    assert ontologies_for("10", {"10": "ICD10GM"}) == ("ICD10GM",)


def test_a_description_links_only_by_the_same_words():
    names = {
        "Type 2 diabetes mellitus": [],
        "Left to right shunt": [],
        "Seizure": ["Fit"],
        "Mitral stenosis": ["MS"],
        "Fitness": ["Fit"],
    }
    concepts = [
        [f"X:{n}", *map({"name": name, "synonyms": synonyms}.get, PROPERTIES)]
        for n, (name, synonyms) in enumerate(names.items())
    ]
    find = Descriptions(Ontology("X", Snapshot("", orjson.dumps({"concepts": concepts, "links": []})))).find
    assert [
        find(text) for text in ("Diabetes mellitus, type 2 (disorder)", "left-to-right shunt", "SEIZURE")
    ] == [0, 1, 2]
    for text in (
        "Type 1 diabetes mellitus",
        "Right to left shunt",
        "?Seizure",
        "No seizure",
        "MS",
        "Fit",
        "",
    ):
        assert find(text) is None


def test_duckdb_reads_and_writes_nothing_else(tmp_path):
    (tmp_path / "sources").mkdir()
    (tmp_path / "other.csv").write_text("a\n1\n")
    memory = Memory(tmp_path / "sources", "100MB")
    with memory.cursor("The test") as cursor:
        settings = "temp_directory", "autoinstall_known_extensions", "enable_external_access"
        assert [cursor.execute("SELECT current_setting(?)", [s]).fetchone()[0] for s in settings] == [
            "",
            False,
            False,
        ]
        with pytest.raises(duckdb.PermissionException):
            cursor.execute("FROM read_csv(?)", [str(tmp_path / "other.csv")])


def shelf_with(tmp_path, files, **settings):
    (tmp_path / "sources").mkdir()
    for name, rows in files.items():
        query = f"SELECT n % 50000 AS patient, 'HP:' || n % 7 AS code, md5(n::text) AS visit FROM range({rows}) t(n)"
        duckdb.sql(query).write_parquet(str(tmp_path / "sources" / name))
    return Shelf(Settings(home=tmp_path, **settings))


def test_sources_make_room_for_each_other_within_the_limit(tmp_path):
    files = {f"{n}.parquet": 200_000 for n in range(8)}
    shelf = shelf_with(tmp_path, {**files, "large.parquet": 2_000_000}, source_memory="100MB")
    with (
        pytest.raises(NosographError, match="NOSOGRAPH_SOURCE_MEMORY"),
        shelf.reading(Definition(file="large.parquet")),
    ):
        pass
    for file in files:
        with shelf.reading(Definition(file=file)) as source:
            assert len(source.entries(["1"])["1"]) == 4


@pytest.mark.parametrize("most_distinct", [2, 100])
def test_a_scan_keeps_each_patient_together_with_or_without_a_filter(tmp_path, monkeypatch, most_distinct):
    monkeypatch.setattr(part, "MAX_DISTINCT", most_distinct)
    with shelf_with(tmp_path, {"rows.parquet": 300_000}).reading(Definition(file="rows.parquet")) as source:
        patients = [entry.patient for entry in source.parts[0].scan(lambda coding: coding.code != "HP:0")]
    assert len(patients) == (300_000 if most_distinct == 2 else 257_142)
    assert len(list(groupby(patients))) == 50_000


@pytest.mark.parametrize(
    ("text", "date"), [("03/15/65", "1965-03-15"), ("15-MAR-65", "1965-03-15"), ("03/15/2165", "2165-03-15")]
)
def test_a_two_digit_year_is_in_the_past(text, date):
    assert iso(text, lambda: "mdy") == date


@pytest.mark.parametrize("reference", ["Group/1", "#p", "Patient?identifier=https://example.org/mrn|1"])
def test_a_subject_that_is_no_patients_id_names_no_patient(reference):
    condition = {
        "resourceType": "Condition",
        "subject": {"reference": reference},
        "verificationStatus": {"coding": [{"display": "Refuted"}]},
    }
    assert [(row["patient"], row["status"]) for row in fhir_rows(condition)] == [("", "Refuted")]
