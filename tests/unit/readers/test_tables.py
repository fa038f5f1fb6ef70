from datetime import date

import openpyxl
import pytest

from nosograph.errors import NosographError
from nosograph.ontology.release import Concept

CLEAN = [
    Concept("L:001", "Pain"),
    Concept("L:010.50", "Ménière attack", ["Dizzy spell"]),
    Concept("L:1E5", "Pain, neck", ["Cervicalgia", "Sore neck"]),
    Concept("L:NA", "Back and neck pain"),
]


def semicolons(text):
    return text.replace(",", ";").replace('"Pain; neck"', "Pain, neck")


@pytest.fixture
def workbook(tmp_path):
    def workbook(formats=None, **sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cell, number_format in (formats or {}).items():
                sheet[cell].number_format = number_format
        book.save(tmp_path / "list.xlsx")
        return tmp_path / "list.xlsx"

    return workbook


@pytest.mark.parametrize(
    "save",
    [
        str,
        semicolons,
        lambda text: semicolons(text).replace(";", "\t"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "sep=;\nOur codes, 2025;;;\n;;;\n" + semicolons(text).replace("\n", "\n;;;\n\n"),
        lambda text: text.replace("id,name,parent", " Code , NAME,Parent ID"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text.rstrip(),
    ],
)
def test_a_list_reads_the_same_however_it_is_saved(read, write, fixtures, edges, save):
    release = read(write(save((fixtures / "local_codes.csv").read_text("utf-8"))), ontology="L")
    assert release.concepts == CLEAN
    assert {(start, end) for start, _, end in edges(release)} == {
        ("L:1E5", "L:001"),
        ("L:010.50", "L:001"),
        ("L:NA", "L:001"),
        ("L:NA", "L:1E5"),
    }


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_not_guessed(read, write, fixtures, encoding):
    path = write((fixtures / "local_codes.csv").read_text("utf-8").encode(encoding))
    with pytest.raises(NosographError, match=f"not UTF-8.*encoding: '{encoding}'"):
        read(path, ontology="L")
    assert read(path, ontology="L", encoding=encoding).concepts == CLEAN


def test_columns_can_be_named(read, write):
    path = write("Kode;Titel;Ober\nA;Eins;\nB;Zwei;A\n")
    with pytest.raises(NosographError, match="name its columns"):
        read(path, ontology="L")
    named = {"id": "kode", "name": "Titel"}
    assert "not read: Ober" in read(path, ontology="L", columns=named).notes[0]
    assert read(path, ontology="L", columns=named | {"parent": "Ober"}).links[0][:4] == (
        "L:B",
        "IS_A",
        "L:A",
        "line 3",
    )
    with pytest.raises(NosographError, match="'Eltern'"):
        read(path, ontology="L", columns=named | {"parent": "Eltern"})


def test_a_list_of_curies_names_its_ontology(read, write):
    assert read(write("id,name\nMP:1,big ears\n")).origin == "MP"
    assert read(write("id,name\nMP:1,big ears\n"), ontology="M").concepts[0].id == "M:1"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "a header but no rows"),
        ("A,One,\nA,Two,\n", "line 3: the id L:A is a duplicate of line 2"),
        ("A,Pain, neck,B\n", "line 2: the row has more than"),
        ('A,"One,\nB,Two,\n', "line 2: .*quote is not closed"),
        ("A,One,\nB,Tw", "line 3: .*cut short"),
        (",One,\n", "line 2: the row has no id"),
        ("1.00E+05,One,\n", r"line 2: Excel has turned a code into 1.00E\+05"),
    ],
)
def test_bad_rows_are_reported(read, write, rows, message):
    with pytest.raises(NosographError, match=message):
        read(write("id,name,parent\n" + rows), ontology="L")


def test_workbook_cells_are_read_as_excel_shows_them(read, workbook):
    rows = [["Our codes"], [], ["ID", "Name"], [1, "a"], ["1E5", "b"], [10.5, "c"], [7.0, "d"]]
    release = read(workbook({"A4": "000", "A6": "000.00"}, codes=rows), ontology="L")
    assert [concept.id for concept in release.concepts] == ["L:001", "L:010.50", "L:1E5", "L:7"]


def test_a_code_that_became_a_date_is_refused(read, workbook):
    with pytest.raises(NosographError, match="row 2: Excel has turned a cell into '2025-01-02"):
        read(workbook(codes=[["id", "name"], [date(2025, 1, 2), "a"]]), ontology="L")


def test_one_of_two_sheets_is_chosen(read, workbook):
    path = workbook(old=[["id", "name"], ["A", "a"]], new=[["id", "name"], ["B", "b"]])
    with pytest.raises(NosographError, match="sheets old, new all fit"):
        read(path, ontology="L")
    assert read(path, ontology="L", sheet="new").concepts == [Concept("L:B", "b")]


@pytest.mark.parametrize("skipped_lines", [0, 1])
def test_triples_with_and_without_a_header(read, write, fixtures, edges, by_id, skipped_lines):
    lines = (fixtures / "triples_mini.tsv").read_text().splitlines(keepends=True)
    path = write("".join(lines[skipped_lines:]))
    release = read(path, {"HP:0002315": "Headache"}, ontology="KG")
    assert edges(release) == {
        ("KG:aspirin", "TARGETS", "KG:PTGS1"),
        ("KG:aspirin", "MAY_TREAT", "HP:0002315"),
        ("KG:vitamin_K", "TARGETS", "KG:VKORC1"),
    }
    assert by_id(release)["KG:vitamin_K"].name == "vitamin K"
    assert "HP:0002315" not in by_id(release)
    assert "HP:0002315" in by_id(read(path, ontology="KG"))


def test_an_edge_list_needs_its_relation(read, write, edges):
    path = write("#Drug\tGene\nD1\tG1\n#Drug\tGene\nD1\tG2\n")
    with pytest.raises(NosographError, match="relation: 'TARGETS'"):
        read(path, ontology="KG")
    assert edges(read(path, ontology="KG", relation="binds")) == {
        ("KG:D1", "BINDS", "KG:G1"),
        ("KG:D1", "BINDS", "KG:G2"),
    }


def test_two_spellings_of_an_accent_are_one_node(read, write):
    release = read(write("head,relation,tail\ncaf\u00e9,has,a\ncafe\u0301,has,b\n"), ontology="KG")
    assert [concept.id for concept in release.concepts] == ["KG:a", "KG:b", "KG:caf\u00e9"]
