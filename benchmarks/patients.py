"""One patient, and a cohort, out of many synthetic rows: as CSV, Parquet and PostgreSQL, beside apoc.dv."""

import argparse
import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

import duckdb
import psycopg

from benchmarks.harness import full_stack, report, timed
from nosograph.stack.maven import fetch_jars
from scratch_postgres import scratch_postgres

ROWS_A_PATIENT = 20
ENCOUNTERS = "CALL noso.patient.encounters($source, $patient)"
COHORT = "CALL noso.patient.cohort($source, $concept)"
CONCEPT = "ICD10CM:E00-E89"
SYNTHETIC = """
SELECT 'P' || hash(n // 4) % $patients AS patient, 'E' || n // 4 AS encounter,
       DATE '2010-01-01' + (hash(n // 4, 1) % 5000)::INT AS date, code
FROM range($rows) AS t(n) JOIN codes ON codes.rowid = hash(n, 2) % $codes
"""


def write_files(db, rows):
    """Gives the ids of some patients, and the size of the cohort as SQL finds it."""
    codes = db.column(
        "MATCH (c:IcdCode) WHERE NOT ()-[:IS_A]->(c) AND size(c.id) < 15 RETURN substring(c.id, 8)"
    )
    with duckdb.connect() as sql:
        sql.execute("CREATE TABLE codes AS SELECT replace(unnest(?), '.', '') AS code", [sorted(codes)])
        sizes = {"patients": rows // ROWS_A_PATIENT, "rows": rows, "codes": len(codes)}
        sql.execute(f"CREATE TABLE synthetic AS {SYNTHETIC}", sizes)
        sql.table("synthetic").write_csv(str(db.home.sources / "rows.csv"))
        sql.table("synthetic").write_parquet(str(db.home.sources / "rows.parquet"))
        patients = sql.sql("SELECT DISTINCT patient FROM (FROM synthetic USING SAMPLE 200 ROWS)").fetchall()
        (members,) = sql.execute(
            "SELECT count(DISTINCT patient) FROM synthetic WHERE code LIKE 'E%'"
        ).fetchone()
    return [patient for (patient,) in patients], members


def fill_postgres(db, url):
    with psycopg.connect(url) as client, (db.home.sources / "rows.csv").open("rb") as file:
        client.execute("CREATE TABLE diagnoses (patient text, encounter text, date date, code text)")
        with client.cursor().copy("COPY diagnoses FROM STDIN CSV HEADER FREEZE") as copy:
            while block := file.read(1 << 20):
                copy.write(block)
        client.execute("CREATE INDEX ON diagnoses (patient); ANALYZE diagnoses")
    (db.home.root / "settings.env").write_text(f"NOSOGRAPH_CONNECTIONS__EHR={url}\n")


def install_apoc(db):
    with tempfile.TemporaryDirectory() as folder:
        jars = Path(folder, "apoc")
        fetch_jars("APOC", Path(__file__).with_name("apoc-pom.xml"), jars)
        for pattern in ("apoc-*", "opencsv-*", "commons-csv-*", "json-path-*"):
            for jar in jars.glob(f"{pattern}.jar"):
                shutil.copy(jar, db.home.neo4j / "plugins")
    (db.home.root / "neo4j.conf").write_text("dbms.security.procedures.unrestricted=apoc.*\n")
    (db.home.neo4j / "conf" / "apoc.conf").write_text("apoc.import.file.enabled=true\n")
    db.stack.neo4j.stop()
    # APOC takes up Hadoop if it finds it, and then misses the rest of it.
    for jar in db.home.neo4j.glob("lib-*/hadoop-common-*.jar"):
        jar.unlink()
    db.stack.up()


def apoc_seconds(db, patients):
    os.link(db.home.sources / "rows.csv", db.home.imports / "rows.csv")
    resource = {
        "type": "CSV",
        "url": "file:///rows.csv",
        "labels": ["Row"],
        "query": "map.patient = $patient",
    }
    db.rows("CALL apoc.dv.catalog.add('rows', $resource)", resource=resource | {"desc": "Synthetic rows"})
    query = "CALL apoc.dv.query('rows', {patient: $patient}, {header: true})"
    calls = [timed(lambda patient=patient: db.rows(query, patient=patient)) for patient in patients]
    assert all(rows for _, rows in calls)
    return [took for took, _ in calls]


def stream_cohort(db, source):
    """The members, the seconds to the first, and by how many MB the model server grew at most."""
    server, members = db.stack.server.process(), set()
    before = peak = server.memory_info().rss
    with db.driver.session() as session:
        result = session.run(COHORT, source=source, concept=CONCEPT)
        first, _ = timed(result.peek)
        for number, row in enumerate(result):
            assert row["patientId"] not in members
            members.add(row["patientId"])
            if number % 1000 == 0:
                peak = max(peak, server.memory_info().rss)
    return len(members), first, (peak - before) >> 20


def measure(db, source, definition, patients, members):
    add, _ = timed(lambda: db.add_source(source, codeSystem="ICD10CM", **definition))
    # The first call of a server that holds neither the file nor the ontology.
    db.restart_server()
    first, *later = [timed(lambda p=p: db.rows(ENCOUNTERS, source=source, patient=p))[0] for p in patients]
    memory = db.info()["memoryMegabytes"]
    report(source, add_s=add, first_call_s=first, median_ms=1000 * median(later), server_mb=memory)
    took, (found, first_row, growth) = timed(lambda: stream_cohort(db, source))
    assert found == members
    report(f"{source} cohort", patients=found, seconds=took, first_row_s=first_row, growth_mb=growth)
    return first, median(later)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    with full_stack("ICD10CM") as db:
        patients, members = write_files(db, parser.parse_args().rows)
        first, later = measure(db, "csv", {"file": "rows.csv"}, patients, members)
        measure(db, "parquet", {"file": "rows.parquet"}, patients, members)
        with scratch_postgres() as url:
            fill_postgres(db, url)
            measure(db, "postgresql", {"connection": "ehr", "table": "diagnoses"}, patients, members)
        install_apoc(db)
        apoc = apoc_seconds(db, patients[:3])
        report("apoc.dv.query", fastest_s=min(apoc), median_s=median(apoc))
        report("Times faster on CSV", later_calls=median(apoc) / later, first_call=min(apoc) / first)


if __name__ == "__main__":
    main()
