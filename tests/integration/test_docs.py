import re
from pathlib import Path

import pytest
from openpyxl import Workbook

from nosograph.cli.cypher import split_statements
from reference import PAGE, reference
from scratch_stack import FIXTURES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    blocks = re.findall(r"```cypher\n(.*?)```", page.read_text(), re.DOTALL)
    return [statement for block in blocks for statement in split_statements(block)]


@pytest.fixture
def readers_files(small_demo):
    """The files and the source that the examples take for granted."""
    db = small_demo
    book = Workbook()
    for row in (["id", "name"], ["1", "Fever"]):
        book.active.append(row)
    book.save(db.home.imports / "ward_codes.xlsx")
    for name in ("curated.sssom.tsv", "known.sssom.tsv"):
        db.put(name, (FIXTURES / "icd10cm_hp_mini.sssom.tsv").read_bytes())
    atom = "C0000001|ENG|P|L1|PF|S1|Y|A1||||{}|PT|{}|Fever|0|N||\n"
    db.put("MRCONSO.RRF", atom.format("ICD10CM", "R50.9") + atom.format("HPO", "HP:0001945"))
    db.put("guide.md", "# Hypothyroidism\n\nThe treatment is levothyroxine.\n")
    (db.home.sources / "visits.csv").write_bytes((FIXTURES / "visits_mini.csv").read_bytes())
    return db


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_every_example_runs(readers_files, page):
    statements = examples(page)
    if not any("noso.source.add" in each for each in statements):
        readers_files.add_source("clinic", "visits.csv")
    results = [readers_files.rows(each) for each in statements]
    assert any(results)


def test_the_reference_is_current_and_describes_everything(running):
    assert PAGE.read_text() == reference(running), "Run ./run reference"
    assert "|  |\n" not in PAGE.read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
