import pytest

from nosograph.errors import NosographError
from nosograph.ontology.identifiers import IdIndex
from nosograph.ontology.release import Concept

ICD = IdIndex("ICD10CM", [Concept("ICD10CM:M54.2"), Concept("ICD10CM:C50"), Concept("ICD10CM:C50-C50")])
HPO = IdIndex(
    "HP",
    [
        Concept("HP:0030833", alt_ids=["HP:0000011", "HP:0000014"]),
        Concept("HP:0000012", obsolete=True, replaced_by="HP:0000013"),
        Concept("HP:0000013", obsolete=True, replaced_by="HP:0030833"),
        Concept("HP:0000014", obsolete=True),
        Concept("HP:0000015", obsolete=True, replaced_by="HP:0000015"),
    ],
)
LOCAL = IdIndex("MY_LIST", [Concept(f"MY_LIST:{code}") for code in ("1.10", "11.0", "ab", "AB", "a_1")])


@pytest.mark.parametrize(
    "text",
    [
        "m54.2",
        "M542",
        " M54.2† ",
        "ICD10CM:M54.2",
        "icd-10-cm: m542",
        "ICD10CM_M54.2",
        "http://purl.bioontology.org/ontology/ICD10CM/M54.2",
        "https://example.org/icd10cm/M54.2",
    ],
)
def test_icd_codes_as_typed(text):
    assert ICD.find(text).id == "ICD10CM:M54.2"


@pytest.mark.parametrize(
    "text",
    [
        "hp:0030833",
        "HP_0030833",
        "HPO:0030833",
        "0030833",
        "<http://purl.obolibrary.org/obo/HP_0030833>",
        "https://hpo.jax.org/browse/term/HP:0030833",
        "hp_0000011",
        "HP:0000012",
        "HP:0000014",
    ],
)
def test_hpo_ids_as_typed_retired_or_merged(text):
    assert HPO.find(text).id == "HP:0030833"


@pytest.mark.parametrize(
    "text", ["ICD10:M54.2", "ICD9CM:M542", "M54", "", "https://icd.who.int/browse10/2019/en#/M54.2"]
)
def test_another_systems_code_is_not_found(text):
    assert ICD.find(text) is None


def test_a_category_is_not_its_block():
    assert [ICD.find(text).id for text in ("c50", "C50.-", "c50-c50")] == [
        "ICD10CM:C50",
        "ICD10CM:C50",
        "ICD10CM:C50-C50",
    ]


def test_a_retired_id_without_a_successor_is_itself():
    assert HPO.find("HP:0000015").obsolete


def test_local_codes_keep_their_dots_and_case():
    assert [LOCAL.find(text).id for text in ("1.10", "AB", "A_1")] == [
        "MY_LIST:1.10",
        "MY_LIST:AB",
        "MY_LIST:a_1",
    ]
    assert LOCAL.find("110") is None
    with pytest.raises(NosographError, match="could be MY_LIST:ab or MY_LIST:AB"):
        LOCAL.find("Ab")
