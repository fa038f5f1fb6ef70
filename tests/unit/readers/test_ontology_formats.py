import pytest

from nosograph.errors import NosographError
from nosograph.ontology.release import Concept

HEADER = "format-version: 1.2\n\n[Term]\nid: X:1\nname: root\n\n"
RDF = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:base="http://example.org/o" '
    'xmlns:s="http://www.w3.org/2004/02/skos/core#">{}</rdf:RDF>'
)


@pytest.mark.parametrize("suffix", ["obo", "owl", "json"])
def test_one_ontology_gives_one_release_in_every_format(read, fixtures, edges, suffix):
    release = read(fixtures / f"anatomy_mini.{suffix}")
    assert (release.origin, release.version) == ("ANA", "2025-03-01")
    assert release.concepts == [
        Concept("ANA:1", "body"),
        Concept(
            "ANA:2",
            "heart valve",
            ["cardiac valve", "valva cordis"],
            ["valve"],
            definition='A "door" in the heart.',
            alt_ids=["ANA:9"],
            xrefs=["FMA:7110"],
        ),
        Concept("ANA:3", "obsolete flap", obsolete=True, replaced_by="ANA:2", consider=["ANA:1"]),
        Concept("BFO:0000040", "material entity"),
    ]
    assert edges(release) == {("ANA:2", "IS_A", "BFO:0000040"), ("ANA:2", "PART_OF", "ANA:1")}
    assert release.notes == ["Relationships to UBERON were left out (1). To keep them, load UBERON first."]


def test_a_relationship_to_a_loaded_ontology_is_kept(read, fixtures):
    release = read(fixtures / "anatomy_mini.obo", {"UBERON:0000948": "heart"})
    assert release.links[-1][:4] == ("ANA:2", "PART_OF", "UBERON:0000948", "line 20")


def test_ontology_renames_only_the_files_own_prefix(read, fixtures, edges):
    release = read(fixtures / "anatomy_mini.obo", ontology="OLD", version=7)
    assert (release.origin, release.version, release.concepts[-1].replaced_by) == ("OLD", "7", "OLD:2")
    assert ("OLD:2", "IS_A", "BFO:0000040") in edges(release)


def test_owl_labels_follow_the_language(read, fixtures):
    assert read(fixtures / "anatomy_mini.owl", language="de").concepts[0].name == "Körper"


def test_a_relation_cannot_pass_for_a_mapping(read, write):
    release = read(write(HEADER + "[Term]\nid: X:2\nname: b\nrelationship: exactMatch X:1\n"))
    assert release.links[0].type == "STATED_EXACT_MATCH"


def test_several_successors_are_suggestions(read, write):
    text = HEADER + "[Term]\nid: X:2\nis_obsolete: true\nreplaced_by: X:3\nreplaced_by: X:1\n"
    assert read(write(text)).concepts[1] == Concept("X:2", obsolete=True, consider=["X:1", "X:3"])


def test_skos_with_bare_ids_needs_a_name(read, write, edges):
    path = write(
        RDF.format(
            '<s:Concept rdf:about="#a"><s:prefLabel>Ache</s:prefLabel></s:Concept>'
            '<s:Concept rdf:ID="b"><s:prefLabel>Burn</s:prefLabel><s:broader rdf:resource="#a"/></s:Concept>'
        )
    )
    with pytest.raises(NosographError, match="ontology: 'LOCAL'"):
        read(path)
    assert edges(read(path, ontology="L")) == {("L:b", "IS_A", "L:a")}


def test_owl_larger_than_one_chunk_loses_nothing(read, write):
    term = '<s:Concept rdf:about="#X_{0}"><s:prefLabel>t</s:prefLabel>'
    term += '<s:broader rdf:resource="#X_0"/></s:Concept>\n'
    release = read(write(RDF.format("".join(map(term.format, range(25_000))))))
    assert len(release.concepts) == len(release.links) == 25_000


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("[Term]\nid: X:1\nname: again\n", "line 8: the id X:1 is a duplicate of line 4"),
        ('[Term]\nid: X:2\nname: b\ndef: "Half a sen', "line 10: the line is cut short"),
        ('[Term]\nid: X:2\nname: b\ndef: "Whole." [PMID', "line 10: the line is cut short"),
        ("[Term]\nid: X:2\nname: b\nis_a: X:", "line 10: the line is cut short"),
        ("[Term]\nid: X:2\nna", "line 9: the line is cut short"),
        ("[Term]\nid: X:2\n", "line 8: the file is cut short inside X:2"),
        ("[Term]\nid: X:2\nname: b\nis_a: X:1\n[Term]\nid: X:3\nname: Hal", "cut short inside X:3"),
        ("[Term]\n", "line 7: the stanza has no id"),
        ("id: X:2\nname: b\n", r"line 7: .* a \[Term\] line is missing"),
    ],
)
def test_bad_obo_is_reported_with_its_place(read, write, ending, message):
    with pytest.raises(NosographError, match=message):
        read(write(HEADER + ending))


@pytest.mark.parametrize(
    "name", ["anatomy_mini.owl", "anatomy_mini.json", "claml_mini.xml", "icd10cm_mini.xml"]
)
def test_a_cut_file_is_refused(read, write, fixtures, name):
    with pytest.raises(NosographError, match=r"cut short.*line \d+|line \d+.*cut short"):
        read(write((fixtures / name).read_bytes()[:-200]))
