"""G-Retriever and the llm stage beside plain retrieval, on ICD-10-CM to HPO without labels.

It calls the stages in this process and reports processor time, which other work on the machine barely
changes. Name some of llm, tokens and text to run only those.
"""

import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import orjson
import torch

from benchmarks.harness import ranking_scores, report, table
from nosograph.cli.demo import public_files
from nosograph.context import Context, Resources
from nosograph.files import LocalFile
from nosograph.graph.snapshots import Snapshot
from nosograph.learning.store import save_model
from nosograph.mapping.pipeline import Pipeline
from nosograph.mapping.stages import gretriever
from nosograph.mapping.train import TrainingJob
from nosograph.ontology.ontology import PROPERTIES, Ontology
from nosograph.ontology.readers import ReadConfig, read_release
from nosograph.ontology.release import IS_A
from nosograph.settings import Settings


def read(name: str) -> Ontology:
    release = read_release(LocalFile(public_files()[name]), ReadConfig(ontology=name), lambda _: {})
    content = {
        "concepts": sorted(
            [each.id, *(getattr(each, field) for field in PROPERTIES)] for each in release.concepts
        ),
        "links": [link[:3] for link in release.links if link.type == IS_A],
    }
    return Ontology(name, Snapshot(name, orjson.dumps(content)))


def score(what: str, pipeline: Pipeline) -> None:
    source, target = pipeline.source, pipeline.target
    gold: dict[str, set[str]] = {}
    for row in table("mapping", "icd10cm_hpo.dev.tsv"):
        gold.setdefault(row["subject_id"], set()).add(row["object_id"])
    stems = {code: source.stem(source.require(code)) for code in gold}
    # Another code loads the models.
    pipeline.rank([source.require("A00.0")], 5)
    started = time.process_time()
    found = pipeline.rank(sorted(set(stems.values())), 10).candidates
    seconds = time.process_time() - started
    ranked = {code: [target.concepts[each.object].id for each in found[stem]] for code, stem in stems.items()}
    report(what, **ranking_scores(gold, ranked), processor_seconds=seconds)


def run(home: Path, variants: list[str]) -> None:
    torch.set_num_threads(1)
    resources = Resources(Settings(home=home))
    # The stages read nothing from the graph but the ontologies, and the model's card need not be kept.
    context = Context(SimpleNamespace(write=lambda *_, **__: []), resources, "", "")
    plain = Pipeline(context, read("ICD10CM"), read("HP"))
    score("Retrieval", plain)
    for variant in variants:
        if variant == "llm":
            score("llm", replace(plain, stages=("retrieval", "llm")))
            continue
        resources.settings.gretriever_graph_tokens = {"tokens": True, "text": False}[variant]
        started = time.process_time()
        model = save_model(context, variant, gretriever.train(TrainingJob(plain, {}, {}, 0, None)))
        seconds, peak = (
            time.process_time() - started,
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
        )
        report(f"Training on {variant}", processor_seconds=seconds, peak_megabytes=peak, card=model.card)
        trained = replace(plain, stages=("retrieval", "gretriever"), models={"gretriever": model})
        score(f"G-Retriever on {variant}", trained)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), sys.argv[1:] or ["llm", "tokens", "text"])
