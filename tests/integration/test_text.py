"""noso.text.*, and the notes of a source, through Cypher."""

import pytest
from neo4j.exceptions import ClientError

ANNOTATE = "CALL noso.text.annotate($texts, $config)"
NOTES = """patient,encounter,date,code,note
A,A1,2024-01-05,,"Goitre and fatigue. No fever. Possible seizures. Return if headache."
A,A2,2024-06-01,E03.9,"Family history: breast carcinoma."
B,B1,2024-02-01,,"Her mother has a goiter. Denies fatigue."
C,C1,2024-03-01,R50.9,
"""


def annotate(db, texts, **config):
    return db.rows(ANNOTATE, texts=texts, config=config)


@pytest.mark.parametrize("depth", ["lexical", "full"])
def test_a_note_is_annotated(mini, depth):
    first, second = annotate(mini, [None, "No recurrent seizures.", "", "Father had a goitre."], depth=depth)
    assert first == {
        "index": 1,
        "start": 13,
        "end": 21,
        "text": "seizures",
        "id": "HP:0001250",
        "name": "Seizure",
        "category": "Abnormality of the nervous system",
        "confidence": first["confidence"],
        "assertion": "negated",
        "temporality": "current",
        "experiencer": "patient",
        "course": "recurrent",
        "cue": "No",
        "nested": False,
    }
    assert 0.9 < first["confidence"] <= 1
    assert (second["index"], second["name"], second["experiencer"]) == (3, "Goiter", "family")


def test_icd_codes_have_their_chapter(mini):
    (row,) = annotate(mini, "Known hypothyroidism.", ontology="icd10cm")
    assert row["id"] == "ICD10CM:E03.9"
    assert row["category"].startswith("Endocrine")


def test_offsets_are_those_of_substring(mini):
    note = "Jose\u0301 İ ß 👩‍⚕️ 🙂🙂 has fever,\r\n\U0001d4b3 no headache 🙂 or fatigue"
    rows = mini.rows(
        "CALL noso.text.annotate([$note]) YIELD start, end, text, assertion "
        "CALL noso.text.context([{text: $note, start: start, end: end}]) YIELD assertion AS judged "
        "RETURN substring($note, start, end - start) AS cut, text, assertion, judged",
        note=note,
    )
    expected = [("fever", "present"), ("headache", "negated"), ("fatigue", "negated")]
    assert [tuple(row.values()) for row in rows] == [(text, text, said, said) for text, said in expected]


def test_nothing_gives_no_rows(mini):
    for texts in (None, [], "", [None, "", " \n"]):
        assert annotate(mini, texts) == []
    for spans in (None, [], [None, {"text": None, "start": 0, "end": 0}]):
        assert mini.rows("CALL noso.text.context($spans)", spans=spans) == []


def test_a_long_note_is_read_whole_up_to_the_limit(mini):
    note = "The visit went well. " * 47_000
    note = note.ljust(1_000_000 - len("fever")) + "fever"
    assert [row["end"] for row in annotate(mini, [note])] == [1_000_000]
    with pytest.raises(ClientError, match=r"texts\[1\] has 1,000,001 characters, and the limit is 1,000,000"):
        annotate(mini, ["fever", note + "."])


@pytest.mark.parametrize(
    ("texts", "config", "message"),
    [
        (["fever", 3], {}, r"texts\[1\] is not a text"),
        (["fever"], {"depth": "deep"}, "'lexical' or 'full'"),
        (["fever"], {"ontology": "HPX"}, "Did you mean 'HP'"),
        (["fever"], {"depth": "lexical", "llm": True}, "only at depth 'full'"),
    ],
)
def test_bad_arguments(mini, texts, config, message):
    with pytest.raises(ClientError, match=message):
        annotate(mini, texts, **config)


def test_a_denial_that_leaves_room_for_a_finding_does_not_exclude_it(clinic):
    notes = "patient,encounter,code,note\nA,A1,,No further seizures. No severe headache. Fever resolved. No goiter.\n"
    clinic.add_source("denials", "denials.csv", notes, columns={"note": "note"}, codeSystem="ICD10CM")
    rows = clinic.patient("phenotypes", "denials", "A")
    assert [(row["name"], row["assertion"]) for row in rows] == [("Goiter", "negated")]


def test_notes_feed_the_patient_procedures(clinic):
    clinic.add_source("notes", "notes.csv", NOTES, columns={"note": "note"}, codeSystem="ICD10CM")

    def findings(patient, **config):
        return {
            row["name"]: row["assertion"] for row in clinic.patient("phenotypes", "notes", patient, **config)
        }

    def cohort(concept, **config):
        return sorted(row["patientId"] for row in clinic.patient("cohort", "notes", concept, **config))

    assert findings("A") == {
        "Goiter": "present",
        "Fatigue": "present",
        "Hypothyroidism": "present",
        "Fever": "negated",
        "Seizure": "uncertain",
    }
    assert findings("B") == {"Fatigue": "negated"}
    assert (
        findings("A", notes="none")
        == findings("A", **{"from": "2024-02-01"})
        == {"Hypothyroidism": "present"}
    )

    (member,) = clinic.patient("cohort", "notes", "HP:0000853")
    assert member == {
        "patientId": "A",
        "evidence": ["A1, 2024-01-05: note 'Goitre' names HP:0000853"],
        "codes": [],
    }
    assert cohort("HP:0001945") == ["C"]
    assert cohort("HP:0000853", notes="none") == cohort("HP:0001250") == cohort("HP:0003002") == []
    assert cohort("HP:0001250", includeUncertain=True) == ["A"]

    edges = {(row["fromId"], row["type"], row["toId"]) for row in clinic.patient("graph", "notes", "A")}
    assert {("A1", "NOTES", "HP:0000853"), ("A", "LACKS_PHENOTYPE", "HP:0001945")} <= edges

    direct = clinic.rows(
        "CALL noso.diagnose(['HP:0000853', 'HP:0012378', 'HP:0000821'], {excluded: ['HP:0001945']})"
    )
    assert direct
    assert [row | {"patientId": "A"} for row in direct] == clinic.patient("diagnose", "notes", ["A", "B"])
