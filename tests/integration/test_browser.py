import shutil

import pytest

from neo4j_browser import SAVED, neo4j_browser
from nosograph.cli import demo

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH"),
]


def test_the_demos_queries_run_and_a_virtual_patient_draws(small_demo):
    with neo4j_browser(small_demo.stack.status()) as browser:
        for query in [*demo.TO_PASTE, *(file.read_text() for file in SAVED.glob("*.cypher"))]:
            browser.run(query)
        drawing = browser.run((SAVED / "patient.cypher").read_text())
        patient = drawing.locator("g.node", has_text="ada")
        assert patient.locator("circle.b-outline").get_attribute("fill") == "#D55E00"
        assert drawing.locator("g.relationship", has_text="HAS_").count() > 2
