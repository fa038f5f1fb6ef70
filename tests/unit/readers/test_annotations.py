import pytest

from nosograph.errors import NosographError


def test_annotations_have_one_link_for_each_pair(read, fixtures, by_id):
    release = read(fixtures / "phenotype_mini.hpoa")
    assert (release.origin, release.version, len(release.links)) == ("HPOA", "2025-01-01", 11)
    assert by_id(release)["OMIM:125853"].name == "Type 2 diabetes mellitus"
    links = {(link.start, link.end): link for link in release.links}
    assert links["OMIM:275200", "HP:0000851"].properties == {
        "frequency": 0.8,
        "onset": "HP:0003577",
        "evidence": "PCS",
        "references": ["PMID:1", "PMID:2"],
    }
    assert links["OMIM:275200", "HP:0012378"].place == "line 6"
    assert "frequency" not in links["OMIM:275200", "HP:0012378"].properties
    assert links["OMIM:125853", "HP:0005978"].properties["frequency"] == 1
    assert links["ORPHA:95716", "HP:0000853"].properties["frequency"] == 0.545
    assert links["ORPHA:95716", "HP:0000853"].properties["sex"] == "FEMALE"
    assert {pair for pair, link in links.items() if link.type == "LACKS_PHENOTYPE"} == {
        ("OMIM:275200", "HP:0000853"),
        ("ORPHA:95716", "HP:0000836"),
    }


@pytest.mark.parametrize(
    ("rows", "link_type", "properties"),
    [
        ([",0/3,", ",1/1,MALE"], "HAS_PHENOTYPE", {"frequency": 0.25, "sex": "MALE"}),
        ([",0/3,", ",0/1,"], "LACKS_PHENOTYPE", {"frequency": 0}),
        ([",1/2,MALE", ",1/2,FEMALE"], "HAS_PHENOTYPE", {"frequency": 0.5}),
        (["NOT,,", ",20%,"], "HAS_PHENOTYPE", {"frequency": 0.2}),
        ([",HP:0040285,"], "LACKS_PHENOTYPE", {"frequency": 0}),
    ],
)
def test_sources_are_pooled(read, write, rows, link_type, properties):
    header = "database_id,disease_name,hpo_id,qualifier,frequency,sex\n"
    (link,) = read(write(header + "".join(f"OMIM:100100,D,HP:0001250,{row}\n" for row in rows))).links
    assert (link.type, link.properties) == (link_type, properties)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-5], "line 15: the file is cut short"),
        (lambda text: text[:-40], "line 15: the row has fewer"),
        (lambda text: text[: text.index("OMIM")], "a header but no rows"),
        (lambda text: text.replace("3/4", "4-Mar"), "line 4: '4-Mar' is no frequency"),
        (lambda text: text.replace("3/4", "5/4"), "line 4: '5/4' is no frequency"),
        (lambda text: text.replace("NOT", "maybe"), "line 12: the qualifier is 'maybe'"),
    ],
)
def test_bad_annotations_are_reported(read, write, fixtures, spoil, message):
    with pytest.raises(NosographError, match=message):
        read(write(spoil((fixtures / "phenotype_mini.hpoa").read_text())))


def test_genes(read, write, fixtures, by_id):
    release = read(fixtures / "genes_mini.txt")
    assert (release.origin, by_id(release)["NCBIGene:7253"].name, len(release.links)) == ("HPOG", "TSHR", 4)
    assert release.links[-1][:4] == ("NCBIGene:7253", "ASSOCIATED_WITH", "OMIM:275200", "line 2")
    with pytest.raises(NosographError, match=r"line 6: .*cut short"):
        read(write((fixtures / "genes_mini.txt").read_text()[:-3]))
