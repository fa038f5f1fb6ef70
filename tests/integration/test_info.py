from importlib.metadata import version


def test_reports_versions_and_model(db):
    facts = db.info()
    assert facts["pluginVersion"] == facts["serverVersion"] == version("nosograph")
    assert facts["embeddingDimensions"] == "384"


def test_neo4j_loads_every_class_of_the_plugin(db):
    log = (db.home.logs / "debug.log").read_text()
    assert [line for line in log.splitlines() if "nosograph.jar" in line and "WARN" in line] == []
