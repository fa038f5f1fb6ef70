"""What a title implies, for each kind of wording. The terms and titles are written for this test."""

import orjson
import pytest

from nosograph.graph.snapshots import Snapshot
from nosograph.mapping.decision.implied import Implications
from nosograph.mapping.decision.terms import Terms
from nosograph.ontology.ontology import PROPERTIES, Ontology

# A name with its exact synonyms, and the parent's name.
TERMS = {
    "Finding": None,
    **dict.fromkeys(
        ["Pain", "Goiter", "Fever", "Cough", "Stroke", "Nausea", "Vomiting", "Pertussis"], "Finding"
    ),
    **dict.fromkeys(["Hypertension", "Portal hypertension", "Hypothyroidism", "Foot ulcer"], "Finding"),
    **dict.fromkeys(["Neoplasm", "Fracture", "Diabetes mellitus", "Renal failure", "Anemia"], "Finding"),
    "Knee pain": "Pain",
    "Neck pain": "Pain",
    "Neck fracture": "Fracture",
    "Fractured femur": "Fracture",
    "Fractured middle finger phalanx": "Fracture",
    "Neoplasm of the skin": "Neoplasm",
    "Malignant neoplasm of the skin|Skin cancer": "Neoplasm of the skin",
    "Type II diabetes mellitus": "Diabetes mellitus",
    "Type I diabetes mellitus": "Diabetes mellitus",
    "Recurrent otitis|Otitis": "Finding",
    "Pulmonary embolism|PE": "Finding",
    "Peripheral demyelination|Demyelination": "Finding",
}


def ontology(name, parents, first_id="1"):
    ids = {entry.partition("|")[0]: f"{name}:{first_id}{number:03}" for number, entry in enumerate(parents)}
    rows, links = [], []
    for entry, parent in parents.items():
        title, *synonyms = entry.split("|")
        rows.append([ids[title], *({"name": title, "synonyms": synonyms}.get(field) for field in PROPERTIES)])
        links += [[ids[title], "IS_A", ids[parent]]] if parent else []
    return Ontology(name, Snapshot(name, orjson.dumps({"concepts": rows, "links": links})))


def implied(title, parent=None, letter="K"):
    source = ontology("ICD10", {title: parent} | ({parent: None} if parent else {}), letter)
    target = ontology("T", TERMS)
    matches = Implications(Terms.of(source), Terms.of(target), {}).of(0)
    return {target.concepts[match.object].name: match.predicate[:5] for match in matches if match.sure}


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Anaemia, unspecified", {"Anemia": "exact"}),
        ("Goitre NOS", {"Goiter": "exact"}),
        ("Kidney failure", {"Renal failure": "exact"}),
        ("Malignant tumours of skin", {"Malignant neoplasm of the skin": "exact"}),
        ("Other specified anemias", {"Anemia": "broad"}),
        ("Chronic pain of right knee joint", {"Knee pain": "broad"}),
        ("Acute or chronic renal failure", {"Renal failure": "broad"}),
        ("Benign neoplasm of skin of ear", {"Neoplasm of the skin": "broad"}),
        (
            "Type 2 diabetes mellitus with ulcer of left foot",
            {"Type II diabetes mellitus": "broad", "Foot ulcer": "broad"},
        ),
        ("Hypothyroidism without goiter", {"Hypothyroidism": "broad"}),
        ("Cough with or without fever", {"Cough": "exact"}),
        ("Cough without fever or vomiting, with nausea", {"Cough": "broad", "Nausea": "broad"}),
        ("Cough with fever or vomiting", {"Cough": "broad"}),
        ("Anemia following stroke", {"Anemia": "broad"}),
        ("Idiopathic portal hypertension", {"Portal hypertension": "broad"}),
        ("Fracture of neck of femur", {"Fractured femur": "broad"}),
        ("Fracture of middle phalanx of index finger", {"Fracture": "broad"}),
        ("Fracture of prosthesis of femur", {"Fracture": "broad"}),
    ],
)
def test_the_nearest_true_term_of_each_finding(title, expected):
    assert implied(title) == expected


@pytest.mark.parametrize(
    "title",
    [
        "Family history of stroke",
        "Personal history of pulmonary embolism",
        "Encounter for screening for skin cancer",
        "Contact with and exposure to pertussis",
        "Carrier of pertussis",
        "Sequelae of stroke",
        "Threatened stroke",
        "Stroke suspect",
        "Pain scale, lowest grade",
        "Demyelination of central nervous system",
        "Maternal care for fetal anemia",
        "Newborn affected by maternal hypertension",
        "Poisoning by pertussis vaccine",
        "Nausea and vomiting",
        "Raised pressure reading, without hypertension",
        "Hyperthyroidism",
        "Non-anemia",
        "Otitis",
        "Massive PE",
    ],
)
def test_what_implies_nothing(title):
    assert implied(title) == {}


def test_external_causes_and_circumstances_are_known_by_their_letter():
    assert implied("Fever in a sauna", letter="K") == {"Fever": "broad"}
    assert implied("Fever in a sauna", letter="W") == implied("Fever in a sauna", letter="Z") == {}


def test_a_code_inherits_unless_it_says_otherwise():
    assert implied("Cooley's disease", parent="Anemia") == {"Anemia": "broad"}
    assert implied("Thalassemia trait without anemia", parent="Anemia") == {}
    assert implied("Congenital goiter", parent="Anemia") == {"Goiter": "broad"}
    assert implied("Sickle-cell trait", parent="Anemia") == implied("Hiccup", parent="Other anemias") == {}
    assert implied("Hiccup", parent="Cough", letter="R") == {}


def test_a_cycle_made_in_plain_cypher_is_survived():
    source = ontology("L", {"Anemia": "Pallor", "Pallor": "Anemia"})
    assert len(Implications(Terms.of(source), Terms.of(ontology("T", TERMS)), {}).of(1)) == 1
