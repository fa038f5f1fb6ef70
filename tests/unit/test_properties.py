"""Seeded property tests of the readers and of ids."""

import csv
import io
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some

from nosograph.errors import NosographError
from nosograph.files import LocalFile
from nosograph.mapping.readers import MappingReadConfig, read_mappings
from nosograph.ontology.identifiers import IdIndex
from nosograph.ontology.readers import ReadConfig, read_release
from nosograph.ontology.release import Concept

FIXTURES = Path(__file__).parents[1] / "fixtures"
seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
words = some.text("abcXYZéß語01'\",;!{}[]\\<&=%", min_size=1, max_size=8)
names = some.lists(some.lists(words, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=8)
icd_codes = some.from_regex(r"[A-Z][0-9]{2}(\.[0-9A-Z]{1,4})?", fullmatch=True)


def read(path, content, **config):
    path.write_bytes(content)
    return read_release(LocalFile(path), ReadConfig.parse(config), lambda _: {})


def assert_holds_a_tree(release, names):
    assert {each.id: each.name for each in release.concepts} == {
        f"X:{n:03}": name for n, name in enumerate(names)
    }
    assert {(link.start, link.end) for link in release.links} == {
        (f"X:{n:03}", f"X:{n // 2:03}") for n in range(1, len(names))
    }


@seeded
@given(names=names, delimiter=some.sampled_from(",;\t"), encoding=some.sampled_from(["utf-8", "utf-8-sig"]))
def test_a_table_gives_back_what_was_saved(tmp_path, names, delimiter, encoding):
    table = io.StringIO()
    rows = [(f"{n:03}", name, f"{n // 2:03}" if n else "") for n, name in enumerate(names)]
    csv.writer(table, delimiter=delimiter).writerows([("ID", "Name", "Parent"), *rows])
    assert_holds_a_tree(read(tmp_path / "list.csv", table.getvalue().encode(encoding), ontology="X"), names)


@seeded
@given(names=names, newline=some.sampled_from(["\n", "\r\n"]))
def test_obo_gives_back_what_was_saved(tmp_path, names, newline):
    escaped = str.maketrans({sign: f"\\{sign}" for sign in "\\!{}"})
    text = "format-version: 1.2\n" + "".join(
        f"\n[Term]\nid: X:{n:03}\nname: {name.translate(escaped)}\n"
        + (f"is_a: X:{n // 2:03} ! up\n" if n else "")
        for n, name in enumerate(names)
    )
    assert_holds_a_tree(read(tmp_path / "x.obo", text.replace("\n", newline).encode()), names)


@some.composite
def damaged(draw, content):
    for _ in range(draw(some.integers(1, 3))):
        at = draw(some.randoms(use_true_random=True)).randrange(len(content) + 1)
        lost = draw(some.sampled_from([0, 1, 7, 60, len(content)]))
        added = draw(some.sampled_from([b"", b"\n", b"\t", b'"', b"<", b":", b"0", b"\0", b"\xff", b"null"]))
        content = content[:at] + added + content[at + lost :]
    return content


@pytest.mark.parametrize(
    ("file", "config"),
    [
        ("anatomy_mini.json", {}),
        ("anatomy_mini.obo", {}),
        ("anatomy_mini.owl", {}),
        ("claml_mini.xml", {"ontology": "ICD10"}),
        ("genes_mini.txt", {}),
        ("icd10cm_mini.xml", {}),
        ("local_codes.csv", {"ontology": "X"}),
        ("phenotype_mini.hpoa", {}),
        ("triples_mini.tsv", {"ontology": "X"}),
    ],
)
@seeded
@given(data=some.data())
def test_a_damaged_terminology_gives_a_message_or_a_sound_release(tmp_path, file, config, data):
    with suppress(NosographError):
        release = read(tmp_path / file, data.draw(damaged((FIXTURES / file).read_bytes())), **config)
        ids = [concept.id for concept in release.concepts]
        assert len(set(ids)) == len(ids)
        assert all(":" in each for each in ids)
        assert len({link[:3] for link in release.links}) == len(release.links)


@seeded
@given(content=damaged((FIXTURES / "icd10cm_hp_mini.sssom.tsv").read_bytes()))
def test_damaged_sssom_gives_a_message_or_whole_rows(tmp_path, content):
    (path := tmp_path / "map.sssom.tsv").write_bytes(content)
    with suppress(NosographError):
        for row in read_mappings(LocalFile(path), MappingReadConfig()):
            assert row.predicate and (row.subject_id or row.object_id)


@seeded
@given(
    codes=some.lists(icd_codes, min_size=1, unique=True),
    prefix=some.sampled_from(["", "ICD10CM:", "icd-10-cm: ", "ICD10CM_", "https://example.org/ICD10CM/"]),
    case=some.sampled_from([str.lower, str.upper]),
    dot=some.sampled_from([".", ""]),
)
def test_a_code_is_found_however_it_is_typed(codes, prefix, case, dot):
    index = IdIndex("ICD10CM", [Concept(f"ICD10CM:{code}") for code in codes])
    for code in codes:
        assert index.find(f" {prefix}{case(code).replace('.', dot)} ").id == f"ICD10CM:{code}"
        assert index.find(f"ICD9CM:{code}") is None


@seeded
@given(text=some.text(), tail=some.text("0123456789:_/.", max_size=3))
def test_no_other_text_finds_a_concept(text, tail):
    index = IdIndex("HP", [Concept("HP:0001250")])
    assert index.find(text) is None
    assert (index.find(f"HP:0001250{tail}") is None) == bool(tail)
