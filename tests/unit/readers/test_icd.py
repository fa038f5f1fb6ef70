from itertools import permutations
from zipfile import ZipFile

import pytest

from nosograph.errors import NosographError

PARTS = {
    "codes.txt": "3;N;X;02;C50;C50.-;C50;C50;Breast cancer;;\n4;T;X;02;C50;C50.0;C50.0;C500;Nipple;;\n",
    "groups.txt": "C50;C50;02;Cancers of the breast\r\n",
    "chapters.txt": "01;Infections\r\n02;Neoplasms\r\n",
}
HIERARCHY = {
    ("ICD10:C50.0", "IS_A", "ICD10:C50"),
    ("ICD10:C50", "IS_A", "ICD10:C50-C50"),
    ("ICD10:C50-C50", "IS_A", "ICD10:CHAPTER-02"),
}


def parents(release):
    return {link.start.partition(":")[2]: link.end.partition(":")[2] for link in release.links}


def test_tabular_hierarchy(read, fixtures, by_id):
    release = read(fixtures / "icd10cm_mini.xml")
    assert (release.origin, release.version) == ("ICD10CM", "2026")
    assert (
        parents(release).items()
        >= {
            "M25.561": "M25.56",
            "C50": "C50-C50",
            "C50-C50": "C00-C96",
            "C00-C96": "CHAPTER-02",
            "S13.4XXD": "S13.4",
        }.items()
    )
    concepts = by_id(release)
    assert concepts["ICD10CM:C50-C50"].name == "Malignant neoplasms of breast"
    assert concepts["ICD10CM:CHAPTER-02"].alt_ids == ["ICD10CM:C00-D49"]
    assert concepts["ICD10CM:CHAPTER-19"].inclusions == ["harm from outside the body"]
    assert concepts["ICD10CM:S13.4XXS"].name == "Sprain of ligaments of cervical spine, sequela"
    assert concepts["ICD10CM:S13.4XXS"].qualifier == "sequela"


def test_notes_name_the_code_that_they_cite(read, fixtures):
    release = read(fixtures / "icd10cm_mini.xml")
    assert {concept.id: concept.cross_notes for concept in release.concepts if concept.cross_notes} == {
        "ICD10CM:E03.9": ["underactive thyroid"],
        "ICD10CM:M54": ["backache"],
        "ICD10CM:M54.2": ["pain in neck"],
    }


def test_claml_joins_fragments_and_expands_modifiers(read, fixtures, by_id):
    release = read(fixtures / "claml_mini.xml")
    assert (release.origin, release.version) == ("ICD10", "2019")
    assert parents(release) == {
        "E10-E14": "CHAPTER-04",
        "E10": "E10-E14",
        "E11": "E10-E14",
        "E14": "E10-E14",
        "E10.2": "E10",
        "E10.9": "E10",
        "E11.9": "E11",
    }
    concepts = by_id(release)
    assert concepts["ICD10:E10"].inclusions == ["diabetes of the young"]
    assert concepts["ICD10:E10"].cross_notes == []
    assert concepts["ICD10:E11"].cross_notes == ["diabetes of adults"]
    assert concepts["ICD10:E10.2"].inclusions == ["Sugar kidney"]
    assert concepts["ICD10:E11.9"].name == "Type 2 diabetes mellitus: Without complications"
    assert concepts["ICD10:E14"].name == "Diabetes with low B12"


def test_optional_modifiers(read, fixtures):
    assert "optionalModifiers" in read(fixtures / "claml_mini.xml").notes[0]
    assert parents(read(fixtures / "claml_mini.xml", optionalModifiers=True))["M45.X2"] == "M45"


@pytest.mark.parametrize("order", list(permutations(PARTS)))
def test_semicolon_files_load_in_any_order(read, write, edges, order):
    graph = {}
    for name in order:
        release = read(write(PARTS[name]), graph, ontology="ICD10")
        assert release.untouched == graph.keys()
        graph |= {concept.id: concept.name for concept in release.concepts}
    assert (edges(release), release.notes, len(graph)) == (HIERARCHY, [], 5)


def test_semicolon_files_load_as_a_zip(read, tmp_path, edges):
    with ZipFile(tmp_path / "meta.zip", "w") as archive:
        for name, text in {**PARTS, "readme.txt": "Read me.\n"}.items():
            archive.writestr(name, text)
    assert edges(read(tmp_path / "meta.zip", ontology="ICD10")) == HIERARCHY
    with pytest.raises(NosographError, match="ontology: 'ICD10'"):
        read(tmp_path / "meta.zip")


def test_cms_codes_keep_what_the_tabular_list_gave(read, write, fixtures):
    stored = {concept.id: concept.name for concept in read(fixtures / "icd10cm_mini.xml").concepts}
    release = read(write("M542    Neck ache\nM5459   Other low back pain\n"), stored)
    assert [concept.id for concept in release.concepts] == ["ICD10CM:M54.59"]
    assert {"ICD10CM:M54.2", "ICD10CM:M54.5", "ICD10CM:M54", "ICD10CM:M50-M54"} <= release.untouched
    assert "ICD10CM:M54.50" not in release.untouched
    assert parents(release).items() >= {"M54.59": "M54.5", "M54": "M50-M54", "M50-M54": "CHAPTER-13"}.items()


def test_cms_order_file_gives_long_titles_and_categories(read, write):
    rows = [("S13", "Neck sprain"), ("S134XXA", "Sprain, initial encounter")]
    text = "".join(f"0000{n} {code:7} {n} {'Short':60} {title}\r\n" for n, (code, title) in enumerate(rows))
    release = read(write(text))
    assert (parents(release), release.concepts[1].name) == ({"S13.4XXA": "S13"}, "Sprain, initial encounter")
    with pytest.raises(NosographError, match="line 2: the line is cut short"):
        read(write(text[:-50]))


@pytest.mark.parametrize("name", PARTS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(";", "\t"),
        lambda text: "".join('"' + line.replace(";", '","') + '"\n' for line in text.splitlines()),
        lambda text: "sep=;\nICD-10;;\n;;\n" + text,
    ],
)
def test_semicolon_files_saved_again_by_excel(read, write, name, save):
    clean = read(write(PARTS[name]), ontology="ICD10")
    assert read(write(save(PARTS[name])), ontology="ICD10") == clean


def test_a_numbered_list_is_no_chapters_file(read, write):
    assert read(write("id;name\n01;Pain\n02;Ache\n"), ontology="L").concepts[0].id == "L:01"
