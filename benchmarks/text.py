"""Accuracy and speed of noso.text.* through Bolt, beside FastHPOCR and medspaCy.

The rules were written from the "studied" half of each set. The "held" half was only scored.
"""

import argparse
import gzip
import hashlib
import json
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.harness import data, full_stack, report, timed
from nosograph.cli.demo import public_files

REPEATS = 3
# The sets are repeated, so that a batch takes long enough to time.
COPIES = 10
COLUMNS = "index, start, end, text, id, name, category, confidence, assertion, temporality, experiencer, cue"
ANNOTATE = f"CALL noso.text.annotate($texts, $config) YIELD {COLUMNS}, nested"
IDS = "CALL noso.text.annotate($texts, $config) YIELD index, id RETURN index, collect(id)"
CONTEXT = "CALL noso.text.context($spans) YIELD index, assertion, temporality, experiencer, cue"


def read(name):
    with gzip.open(data("text", f"{name}.jsonl.gz")) as lines:
        return [json.loads(line) for line in lines]


def scores(rows, gold, found):
    """Micro F1 of the whole set and of its halves."""
    is_studied = [
        hashlib.sha256(row.get("id", row.get("text")).encode()).digest()[0] % 2 == 0 for row in rows
    ]

    def f1(*halves):
        pairs = [pair for half, *pair in zip(is_studied, gold, found, strict=True) if half in halves]
        return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)

    hits = sum(len(a & b) for a, b in zip(gold, found, strict=True))
    return {
        "f1": f1(True, False),
        "studied": f1(True),
        "held": f1(False),
        "precision": hits / sum(map(len, found)),
        "recall": hits / sum(map(len, gold)),
    }


def peer(options, task, **arguments):
    command = [options.peers, "-P", Path(__file__).with_name("text_peers.py"), task]
    return json.loads(subprocess.check_output(command, input=json.dumps(arguments), text=True))


def fastest(db, cypher, repeats=REPEATS, **parameters):
    def call():
        with db.driver.session(fetch_size=-1) as session:
            return list(session.run(cypher, parameters))

    return min(timed(call)[0] for _ in range(repeats))


def by_note(mentions, count, wanted):
    found = [set() for _ in range(count)]
    for each in filter(wanted, mentions):
        found[each["index"]].add(each["id"])
    return found


def phenotypes(db, options):
    current = {}
    for row in db.rows(
        "MATCH (c:Concept)-[:IS_A*]->(:Concept {id: 'HP:0000118'}) WITH DISTINCT c "
        "RETURN c.id AS id, coalesce(c.altIds, []) AS others"
    ):
        current |= dict.fromkeys([*row["others"], row["id"]], row["id"])
    for row in db.rows("MATCH (c:Concept {obsolete: true}) RETURN c.id AS id, c.replacedBy AS next"):
        if row["next"] in current:
            current[row["id"]] = current[row["next"]]

    def terms(ids):
        return {current[each] for each in ids if each in current}

    for name in ("gsc_plus", "id68"):
        rows = read(name)
        texts = [row["text"] for row in rows]
        gold = [terms(each["hpo_id"] for each in row["mentions"] if not each.get("negated")) for row in rows]
        # GSC+ labels denied findings too.
        left_out = "negated" if name == "id68" else None
        for depth in ("lexical", "full"):
            mentions = db.rows(f"{ANNOTATE} RETURN *", texts=texts, config={"depth": depth})
            mentions = [each for each in mentions if each["assertion"] != left_out]
            report(f"{name}, {depth}", **scores(rows, gold, by_note(mentions, len(rows), None)))
            outer = by_note(mentions, len(rows), lambda each: not each["nested"])
            report(f"{name}, {depth}, without nested", **scores(rows, gold, outer))
        if options.index:
            theirs = peer(options, "annotate", folder=options.index, texts=texts, repeats=1)
            for key, label in (("all", "FastHPOCR"), ("longest", "FastHPOCR, longest match")):
                report(f"{name}, {label}", **scores(rows, gold, list(map(terms, theirs[key]))))


def context(db, options):
    rows = read("context")
    spans = [{key: row[key] for key in ("text", "start", "end")} for row in rows]
    ours = [
        {"negated": each["assertion"] == "negated", "historical": each["temporality"] == "history"}
        for each in db.rows(f"{CONTEXT} RETURN *", spans=spans)
    ]
    theirs = peer(options, "context", spans=spans, repeats=REPEATS)
    for label, column in (("Negated", "negation"), ("Historical", "temporality")):
        gold = [{row[column]} & {label} for row in rows]
        for name, results in (("Nosograph", ours), ("medspaCy", theirs["results"])):
            found = [{label} if each[label.lower()] else set() for each in results]
            report(f"{label}, {name}", **scores(rows, gold, found))
    # Spans that share a text would be read together, so each gets its own.
    distinct = [span | {"text": f"{span['text']} {at}"} for at, span in enumerate(spans * COPIES)]
    seconds = fastest(db, f"{CONTEXT} RETURN *", spans=distinct)
    report(
        "Spans a second",
        nosograph=round(len(distinct) / seconds),
        medspacy=round(len(spans) / theirs["seconds"]),
    )


def speed(db, options):
    texts = [row["text"] for row in read("gsc_plus")]
    size = sum(map(len, texts))
    lexical = {"texts": texts * COPIES, "config": {"depth": "lexical"}}
    figures = {
        "all_columns": size * COPIES / fastest(db, f"{ANNOTATE} RETURN *", 5, **lexical),
        "ids_by_note": size * COPIES / fastest(db, IDS, 5, **lexical),
    }
    if options.index:
        theirs = peer(options, "annotate", folder=options.index, texts=texts * COPIES, repeats=REPEATS)
        figures["fasthpocr"] = size * COPIES / theirs["seconds"]
    report("Lexical, characters a second", **{key: round(value) for key, value in figures.items()})
    report("Full, first call, which embeds HPO", seconds=fastest(db, IDS, 1, texts=["fever"], config={}))
    seconds = fastest(db, f"{ANNOTATE} RETURN *", 1, texts=texts, config={})
    report("Full", characters_a_second=round(size / seconds))
    notes = " ".join(row["text"] for row in read("id68"))
    times = [
        fastest(db, f"{ANNOTATE} RETURN *", 1, texts=[notes[start : start + 2000]], config={})
        for start in range(0, 40_000, 2000)
    ]
    report("Full, a 2,000-character note", median_ms=1000 * median(times), slowest_ms=1000 * max(times))
    for length in (10_000, 100_000, 1_000_000):
        note = (notes * (1 + length // len(notes)))[:length]
        seconds = fastest(db, IDS, texts=[note], config={"depth": "lexical"})
        report(f"Lexical, one note of {length:,} characters", ms=1000 * seconds)


def indexing(db, options):
    """Of a model server that has seen nothing, so the transfer of HPO from Neo4j counts too."""
    db.restart_server()
    figures = {"seconds": fastest(db, IDS, 1, texts=["fever"], config={"depth": "lexical"})}
    if options.index:
        figures["fasthpocr_cpu_seconds"] = peer(
            options, "index", obo=str(public_files()["HP"]), folder=options.index
        )
    report("Indexing HPO", **figures)


def codiesp(db, options):
    db.load(public_files()["ICD10CM"])
    rows = read("codiesp_dev")
    for depth in ("lexical", "full"):
        config = {"ontology": "ICD10CM", "depth": depth}
        mentions = db.rows(f"{ANNOTATE} RETURN *", texts=[row["text_en"] for row in rows], config=config)
        found = by_note(
            mentions, len(rows), lambda each: each["assertion"] != "negated" and not each["nested"]
        )
        for level, length in (("code", None), ("category", 3)):
            gold = [{code.upper()[:length] for code in row["icd10"]} for row in rows]
            ours = [{code.removeprefix("ICD10CM:")[:length] for code in each} for each in found]
            report(f"CodiEsp, {depth}, by {level}", **scores(rows, gold, ours))


PARTS = {part.__name__: part for part in (indexing, phenotypes, context, speed, codiesp)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--peers", default=sys.executable, help="a Python that has FastHPOCR and medspaCy")
    parser.add_argument(
        "--index", help="a folder that keeps FastHPOCR's index; without it FastHPOCR is not run"
    )
    options = parser.parse_args()
    if options.index:
        peer(options, "index", obo=str(public_files()["HP"]), folder=options.index)
    with full_stack("HP") as db:
        for name in options.parts:
            PARTS[name](db, options)


if __name__ == "__main__":
    main()
