import gzip
import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from nosograph.errors import NosographError

TABULAR = "<ICD10CM.tabular><chapter><name>1</name><desc>{}</desc></chapter></ICD10CM.tabular>"


def zipped(**members):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda data: zipped(readme="Read me.", index="<ICD10CM.index/>", manual=b"%PDF-\xff", main=data),
        lambda data: zipped(main=gzip.compress(data)),
    ],
)
@pytest.mark.parametrize(
    "name", ["hp_mini.obo", "icd10cm_mini.xml", "phenotype_mini.hpoa", "local_codes.csv"]
)
def test_packed_files_read_as_plain_ones(read, write, fixtures, pack, name):
    packed = pack((fixtures / name).read_bytes())
    assert read(write(packed), ontology="X") == read(fixtures / name, ontology="X")
    with pytest.raises(NosographError, match="archive is cut short"):
        read(write(packed[:-30]), ontology="X")


def test_member_chooses_between_files_of_a_kind(read, write, fixtures):
    path = write(
        zipped(hp=(fixtures / "hp_mini.obo").read_bytes(), ana=(fixtures / "anatomy_mini.obo").read_bytes())
    )
    with pytest.raises(NosographError, match="Several files fit"):
        read(path)
    assert read(path, member="ana").origin == "ANA"


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda data: zipped(big=data), lambda data: zipped(**{"xl/workbook.xml": data})]
)
def test_a_file_that_expands_hugely_is_refused(read, write, pack):
    with pytest.raises(NosographError, match="unpacks to over 16 MiB"):
        read(write(pack(b"format-version: 1.2\n" + b"!" * (20 << 20))))


def test_entities_do_not_reach_other_files(read, write):
    other = write("text of another file", "other.txt")
    with pytest.raises(NosographError, match="Entity 'x' not defined"):
        read(write(f'<!DOCTYPE ICD10CM.tabular [<!ENTITY x SYSTEM "{other}">]>' + TABULAR.format("&x;")))


def test_entities_and_nesting_are_limited(read, write):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for text in (
        f'<!DOCTYPE ICD10CM.tabular [<!ENTITY e0 "ha">{entities}]>' + TABULAR.format("&e9;"),
        TABULAR.format("<a>" * 300 + "</a>" * 300),
        '{"graphs": ' + "[" * 5000 + "]" * 5000 + "}",
    ):
        with pytest.raises(NosographError, match=r"past a limit|too deep"):
            read(write(text))


@pytest.mark.parametrize(
    ("content", "config", "message"),
    [
        ("", {}, "input: the file is empty"),
        (zipped(), {}, "input: the file is empty"),
        ("format-version: 1.2\n", {}, "a header but no concept"),
        ("<!DOCTYPE html><html></html>", {}, "a web page"),
        ('{"id": 1}', {}, "JSON without `graphs`"),
        ("subject_id\tpredicate_id\tobject_id\n", {}, "noso.map.load"),
        ("Dear all,\nhere are the codes.\n", {}, "it is not OBO"),
        (b"\x89PNG\r\n\x1a\n\x00\xff", {}, "not UTF-8 text"),
        (b"\xd0\xcf\x11\xe0\xa1", {}, "Save it as xlsx"),
        ("id,name\nA,a\n", {"format": "claml"}, "not in the format 'claml'"),
        ("id,name\nA,a\n", {"format": "obo"}, "line 1: .* not OBO"),
        ("id,name\nA,a\n", {}, "ontology: 'LOCAL'"),
        ("id,name\nA,a\n", {"ontology": "my list"}, "it should be a prefix"),
        ("id,name\nA,a\n", {"encoding": "ansi-ish"}, "it should be an encoding"),
    ],
)
def test_the_wrong_kind_of_input_is_named(read, write, content, config, message):
    with pytest.raises(NosographError, match=message):
        read(write(content), **config)
