import json
import shutil
import socket
import stat
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from nosograph.cli.demo import run_demo
from scratch_stack import FIXTURES, free_ports

SCRIPTS = Path(__file__).parents[2] / "cypher"


def assert_one_message(result, *words):
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert all(word in result.stderr.splitlines()[-1] for word in words), result.stderr


def test_status_tells_how_to_connect(command, running):
    status = json.loads(command("status", "--json").stdout)
    assert (status["bolt"], status["user"]) == (
        f"bolt://127.0.0.1:{running.stack.settings.bolt_port}",
        "neo4j",
    )
    assert stat.S_IMODE(Path(status["password_file"]).stat().st_mode) == 0o600
    assert b"Neo4j Browser" in build_opener(ProxyHandler({})).open(f"{status['http']}/browser/").read()


def test_up_leaves_a_running_stack_alone(command, running):
    before = running.stack.neo4j.process(), running.stack.server.process()
    assert command("up").returncode == 0
    assert (running.stack.neo4j.process(), running.stack.server.process()) == before


def test_a_second_demo_reuses_the_first(small_demo, capsys):
    before = small_demo.contents()
    run_demo(small_demo.stack, print)
    output = capsys.readouterr().out
    assert "ICD-10-CM is mapped to HPO already" in output
    assert "Marfan syndrome" in output
    assert small_demo.contents() == before


def test_cypher_prints_each_format(command):
    statement = "RETURN $n AS n, '=A1; [b]' AS text, [1] AS list, null AS nothing"
    assert json.loads(command("cypher", statement, "-P", "n=-2", "--format", "json").stdout) == [
        {"n": -2, "text": "=A1; [b]", "list": [1], "nothing": None}
    ]
    assert (
        command("cypher", statement, "-P", "n=-2", "--format", "csv").stdout
        == "n,text,list,nothing\n-2,'=A1; [b],[1],\n"
    )
    assert "=A1; [b]" in command("cypher", "-", "-P", "n=two", stdin=statement).stdout


def test_a_script_stops_at_its_first_failure(command, db):
    result = command(
        "cypher", "CREATE (:First); // a; comment\nCALL noso.ontology.load('absent'); CREATE (:Last)"
    )
    assert_one_message(result, "There is no file 'absent'")
    assert db.column("MATCH (n) RETURN labels(n)") == [["First"]]
    assert_one_message(command("cypher", "absent.cypher"), "absent.cypher", "No such file")


def test_a_stack_that_is_down_says_so(command, tmp_path):
    assert command("status", NOSOGRAPH_HOME=str(tmp_path)).returncode == 3
    assert_one_message(command("cypher", "RETURN 1", NOSOGRAPH_HOME=str(tmp_path)), "nosograph up")


def test_up_names_what_is_in_its_way(command, tmp_path):
    fresh = {f"NOSOGRAPH_{name.upper()}": str(port) for name, port in free_ports().items()}
    fresh["NOSOGRAPH_HOME"] = str(tmp_path / "home")
    with socket.create_server(("127.0.0.1", int(fresh["NOSOGRAPH_BOLT_PORT"]))):
        assert_one_message(command("up", **fresh), "is in use", "NOSOGRAPH_BOLT_PORT")
    assert_one_message(command("up", **fresh, PATH=str(tmp_path), JAVA_HOME=""), "no Java was found", "JDK")
    (tmp_path / "java").symlink_to(shutil.which("java"))
    assert_one_message(command("up", **fresh, PATH=str(tmp_path)), "Install Maven")
    assert_one_message(
        command("up", **fresh | {"NOSOGRAPH_HTTP_PORT": "web"}), "NOSOGRAPH_HTTP_PORT", "integer"
    )
    assert not json.loads(command("status", "--json", **fresh).stdout)["server_running"]


def test_installs_the_plugin(command, running, tmp_path):
    assert_one_message(command("plugin", "install", tmp_path), "has no plugins folder")
    (tmp_path / "plugins").mkdir()
    settings = command("plugin", "install", tmp_path).stdout
    assert "dbms.nosograph.server=127.0.0.1:" in settings
    assert f"dbms.nosograph.token_file={running.home.token_file}" in settings
    assert [file.name for file in (tmp_path / "plugins").iterdir()] == ["nosograph.jar"]


def test_the_scripts_load_map_and_roll_up(command, db):
    def script(name, **parameters):
        options = [f"-P{key}={value}" for key, value in parameters.items()]
        result = command("cypher", SCRIPTS / f"{name}.cypher", "--format", "json", *options)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout.splitlines()[-1])

    for name, fixture in [
        ("hp.obo", "hp_mini.obo"),
        ("phenotype.hpoa", "phenotype_mini.hpoa"),
        ("genes_to_phenotype.txt", "genes_mini.txt"),
    ]:
        db.put(name, (FIXTURES / fixture).read_bytes())
    assert script("load_hpo")[0]["ontology"] == "NCBIGene"
    assert script("load_release", file=db.put("icd10cm_mini.xml"))[0]["version"] == "2026"
    pair = {"source": "ICD10CM", "target": "HP"}
    assert [row["kind"] for row in script("map", **pair)] == ["BROAD_MATCH", "EXACT_MATCH", "PROPOSED_MATCH"]
    assert [row["diseaseId"] for row in script("diseases_under", phenotype="HP:0000818")] == [
        "ORPHA:95716",
        "OMIM:125853",
        "OMIM:275200",
    ]
    assert [row["codeId"] for row in script("codes_under", phenotype="HP:0030839")] == [
        f"ICD10CM:M25.56{end}" for end in ("", "1", "2", "9")
    ]
    assert script("diseases_by_system")[0] == {
        "systemId": "HP:0000818",
        "systemName": "Abnormality of the endocrine system",
        "diseases": 3,
    }
    doubts = [row["doubt"] for row in script("review_queue", **pair)]
    assert doubts and doubts == sorted(doubts, reverse=True)
    db.rows("MATCH (c:Concept {id: 'HP:0002315'}) SET c.obsolete = true")
    assert [row["subjectId"] for row in script("retired_mappings")] == ["ICD10CM:R51"]
