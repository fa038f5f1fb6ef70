"""What the benchmarks share: a full-size stack, the evaluation data, timing and a report."""

import csv
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from nosograph.cli.demo import public_files
from scratch_stack import Database, scratch_stack
from shared_data import DATA_FOLDER


def data(*parts: str) -> Path:
    path = DATA_FOLDER.joinpath(*parts)
    if not path.exists():
        sys.exit(f"Skipped: {path} is absent. Set NOSOGRAPH_DATA to the folder of evaluation data.")
    return path


def table(*parts: str) -> list[dict[str, str]]:
    with data(*parts).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@contextmanager
def full_stack(*ontologies: str) -> Iterator[Database]:
    """A new stack with these of HP, ORPHA (all disease annotations), NCBIGene and ICD10CM loaded."""
    with tempfile.TemporaryDirectory() as folder, scratch_stack(Path(folder)) as db:
        for ontology in ontologies:
            db.load(public_files()[ontology])
        yield db


def timed[T](work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def peak_gigabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 2**20


def report(what: str, **figures: Any) -> None:
    shown = (
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in figures.items()
    )
    print(f"{what}: {', '.join(shown)}", flush=True)


def gold_pairs(db: Database, file: str) -> dict[str, set[str]]:
    """Gold terms by code, for the codes that the loaded release has."""
    gold: dict[str, set[str]] = {}
    for row in table("mapping", file):
        gold.setdefault(row["subject_id"], set()).add(row["object_id"])
    known = db.column("MATCH (c:Concept) WHERE c.id IN $ids RETURN c.id", ids=list(gold))
    if len(known) < len(gold):
        report(file, codes_not_in_this_release=len(gold) - len(known))
    return {code: gold[code] for code in known}


def ranking_scores(gold: Mapping[str, set[str]], ranked: Mapping[str, Sequence[str]]) -> dict[str, float]:
    ranks = [
        next((rank for rank, term in enumerate(ranked.get(code, ()), 1) if term in terms), float("inf"))
        for code, terms in gold.items()
    ]
    return {
        "hits_at_1": sum(rank <= 1 for rank in ranks) / len(ranks),
        "hits_at_5": sum(rank <= 5 for rank in ranks) / len(ranks),
        "mrr": sum(1 / rank for rank in ranks) / len(ranks),
    }
