"""Trains mapping stages with no labels, and scores each with noso.map.evaluate."""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import data, full_stack, gold_pairs, ranking_scores, report, timed
from benchmarks.retrieval import text2term_top, write_owl
from nosograph.mapping.pipeline import LEARNING_STAGES, STAGES
from scratch_stack import Database

FILES = {"HP": ("icd10cm_hpo.train.tsv", "icd10cm_hpo.dev.tsv"), "DOID": ("icd10cm_doid.tsv",)}
FIGURES = ("hitsAt1", "hitsAt5", "mrr", "precision", "recall", "calibrationError", "seconds")
type Rows = list[dict[str, Any]]


def train(db: Database, target: str, stages: list[str]) -> None:
    if learning := [stage for stage in stages if stage in LEARNING_STAGES]:
        for row in db.rows(
            "CALL noso.map.train('ICD10CM', $to, {stages: $stages})", to=target, stages=learning
        ):
            report(f"training {row['stage']}", seconds=row["seconds"], card=row["card"])


def evaluate(db: Database, target: str, file: str, stages: list[str], titles_only: bool) -> Rows:
    config = {"stages": stages, "titlesOnly": titles_only}
    path = db.put(data("mapping", file))
    rows = db.rows(
        "CALL noso.map.evaluate('ICD10CM', $to, $file, $config)", to=target, file=path, config=config
    )
    for row in rows:
        report(
            f"{file}{', titlesOnly' if titles_only else ''}, {row['stage']}",
            **{name: row[name] for name in ("subjects", *FIGURES)},
            won=len(row["won"]),
            lost=len(row["lost"]),
        )
    return rows


def time_all_codes(db: Database, target: str, stages: list[str]) -> None:
    """After a restart, with embeddings on disk. Language models would take hours, and are left out."""
    quick = [stage for stage in STAGES[:3] if stage == "retrieval" or stage in stages]
    for count, stage in enumerate(quick, 1):
        call = "CALL noso.map.stream('ICD10CM', $to, {topK: 1, stages: $stages}) YIELD rank RETURN count(*)"
        stream = partial(db.rows, call, to=target, stages=quick[:count])
        if stage == "retrieval":
            stream()
        db.restart_server()
        report(f"all codes, {stage}", seconds=timed(stream)[0], again=timed(stream)[0])


def score_text2term(db: Database, target: str, file: str) -> None:
    gold = gold_pairs(db, file)
    titles = dict(db.column("MATCH (c:Concept) WHERE c.id IN $ids RETURN [c.id, c.name]", ids=list(gold)))
    with tempfile.TemporaryDirectory() as folder:
        write_owl(db, target, owl := Path(folder, "target.owl"))
        scores = ranking_scores(gold, text2term_top(owl, titles))
    report(f"{file}, text2term", subjects=len(gold), hitsAt1=scores["hits_at_1"])


def plot(lines: dict[str, Rows], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for label, rows in lines.items():
        axes.plot([row["seconds"] for row in rows], [row["hitsAt1"] for row in rows], "o-", label=label)
        for number, row in enumerate(rows):
            name = f"+ {row['stage']}" if number else row["stage"]
            offset = (6, 6 if number % 2 else -13)
            axes.annotate(name, (row["seconds"], row["hitsAt1"]), offset, textcoords="offset points")
    seconds = [row["seconds"] for rows in lines.values() for row in rows]
    axes.set_xscale("log" if max(seconds) > 20 * min(seconds) else "linear")
    axes.set(xlabel=f"Seconds for {rows[0]['subjects']} codes", ylabel="hits@1")
    axes.margins(0.2)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=["adapted", "gnn"], help=", ".join(STAGES[1:]))
    parser.add_argument("--target", choices=FILES, default="HP")
    parser.add_argument("--bare", action="store_true", help="remove all of ICD's names but its titles first")
    parser.add_argument("--plot", type=Path, help="where to draw hits@1 against seconds")
    options = parser.parse_args()
    target, stages, files = options.target, options.stages, FILES[options.target]

    with full_stack("ICD10CM", *(("HP", "ORPHA") if target == "HP" else ())) as db:
        if target == "DOID":
            db.load(data("mapping", "doid.obo.gz"))
        if options.bare:
            db.rows("MATCH (c:IcdCode) REMOVE c.inclusions, c.crossNotes")
        train(db, target, stages)
        time_all_codes(db, target, stages)
        views = {"titles alone": True} if options.bare else {"all names": False, "titlesOnly": True}
        for file in files:
            lines = {name: evaluate(db, target, file, stages, titles) for name, titles in views.items()}
        score_text2term(db, target, files[-1])
    if options.plot:
        plot(lines, options.plot)


if __name__ == "__main__":
    main()
