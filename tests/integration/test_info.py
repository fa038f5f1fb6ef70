from importlib.metadata import version


def test_reports_versions_and_model(db):
    facts = db.info()
    assert facts["pluginVersion"] == facts["serverVersion"] == version("nosograph")
    assert facts["embeddingDimensions"] == "384"


def test_neo4j_loads_the_plugins_classes(db):
    log = (db.home.logs / "debug.log").read_text()
    warnings = [line for line in log.splitlines() if "nosograph.jar" in line and "WARN" in line]
    # Netty's TLS code cannot be linked without its classes for the optional Conscrypt.
    assert [line for line in warnings if "Conscrypt" not in line] == []
