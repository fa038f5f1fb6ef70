"""Kinds of wording, against a small ontology and the real encoder."""

import json
import random

import pytest

from model_servers import completion, scripted_server
from nosograph.context import Resources
from nosograph.mapping.decision import words
from nosograph.settings import Settings
from nosograph.text.reader import Reader
from small_ontologies import ontology

# A name, its synonyms, and its parent.
TERMS = [
    ("Finding", [], None),
    ("Limbs", [], "Finding"),
    *(
        (name, [], "Limbs")
        for name in ("Short thumb", "Broad thumb", "Short toe", "Broad toe", "Bifid thumb")
    ),
    *(
        (name, [], "Finding")
        for name in ("Pain", "Fever", "Stroke", "Heat stroke", "Short stature", "Short neck")
    ),
    *((name, [], "Pain") for name in ("Chest pain", "Neck pain", "Abdominal pain")),
    *((name, [], "Finding") for name in ("Anemia", "Hypotonia", "Hyperkalemia", "Vaginismus", "Tachypnea")),
    *((name, [], "Finding") for name in ("Hepatitis A", "Abnormal palate morphology", "Meniere disease")),
    *((name, [], "Finding") for name in ("Abnormal heart morphology", "Crohn's disease of small intestine")),
    ("Dyspnea", ["Shortness of breath"], "Finding"),
    ("Atrial septal defect", ["ASD"], "Finding"),
    ("Leukemia", ["ALL"], "Finding"),
    ("Autism spectrum disorder", [], "Finding"),
    ("Cryptorchidism", ["Undescended testis"], "Finding"),
    ("Bilateral cryptorchidism", [], "Cryptorchidism"),
    ("Absence of speech", [], "Finding"),
    ("Loss of ability to walk", [], "Finding"),
    ("Thin corpus callosum", [], "Finding"),
    *(
        (name, [], "Finding")
        for name in ("Hypertension", "Neutrophilia", "Palpitations", "Depression", "Punding")
    ),
    *((name, [], "Finding") for name in ("Pelvic kidney", "Abnormal renal pelvis morphology", "Dry skin")),
    *((name, [], "Finding") for name in ("Reduced protein S", "Enlarged liver", "Hypoplastic hippocampus")),
    ("Intracranial meningioma", [], "Finding"),
    ("Fractured nose", ["bone nose"], "Finding"),
    ("Atypical sorting", ["Ordering"], "Finding"),
    ("Abnormality of eye movement", [], "Finding"),
    ("Abnormal epiglottis morphology", [], "Finding"),
    # From these, "small" is learnt to be "hypoplastic", and "flattened" to make a part abnormal.
    *(
        term
        for part in ("nail", "rib", "tibia", "scapula")
        for term in (
            (f"Abnormal {part} morphology", [], "Finding"),
            (f"Hypoplastic {part}", [f"Small {part}"], f"Abnormal {part} morphology"),
            (f"Flattened {part}", [], f"Abnormal {part} morphology"),
        )
    ),
]
NAMES = [name for name, _, _ in TERMS]
TERMINOLOGY = ontology(
    "T", *({"name": n, "synonyms": s, "parents": [NAMES.index(p)] if p else []} for n, s, p in TERMS)
)


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    return Resources(Settings(home=tmp_path_factory.mktemp("home")))


def found(resources, text, depth):
    mentions = list(Reader(TERMINOLOGY, resources, depth).read([text]))
    assert all(text[each.start : each.end] == each.text for each in mentions)
    return sorted("-" * (each.assertion == "negated") + "^" * each.nested + each.name for each in mentions)


@pytest.mark.parametrize("depth", ["lexical", "full"])
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("FEVERS and anaemia", ["Anemia", "Fever"]),
        ("He is hypotonic; his thumbs are short.", ["Hypotonia", "Short thumb"]),
        ("Thinning of the corpus callosum", ["Thin corpus callosum"]),
        ("Ménière's disease, or Me\u0301nie\u0300re disease", ["Meniere disease"] * 2),
        ("İ 🙂 pain in the neck", ["Neck pain", "^Pain"]),
        ("No chest pain", ["-Chest pain"]),
        ("Short stature and neck pain", ["Neck pain", "Short stature", "^Pain"]),
        ("Heat stroke", ["Heat stroke"]),
        ("Shortness of breath", ["Dyspnea"]),
        ("Absence of speech, fever", ["Absence of speech", "Fever"]),
        ("Palate intact. Normal heart rate.", ["-Abnormal palate morphology"]),
        ("ALL, in all of them", ["Leukemia"]),
        ("Hepatitis A, then hepatitis B", ["Hepatitis A"]),
        ("Vaginal delivery. The visit was short. Thumb sucking.", []),
        ("Hypertonia and hypokalemia", []),
        ("HTN, SOB. Afebrile.", ["-Fever", "Dyspnea", "Hypertension"]),
        ("Neutrophils were ordered, and the abdomen palpated. Ordering is pending.", []),
        ("ST depression, but no depression", ["-Depression"]),
        ("The renal pelvis and the nasal bone", []),
        ("Skin warm and dry. Reduced protein.", []),
        ("Fever no", ["-Fever"]),
        ("Reduced protein S", ["Reduced protein S"]),
    ],
)
def test_either_depth(resources, text, names, depth):
    assert found(resources, text, depth) == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Short, broad thumbs and toes", ["Broad thumb", "Broad toe", "Short thumb", "Short toe"]),
        ("No chest or abdominal pain", ["-Abdominal pain", "-Chest pain"]),
        ("A bifid right thumb", ["Bifid thumb"]),
        ("Bilateral undescended testes", ["Bilateral cryptorchidism", "^Cryptorchidism"]),
        ("Hyptonia and cryptorchidsm", ["Cryptorchidism", "Hypotonia"]),
        ("She lost her former ability to walk.", ["Loss of ability to walk"]),
        ("Autism spectrum disorder (ASD). His ASD is mild.", ["Autism spectrum disorder"] * 2),
        ("Cranial meningiomas", ["Intracranial meningioma"]),
        ("Small hippocampus", ["Hypoplastic hippocampus"]),
        ("The liver is not enlarged.", ["-Enlarged liver"]),
        ("Abnormal roving eye movements", ["Abnormality of eye movement"]),
        ("The epiglottis is flattened.", ["Abnormal epiglottis morphology"]),
        ("An anti-siphon device (ASD). The ASD works.", []),
    ],
)
def test_full_depth(resources, text, names):
    assert found(resources, text, "full") == names
    assert found(resources, text, "lexical") != names


@pytest.mark.parametrize("text", ["No flattening of the epiglottis.", "No abnormal roving eye movements."])
def test_a_denial_of_something_narrower_denies_no_concept(resources, text):
    assert found(resources, text, "full") == []


def test_notes_do_not_leak_into_each_other(resources):
    notes = ["Autism spectrum disorder (ASD). Family history: no", "ASD", "", "short", "thumb"]
    rows = list(Reader(TERMINOLOGY, resources, "full").read(notes))
    assert [(r.index, r.name, r.cue) for r in rows[1:]] == [(1, "Atrial septal defect", None)]


def test_the_category_is_the_branch_under_the_root(resources):
    assert [each.category for each in Reader(TERMINOLOGY, resources, "lexical").read(["Short toe"])] == [
        "Limbs"
    ]


def test_any_text_is_read(resources):
    words = "no short thumb and pain ASD normal history A of 1"
    pieces = [*words.split(), *"İ🙂ß\0\x01\x1c\n.,:(?)/-"]
    chance = random.Random(0)
    for _ in range(150):
        found(resources, chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randrange(9))), "full")


def test_no_word_of_a_note_is_remembered(resources):
    note = "Fever, and she {} her former ability to walk; hypotoni{}"
    found(resources, note.format("loses", "a"), "full")
    before = words.stems.cache_info().currsize
    assert found(resources, note.format("losing", "aa"), "full") == [
        "Fever",
        "Hypotonia",
        "Loss of ability to walk",
    ]
    assert words.stems.cache_info().currsize == before


def test_a_language_model_can_only_quote_the_note_and_choose_a_concept(tmp_path):
    crohn = "Crohn's disease of small intestine"
    note = "Known Crohn's. No fever. Inflammation of the terminal ileum. She lost her former ability to walk."

    def respond(body):
        data = json.loads(body["messages"][1]["content"])
        if "mention" in data:
            return completion({"choice": crohn if "walk" not in data["mention"] else "none"})
        quotes = (
            "inflammation of the terminal ileum",
            "words that are not there",
            "",
            "fever",
            "No fever",
            "ileum. She",
        )
        return completion({"findings": [{"quote": each, "term": "Crohn ileitis"} for each in quotes]})

    with scripted_server(respond) as server:
        resources = Resources(Settings(home=tmp_path, llm_url=server.url))
        rows = list(Reader(TERMINOLOGY, resources, "full", use_llm=True).read([note]))
    assert [(r.text, r.name) for r in rows] == [
        ("fever", "Fever"),
        ("Inflammation of the terminal ileum", crohn),
    ]
    asked = [json.loads(each["messages"][1]["content"]) for each in server.requests]
    (choosing,) = (each for each in asked if "ileum" in each.get("mention", ""))
    assert {"name": crohn, "definition": "", "is a": ["Finding"]} in choosing["candidates"]
    assert "Known Crohn's" in choosing["passage"]
    assert not (tmp_path / "cache" / "answers.sqlite").exists()


def test_a_language_model_may_find_nothing(tmp_path):
    with scripted_server(lambda _: completion({"findings": []})) as server:
        resources = Resources(Settings(home=tmp_path, llm_url=server.url))
        rows = list(Reader(TERMINOLOGY, resources, "full", use_llm=True).read(["", "Fever. " * 200]))
    assert [row.name for row in rows] == ["Fever"] * 200
    passages = [json.loads(each["messages"][1]["content"])["passage"] for each in server.requests]
    assert len(passages) > 1
    assert " ".join(passages).count("Fever") == 200


def test_icd_gives_the_assumed_code_and_no_fragment(resources):
    codes = {
        "C03.9": {"name": "Malignant neoplasm of gum, unspecified", "cross_notes": ["jaw NOS"]},
        "E11": {"name": "Type 2 diabetes mellitus"},
        "E11.4": {"name": "Type 2 diabetes mellitus with neuropathy", "parents": [1]},
        "E11.9": {"name": "Type 2 diabetes mellitus without complications", "parents": [1]},
        "W44.G1": {"name": "Audio device entering an orifice", "inclusions": ["Hearing aids"]},
    }
    icd = ontology("ICD10CM", *codes.values(), ids=[f"ICD10CM:{code}" for code in codes])
    notes = ["Diabetes. Hearing aids. Her jaw is fine.", "Type 2 diabetes mellitus with neuropathy"]
    assert [(each.index, each.id) for each in Reader(icd, resources, "lexical").read(notes)] == [
        (0, "ICD10CM:E11.9"),
        (1, "ICD10CM:E11.4"),
        (1, "ICD10CM:E11"),
    ]
