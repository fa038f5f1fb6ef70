"""A mention is linked to nothing that says more than its words, or something else."""

import pytest

from nosograph.context import Resources
from nosograph.settings import Settings
from nosograph.text.reader import Reader
from small_ontologies import ontology

PHENOTYPES = {
    "Recurrent urinary tract infections": ["Urinary tract infection", "Frequent urinary tract infections"],
    "Multiple lipomas": ["Lipomas"],
    "Prolonged neonatal jaundice": ["Neonatal jaundice"],
    "Interlobular septal thickening": ["Septal thickening"],
    "Microscopic hematuria": ["Small amount of blood in urine"],
    "Short 5th toe": [],
    "Weak pulse": [],
    "Axillary lymphadenopathy": [],
    "Stroke": [],
    "Weight gain": [],
    "Inability to walk": [],
    "Neonatal hypotonia": [],
    "Abnormal aortic morphology": [],
    "Abnormal aortic valve morphology": [],
    "Abnormal mitral valve morphology": [],
    "Abnormal phalanx morphology": [],
    **{
        f"Short {each} finger phalanx": [f"Short {each} finger bone"] for each in ("2nd", "3rd", "4th", "5th")
    },
}
CODES = {
    "A41.52": {"name": "Sepsis due to Pseudomonas", "inclusions": ["Pseudomonas aeruginosa"]},
    "I35.0": {"name": "Nonrheumatic aortic (valve) stenosis"},
    "Q25.3": {"name": "Supravalvular aortic stenosis", "inclusions": ["Stenosis of aorta"]},
    "Q25.49": {"name": "Other congenital malformations of aorta", "inclusions": ["Aortic arch"]},
}
TERMS = ontology("T", *({"name": name, "synonyms": others} for name, others in PHENOTYPES.items()))
ICD = ontology("ICD10CM", *CODES.values(), ids=[f"ICD10CM:{code}" for code in CODES])


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    resources = Resources(Settings(home=tmp_path_factory.mktemp("home")))
    return lambda terms, text: [each.name for each in Reader(terms, resources, "full").read([text])]


@pytest.mark.parametrize(
    ("wrong", "right", "name"),
    [
        ("UTI, a urinary tract infection", "Recurrent UTI", "Recurrent urinary tract infections"),
        ("A lipoma", "Lipomas", "Multiple lipomas"),
        ("Neonatal jaundice", "Prolonged neonatal jaundice", "Prolonged neonatal jaundice"),
        ("Thick septa", "Interlobular septal thickening", "Interlobular septal thickening"),
        ("A small amount of urine", "A small amount of blood in the urine", "Microscopic hematuria"),
        ("5 short toes", "Short fifth toes", "Short 5th toe"),
        ("Strong pulses", "Weak pulses", "Weak pulse"),
        ("Axillary lymphadenectomy", "Axillary lymphadenopathy", "Axillary lymphadenopathy"),
        ("CVA tenderness", "CVA", "Stroke"),
        ("Good weight gain", "Weight gain", "Weight gain"),
        ("He cannot walk far", "He cannot walk", "Inability to walk"),
        ("Hypotonic", "Hypotonic shortly after birth", "Neonatal hypotonia"),
        ("Aortic and mitral valve disease", "Aortic disease", "Abnormal aortic morphology"),
        ("A bone defect", "A defect of a phalanx", "Abnormal phalanx morphology"),
    ],
)
def test_phenotypes(names, wrong, right, name):
    assert name not in names(TERMS, wrong)
    assert names(TERMS, right) == [name]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Urine grew Pseudomonas aeruginosa.", []),
        ("Sepsis due to Pseudomonas", ["A41.52"]),
        ("The aortic arch was imaged.", []),
        ("Aortic stenosis", ["I35.0"]),
    ],
)
def test_codes(names, text, codes):
    assert names(ICD, text) == [CODES[code]["name"] for code in codes]


def test_an_acronym_of_two_concepts_goes_by_its_sentence(names):
    terms = ontology(
        "T",
        {"name": "Heart"},
        {"name": "Mind"},
        {"name": "Atrial septal defect", "synonyms": ["ASD"], "parents": [0]},
        {"name": "Autism", "synonyms": ["ASD"], "parents": [1]},
        {"name": "Cardiomegaly", "parents": [0]},
        {"name": "Anxiety", "parents": [1]},
    )
    assert names(terms, "ASD with cardiomegaly") == ["Atrial septal defect", "Cardiomegaly"]
    assert names(terms, "ASD with anxiety") == ["Autism", "Anxiety"]
    assert names(terms, "Anxiety. ASD closure.") == ["Anxiety"]
