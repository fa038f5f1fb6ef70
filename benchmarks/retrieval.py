"""Mapping all of ICD-10-CM to HPO with no training, and noso.search, beside the peers.

With --no-recipe the slowest peer is left out.
"""

import random
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.harness import full_stack, gold_pairs, ranking_scores, report, timed
from nosograph.hub import model_folder
from scratch_stack import Database

MAP = "CALL noso.map.stream('ICD10CM', 'HP', {ids: $ids, topK: $count}) YIELD subjectId, objectId RETURN *"
TERMS = """
MATCH (c:Concept {ontology: $ontology}) WHERE NOT c.obsolete
RETURN c.id AS id, c.name AS name, c.synonyms + coalesce(c.relatedSynonyms, []) AS synonyms
"""


def ours(db: Database, ids: list[str], count: int) -> dict[str, list[str]]:
    ranked: dict[str, list[str]] = {}
    for row in db.rows(MAP, ids=ids, count=count):
        ranked.setdefault(row["subjectId"], []).append(row["objectId"])
    return ranked


def usual_recipe(db: Database, titles: dict[str, str]) -> dict[str, list[str]]:
    """sentence-transformers on names, a Neo4j vector index, and one query a code."""
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(
        str(model_folder(db.stack.settings.embedding_model, db.home.root)), device="cpu"
    )
    terms = db.rows(TERMS, ontology="HP")
    vectors = model.encode([term["name"] for term in terms]).tolist()
    db.rows("CREATE VECTOR INDEX recipe FOR (c:Phenotype) ON c.vector")
    for start in range(0, len(terms), 1000):
        db.rows(
            "UNWIND $rows AS row MATCH (c:Concept {id: row[0]}) "
            "CALL db.create.setNodeVectorProperty(c, 'vector', row[1])",
            rows=[[terms[at]["id"], vectors[at]] for at in range(start, min(start + 1000, len(terms)))],
        )
    db.rows("CALL db.awaitIndexes()")
    nearest = "CALL db.index.vector.queryNodes('recipe', 1, $vector) YIELD node RETURN node.id"
    with db.driver.session() as session:
        return {
            code: session.run(nearest, vector=vector.tolist()).value()
            for code, vector in zip(titles, model.encode(list(titles.values())), strict=True)
        }


def write_owl(db: Database, ontology: str, path: Path) -> None:
    """text2term reads only OWL. This has names and synonyms alone, so it loads faster than the real file."""
    classes = (
        f'<owl:Class rdf:about="http://purl.obolibrary.org/obo/{term["id"].replace(":", "_")}">'
        f"<rdfs:label>{escape(term['name'])}</rdfs:label>"
        + "".join(f"<o:hasExactSynonym>{escape(each)}</o:hasExactSynonym>" for each in term["synonyms"])
        + "</owl:Class>\n"
        for term in db.rows(TERMS, ontology=ontology)
    )
    path.write_text(
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#" '
        'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:o="http://www.geneontology.org/formats/oboInOwl#">\n'
        '<owl:Ontology rdf:about="http://purl.obolibrary.org/obo/terms.owl"/>\n'
        '<owl:AnnotationProperty rdf:about="http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"/>\n'
        f"{''.join(classes)}</rdf:RDF>",
        encoding="utf-8",
    )


def text2term_top(owl: Path, titles: dict[str, str]) -> dict[str, list[str]]:
    import text2term

    found = text2term.map_terms(
        list(titles.values()),
        str(owl),
        source_terms_ids=list(titles),
        max_mappings=1,
        min_score=0,
        term_type="class",
    )
    terms = (iri.rpartition("/")[2].replace("_", ":") for iri in found["Mapped Term IRI"])
    return {code: [term] for code, term in zip(found["Source Term ID"], terms, strict=True)}


def search_times(db: Database, titles: list[str]) -> None:
    for config in ({"ontology": "HP"}, {}):
        with db.driver.session() as session:

            def search(text: str, config: dict[str, str] = config) -> object:
                return session.run("CALL noso.search($text, $config)", text=text, config=config).data()

            times = [timed(partial(search, text))[0] for text in random.Random(0).sample(titles, 700)][200:]
        report(f"noso.search {config}", median_ms=1000 * statistics.median(times))


def main() -> None:
    import text2term  # noqa: F401  (so that no import is timed)

    with full_stack("HP", "ORPHA", "NCBIGene", "ICD10CM") as db, tempfile.TemporaryDirectory() as folder:
        rows = db.rows(
            "MATCH (c:IcdCode) WHERE c.qualifier IS NULL AND NOT c.id CONTAINS '-' RETURN c.id, c.name"
        )
        titles = {row["c.id"]: row["c.name"] for row in rows}
        gold = gold_pairs(db, "icd10cm_hpo.dev.tsv")

        shutil.rmtree(db.home.root / "cache" / "embeddings", ignore_errors=True)
        db.restart_server()
        cold, _ = timed(lambda: ours(db, list(titles), 1))
        db.restart_server()
        cached, _ = timed(lambda: ours(db, list(titles), 1))
        warm, _ = timed(lambda: ours(db, list(titles), 1))
        report(
            f"noso.map.stream, {len(titles)} codes", nothing_cached=cold, embeddings_cached=cached, again=warm
        )
        report("dev", **ranking_scores(gold, ours(db, list(gold), 20)))

        write_owl(db, "HP", Path(folder, "hp.owl"))
        seconds, found = timed(lambda: text2term_top(Path(folder, "hp.owl"), titles))
        report(
            "text2term",
            seconds=seconds,
            ratio=seconds / cached,
            hits_at_1=ranking_scores(gold, found)["hits_at_1"],
        )
        search_times(db, list(titles.values()))
        if "--no-recipe" not in sys.argv:
            seconds, found = timed(lambda: usual_recipe(db, titles))
            report(
                "usual recipe",
                seconds=seconds,
                ratio=seconds / cold,
                hits_at_1=ranking_scores(gold, found)["hits_at_1"],
            )


if __name__ == "__main__":
    main()
