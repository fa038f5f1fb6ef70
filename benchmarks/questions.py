"""noso.ask on 200 model-labelled questions, whose right answers come from plain Cypher."""

import csv
import re
import statistics
import sys
from pathlib import Path

from benchmarks.harness import full_stack, report, timed
from nosograph.cli.demo import PATIENTS

NAMED = "UNWIND split($it, '+') AS name MATCH (c:Concept) WHERE c.id = name OR toLower(c.name) = toLower(name) WITH c"
FINDING = "(x) WHERE EXISTS { (x)-[:IS_A*]->(:Concept {id: 'HP:0000118'}) }"
TERM = "WHERE c:Phenotype OR c.id = $it"
WITH_TERM = "MATCH (c)<-[:IS_A*0..]-(t) WITH DISTINCT t MATCH (t)<-[:HAS_PHENOTYPE]-"
MATCHES = "EXACT_MATCH|BROAD_MATCH|NARROW_MATCH|RELATED_MATCH"
# From the concept c to the right answers x.
PATTERNS = {
    "phenotypes": f"MATCH (c)-[:HAS_PHENOTYPE]->{FINDING}",
    "diseases": f"{WITH_TERM}(x)",
    "genes": "MATCH (c)<-[:ASSOCIATED_WITH]-(x)",
    "gene_diseases": "MATCH (c)-[:ASSOCIATED_WITH]->(x)",
    "phenotype_genes": f"{WITH_TERM}()<-[:ASSOCIATED_WITH]-(x)",
    "gene_phenotypes": f"MATCH (c)-[:ASSOCIATED_WITH]->()-[:HAS_PHENOTYPE]->{FINDING}",
    "same_gene": "MATCH (c)<-[:ASSOCIATED_WITH]-()-[:ASSOCIATED_WITH]->(x) WHERE toLower(x.name) <> toLower($it)",
    "parents": f"{TERM} MATCH (c)-[:IS_A]->(x)",
    "children": f"{TERM} MATCH (c)<-[:IS_A]-(x)",
    "ancestors": f"{TERM} MATCH (c)-[:IS_A*]->(x)",
    "descendants": f"{TERM} MATCH (c)<-[:IS_A*]-(x)",
    "maps": f"MATCH (c)-[:{MATCHES}]->(x)",
    "codes": f"MATCH (c)<-[:{MATCHES}]-(x)",
}
# Two patterns, one for each argument, and how their answers combine.
COMBINED = {
    "phenotypes_under": ("phenotypes", "descendants", set.intersection),
    "shared": ("phenotypes", "phenotypes", set.intersection),
    "diseases": ("diseases", "diseases", set.intersection),
    "either": ("diseases", "diseases", set.union),
    "but_not": ("diseases", "diseases", set.difference),
    "gene_diseases_with": ("gene_diseases", "diseases", set.intersection),
}
CURIE = re.compile(r"\b(?:HP|OMIM|ORPHA|DECIPHER|NCBIGene|ICD10CM):[\w.-]*\w")


def right_ids(db, check, arguments):
    def ids(pattern, name):
        return set(db.column(f"{NAMED} {PATTERNS[pattern]} RETURN DISTINCT x.id", it=name))

    if check == "label":
        return set(db.column(f"MATCH (x:{arguments[0]}) RETURN x.id"))
    if len(arguments) == 1:
        return ids(check, arguments[0])
    first, second, combine = COMBINED[check]
    return combine(ids(first, arguments[0]), ids(second, arguments[1]))


def is_right(db, row, reply):
    check, arguments, answer = row["check"], row["arguments"].split(";"), reply["answer"]
    if check == "declined" or not reply["answered"]:
        return check == "declined" and not reply["answered"]
    if check in ("yes", "no"):
        return answer.lower().startswith(check)
    if check == "says":
        return all(each in answer for each in arguments)
    if check == "defines":
        return db.column(f"{NAMED} WHERE c:Phenotype RETURN c.definition", it=arguments[0])[0] in answer
    if check == "most_phenotypes":
        leaders = "MATCH (d)-[:HAS_PHENOTYPE]->() WITH d, count(*) AS n ORDER BY n DESC LIMIT 1 RETURN d.id"
        return reply["ids"][:1] == db.column(leaders)
    right = right_ids(db, check.removeprefix("count "), arguments)
    if check.startswith("count "):
        return str(len(right)) in re.findall(r"\d+", answer.replace(",", ""))[:1]
    return set(reply["ids"]) == right


def score(db, half, show_misses=False):
    with Path(__file__).with_name(f"questions_{half}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    right, wrong, declined, unbacked, seconds = 0, 0, [], 0, []
    for row in rows:
        config = {"source": "demo"} if row["patient"] else {}
        config |= {"patientId": row["patient"]} if row["patient"] not in ("", "*") else {}
        took, reply = timed(lambda: db.one("CALL noso.ask($it, $config)", it=row["question"], config=config))  # noqa: B023
        seconds.append(took)
        right += (passed := is_right(db, row, reply))
        wrong += reply["answered"] and not passed
        if row["check"] == "declined":
            declined.append(passed)
        elif reply["answered"]:
            unbacked += not set(CURIE.findall(reply["answer"])) <= set(CURIE.findall(str(reply["evidence"])))
        if show_misses and not passed:
            print(f"Missed: {row['question']}\n  {reply['answer'][:300]}\n  {reply['steps']}")
    report(
        half,
        right=right / len(rows),
        answered_wrongly=wrong,
        unanswerable_declined=f"{sum(declined)}/{len(declined)}",
        concepts_outside_evidence=unbacked,
        median_seconds=statistics.median(seconds),
        longest_seconds=max(seconds),
    )


def main():
    with full_stack("HP", "ORPHA", "NCBIGene", "ICD10CM") as db:
        db.rows("CALL noso.map.write('ICD10CM', 'HP')")
        db.add_source("demo", PATIENTS.name, PATIENTS.read_bytes())
        db.restart_server()
        report(
            "first question", seconds=timed(lambda: db.one("CALL noso.ask('Which diseases cause fever?')"))[0]
        )
        score(db, "tuning", show_misses="--misses" in sys.argv)
        score(db, "unseen")


if __name__ == "__main__":
    main()
