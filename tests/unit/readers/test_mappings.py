import gzip
from zipfile import ZipFile

import pytest
import yaml

from nosograph.errors import NosographError
from nosograph.files import LocalFile
from nosograph.mapping.readers import MappingReadConfig, MappingRow, read_mappings
from shared_data import shared_data


def rows_of(path, **config):
    return list(read_mappings(LocalFile(path), MappingReadConfig.parse(config)))


def atom(cui, source, code, suppress="N", text="x"):
    return f"C000000{cui}|ENG|P|L1|PF|S1|Y|A1||||{source}|PT|{code}|{text}|0|{suppress}||\n"


MRCONSO = "".join(
    [
        atom(1, "ICD10CM", "M54.2"),
        atom(1, "HPO", "HP:0030833"),
        atom(1, "HPO", "HP:0030833"),
        atom(1, "HPO", "HP:0000001", "O"),
        atom(1, "MSH", "D1", text="HPO"),
        atom(2, "ICD10", "A00-A09.9"),
        atom(2, "HPO", "HP:0002014"),
        atom(3, "ICD10CM", "A00"),
    ]
)


@pytest.fixture
def sssom(fixtures):
    return fixtures / "icd10cm_hp_mini.sssom.tsv"


def test_sssom_rows(sssom):
    first, *others = rows_of(sssom)
    assert first == MappingRow(
        "ICD10CM:M54.2",
        "exactMatch",
        "HP:0030833",
        False,
        0.95,
        "semapv:LexicalMatching",
        "Same, in other words",
        "Ward|Clinic, Lab",
        "ICD10CM",
        "HP",
        None,
        "line 8",
    )
    assert [(*row[:4], row.object_source) for row in others] == [
        ("ICD10CM:M25.561", "broadMatch", "HP:0030839", False, "HP"),
        ("ICD10CM:Z80.3", "exactMatch", "HP:0003002", True, "HP"),
        ("ICD10CM:S13.4", "exactMatch", None, False, "HP"),
        ("ICD10CM:E03.9", "closeMatch", "HP:0000821", False, "HP"),
        ("ICD10CM:R51", "RO:0002200", "HP:0002315", False, "HP"),
    ]
    assert others[0].comment is None


def test_external_metadata_beside_the_table_or_in_its_zip(sssom, write, tmp_path):
    lines = sssom.read_text().splitlines(keepends=True)
    table, metadata = "".join(lines[6:]), "".join(line[1:] for line in lines[:6])
    with ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("in/a.sssom.yml", metadata)
        archive.writestr("in/a.sssom.tsv", table)
    write(metadata, "b.sssom.yml")
    for path in (tmp_path / "set.zip", write(gzip.compress(table.encode()), "b.sssom.tsv.gz")):
        assert [row[:-1] for row in rows_of(path)] == [row[:-1] for row in rows_of(sssom)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.95", "95", "line 8: confidence is '95'"),
        ("\tNot\t", "\tno\t", "line 10: predicate_modifier is 'no'"),
        ("icd:R51", "R51", "line 13: subject_id is 'R51'"),
        ("hpo:0002315", "", "line 13: object_id is empty"),
        ("#  icd", "# icd", "line 3: the metadata is not valid YAML"),
        ("predicate_id", "relation", "no header row with the columns"),
    ],
)
def test_bad_sssom_is_reported(sssom, write, old, new, message):
    with pytest.raises(NosographError, match=message):
        rows_of(write(sssom.read_text().replace(old, new)))


def test_mrconso_pairs_current_codes_of_one_concept(write):
    (row,) = rows_of(write(gzip.compress(MRCONSO.encode())))
    assert row[:3] == ("ICD10CM:M54.2", "hasDbXref", "HP:0030833")
    assert (row.comment, row.place) == ("Shared UMLS concept C0000001", "line 1")
    assert rows_of(write(MRCONSO), source="ICD10")[0].subject_id == "ICD10:A00-A09"


def test_mrconso_across_chunks_in_a_umls_zip(tmp_path):
    with ZipFile(tmp_path / "umls.zip", "w") as archive:
        archive.writestr("META/MRDEF.RRF", "C0000001|A1|AT1||MSH|A definition|N||\n")
        archive.writestr("META/MRCONSO.RRF", atom(9, "MSH", "D1") * 50_000 + MRCONSO)
    assert [row.place for row in rows_of(tmp_path / "umls.zip")] == ["line 50001"]


def test_bad_mrconso_is_reported(write):
    with pytest.raises(NosographError, match="line 8: it is cut short"):
        rows_of(write(MRCONSO[:-9]))
    with pytest.raises(NosographError, match="no current row of the source ORPHANET"):
        rows_of(write(MRCONSO), target="ORPHA")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("formats/umls/MRCONSO_synthetic.RRF", 4),
        ("formats/sssom/external/example1.sssom.tsv", 5),
        ("mapping/icd10cm_doid.tsv", 1631),
    ],
)
def test_samples(name, count):
    assert len(rows_of(shared_data(name))) == count


def test_samples_agree_with_sssom_py():
    from sssom import parsers

    for path in shared_data("formats/sssom").rglob("*.tsv"):
        metadata = path.with_suffix(".yml")
        meta = yaml.safe_load(metadata.read_text()) if metadata.exists() else None
        theirs = parsers.parse_sssom_table(path, meta=meta).df
        objects = [None if curie.startswith("sssom:No") else curie for curie in theirs.object_id]
        ours = [(row.subject_id, row.object_id) for row in rows_of(path)]
        assert sorted(ours, key=str) == sorted(zip(theirs.subject_id, objects, strict=True), key=str), path
