"""Nothing of a patient stays behind."""

import json
import os
import secrets
import tempfile
import time
from pathlib import Path

import pytest
from neo4j.exceptions import ClientError

HEADER = ["patient", "encounter", "date", "code", "system", "description", "note", "ward"]
COLUMNS = {"note": "note", "properties": "ward"}


def files_written_since(started, home):
    """All in the home folder, and what is new near the top of the temporary one."""
    temporary = Path(tempfile.gettempdir())
    for path in (*home.root.rglob("*"), *temporary.glob("*"), *temporary.glob("*/*")):
        is_source = path.is_relative_to(home.sources) or path.parent.name.startswith("postgres")
        if not is_source and os.access(path, os.R_OK) and path.is_file() and path.stat().st_mtime >= started:
            yield path


def test_no_marker_reaches_the_store_a_log_a_cache_or_an_error(clinic, ehr):
    started = time.time() - 1
    marker = f"Marker{secrets.token_hex(6)}"
    patient = f"{marker}-patient"
    rows = [
        [
            patient,
            marker,
            "2024-01-31",
            code,
            system,
            f"{marker} description",
            f"Fever {marker} no goitre",
            marker,
        ]
        for code, system in (("E03.9", "10"), (f"{marker}1", "SNOMED"), (f"{marker}2", "10"))
    ]
    text = "".join(",".join(row) + "\n" for row in [HEADER, *rows])
    ehr.execute(f"CREATE TABLE marked ({', '.join(f'{name} text' for name in HEADER)})")
    ehr.cursor().executemany(f"INSERT INTO marked VALUES ({', '.join(['%s'] * len(HEADER))})", rows)
    packet = {"id": patient, "phenotypicFeatures": [{"type": {"id": "HP:0000821", "label": marker}}]}
    (clinic.home.sources / "packets").mkdir()
    (clinic.home.sources / "packets" / f"{patient}.json").write_text(json.dumps(packet))
    clinic.add_source("file", "marked.csv", text, columns=COLUMNS)
    clinic.add_source("table", connection="ehr", table="marked", columns=COLUMNS)
    clinic.add_source("packets", "packets")
    clinic.rows(
        "CALL noso.docs.load('leaflets', $file)", file=clinic.put("leaflet.txt", "A fever needs rest.")
    )

    def fails(call, *arguments, **options):
        with pytest.raises(ClientError) as failure:
            call(*arguments, **options)
        assert marker not in str(failure.value)
        assert "The model server failed" not in str(failure.value)

    calls = {
        "encounters": patient,
        "graph": patient,
        "phenotypes": patient,
        "diagnose": [patient],
        "cohort": "HP:0000821",
    }
    names = clinic.column("SHOW PROCEDURES YIELD name WHERE name STARTS WITH 'noso.patient.'")
    assert sorted(names) == sorted(f"noso.patient.{name}" for name in calls)
    last_commit = clinic.column("SHOW DATABASE neo4j YIELD lastCommittedTxn")
    for source in ("file", "table", "packets"):
        for procedure, argument in calls.items():
            assert marker in str(clinic.patient(procedure, source, argument))
            fails(clinic.patient, procedure, source, argument, unknownKey=marker)
            fails(clinic.patient, procedure, patient, source)
            if procedure != "cohort":
                fails(clinic.patient, procedure, source, f"{marker}-unknown")
    for procedure in ("noso.diagnose", "noso.diagnose.next"):
        fails(clinic.rows, f"CALL {procedure}($observed)", observed=[marker])
        fails(clinic.rows, f"CALL {procedure}(['HP:0001250'], $config)", config={"sex": marker})
    note = f"{marker} has {marker} pain ({marker.upper()[:4]}), a high fever and no hedaches of {marker}."
    annotate, context = "CALL noso.text.annotate($texts, $config)", "CALL noso.text.context($spans)"
    for config in ({"depth": "lexical"}, {}, {"ontology": "ICD10CM"}):
        assert clinic.rows(annotate, texts=[note], config=config)
    assert clinic.rows(context, spans=[{"text": note, "start": 0, "end": 5}])
    for texts in ([note, [marker]], {marker: marker}, [note * 20_000]):
        fails(clinic.rows, annotate, texts=texts, config={})
    fails(clinic.rows, annotate, texts=[note], config={"unknownKey": marker})
    for span in (note, {marker: note}, {"text": [note]}, {"text": note, "start": marker, "end": 5}):
        fails(clinic.rows, context, spans=[span])
    triple = [f"{marker} syndrome", marker, "Fever"]
    assert marker in str(clinic.rows("CALL noso.verify($triples)", triples=[triple]))
    for triples in ([triple[:2]], [[marker * 100, marker, marker]]):
        fails(clinic.rows, "CALL noso.verify($triples)", triples=triples)
    fails(clinic.rows, "CALL noso.verify.write($triples)", triples=[triple])
    fails(clinic.rows, "CALL noso.cascade($seeds)", seeds=[marker])
    reason = "CALL noso.reason($question, $config)"
    assert clinic.rows(
        reason,
        question=note,
        config={"choices": [marker, "Goiter"], "generate": True, "rounds": 0, "guess": True},
    )
    for question, choices in ((note * 200, None), (note, marker), (note, [marker, 1])):
        fails(clinic.rows, reason, question=question, config={"choices": choices})
    ask, about = "CALL noso.ask($question, $config)", {"source": "file", "patientId": patient}
    for question, config in (
        (f"What findings does patient {patient} have?", {"source": "table"}),
        ("What is the differential diagnosis?", about),
        (f"My patient {marker} has fever and fatigue. What is the diagnosis?", {}),
        (f"Find terms similar to {marker} pain", {}),
        (f"How are TSHR and fatigue connected, {marker.lower()}?", {}),
        (f"What is the treatment of {marker}?", {"collection": "leaflets"}),
    ):
        assert clinic.rows(ask, question=question, config=config)
    for config in (
        {"unknownKey": marker},
        {"source": marker},
        {"collection": marker},
        about | {"patientId": [marker]},
    ):
        fails(clinic.rows, ask, question=marker, config=config)
    fails(clinic.rows, ask, question=marker, config=about | {"patientId": marker})
    fails(clinic.rows, ask, question=marker * 200, config={})
    for call in ("CALL noso.docs.search($collection, $text)", "CALL noso.docs.ask($collection, $text)"):
        assert clinic.rows(call, collection="leaflets", text=note)
        fails(clinic.rows, call, collection=note, text="leaflets")
    assert marker not in str(clinic.rows("CALL db.stats.retrieve('QUERIES')"))
    assert clinic.column("SHOW DATABASE neo4j YIELD lastCommittedTxn") == last_commit

    for damaged in (
        f"{text}{marker},{marker}\n",
        f'{text}"{marker}\n',
        text.encode() + f"{marker}\xe9,,,,,,,\n".encode("latin-1"),
        text.replace("2024-01-31", marker),
        text.replace("2024-01-31", f"1 May 2024 12:00 {marker}"),
        text.partition("\n")[2],
        f"PAR1{marker}",
    ):
        fails(clinic.add_source, "damaged", "marked.csv", damaged, columns=COLUMNS)
        fails(clinic.patient, "graph", "file", patient)
    for damaged in (f'{{"id": {marker}', json.dumps({"subject": marker, "id": marker}), ""):
        (clinic.home.sources / "packets" / f"{patient}.json").write_text(damaged)
        fails(clinic.patient, "graph", "packets", patient)
    # The database's own message quotes the value that is no number.
    ehr.execute("ALTER TABLE marked RENAME TO kept")
    ehr.execute(f"CREATE VIEW marked AS SELECT {', '.join(HEADER[:-1])}, ward::int FROM kept")
    fails(clinic.patient, "encounters", "table", patient)

    assert marker not in str(
        clinic.rows("MATCH (n) RETURN properties(n)") + clinic.rows("CALL noso.source.list()")
    )
    clinic.rows("CALL noso.source.drop('file')")
    searched = list(files_written_since(started, clinic.home))
    assert {"audit.jsonl", "neostore.transaction.db.0"} <= {path.name for path in searched}
    spellings = [
        each.encode(encoding) for each in (marker, marker.lower()) for encoding in ("utf-8", "utf-16-le")
    ]
    assert [path for path in searched if any(map(path.read_bytes().__contains__, spellings))] == []
