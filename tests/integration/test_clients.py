"""The scripts in cypher/, through Neo4j's own shell and JDBC driver."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from nosograph.cli.cypher import split_statements
from nosograph.stack.maven import fetch_jars

pytestmark = pytest.mark.slow

TESTS = Path(__file__).parents[1]
SCRIPTS = TESTS.parent / "cypher"
JAVA_TYPES = {"STRING": "String", "BOOLEAN": "Boolean", "INTEGER": "Long", "FLOAT": "Double"}


@pytest.fixture
def client(running, tmp_path):
    def fetch(name, version):
        chosen = [f"-Dclient={name}", f"-Dclient.version={version}"]
        fetch_jars(name, TESTS / "clients-pom.xml", tmp_path / name, *chosen)
        java = ["java", f"-Duser.home={tmp_path}", "-cp", f"{tmp_path / name}/*"]
        password = {"NEO4J_PASSWORD": running.home.password_file.read_text()}
        return lambda *arguments: subprocess.run(
            [*java, *arguments], env=os.environ | password, capture_output=True, text=True
        )

    return fetch


def test_a_dba_loads_maps_reviews_and_exports_with_cypher_shell(db, client):
    shell, address = client("cypher-shell", "5.26.30"), db.stack.status()["bolt"]

    def script(name, code=0, **parameters):
        options = [word for key, value in parameters.items() for word in ("-P", f"{key} => '{value}'")]
        file = SCRIPTS / f"{name}.cypher"
        result = shell("org.neo4j.shell.Main", "-a", address, "-u", "neo4j", "-f", file, *options)
        assert result.returncode == code, result.stderr
        return result.stdout + result.stderr

    db.load("hp_mini.obo")
    pair = {"source": "ICD10CM", "target": "HP"}
    assert "serverVersion" in script("health")
    assert "There is no file" in script("load_release", 1, file="absent.xml")
    assert "ICD10CM" in script("load_release", file=db.put("icd10cm_mini.xml"))
    assert "EXACT_MATCH" in script("map", **pair)

    reviewed = "MATCH (c)-[m]->() WHERE m.reviewedBy IS NOT NULL RETURN [c.id, type(m)] ORDER BY c.id"
    verdicts = "subjectId,objectId,verdict\nM54.2,HP:0030833,Accept\nE03.9,HP:0000821,\nR51,HP:0002315,"
    assert "'perhaps' is unknown" in script("review", 1, file=db.put("verdicts.csv", verdicts + "perhaps"))
    assert db.column(reviewed) == []
    script("review", file=db.put("verdicts.csv", verdicts + "reject"))
    assert db.column(reviewed) == [["ICD10CM:M54.2", "EXACT_MATCH"], ["ICD10CM:R51", "REJECTED_MATCH"]]
    assert "skos:exactMatch" in script("export", **pair, format="sssom")


def test_a_bi_tool_reads_flat_typed_rows_through_jdbc(mini, client):
    mini.rows("CALL noso.map.write('ICD10CM', 'HP')")
    mini.rows("CALL noso.map.review('M54.2', 'HP:0030833', 'accept')")
    views = json.loads((SCRIPTS / "bi" / "views.json").read_text())
    assert {view["name"]: view["query"] for view in views} == {
        file.stem: " ".join(split_statements(file.read_text())[0].split())
        for file in SCRIPTS.glob("bi/*.cypher")
    }
    url = f"jdbc:neo4j://127.0.0.1:{mini.stack.settings.bolt_port}"
    # The driver runs a view within a subquery.
    queries = [
        f"CALL {{ {view['query']} }} RETURN {', '.join(each['name'] for each in view['columns'])}"
        for view in views
    ]
    result = client("neo4j-jdbc", "6.8.0")(TESTS / "integration" / "ReadRows.java", url, *queries)
    assert result.returncode == 0, result.stderr
    lines = {tuple(line.split("\t")) for line in result.stdout.splitlines()}
    declared = {(each["name"], JAVA_TYPES[each["type"]]) for view in views for each in view["columns"]}
    assert {line[:2] for line in lines} == declared
    assert {("objectName", "String", "Neck pain"), ("terms", "Long", "9")} <= lines
