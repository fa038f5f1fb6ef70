"""noso.map.evaluate"""

import pytest
from neo4j.exceptions import ClientError

HEADER = "subject_id\tpredicate_id\tobject_id\n"
GOLD = {
    "ICD10CM:E03.9": "HP:0000821",
    "ICD10CM:R51": "HP:0002315",
    "ICD10CM:M54": "HP:0003418",
    # Wrong on purpose.
    "ICD10CM:R50.9": "HP:0012378",
}


def evaluate(db, pairs, **config):
    file = db.put("gold.tsv", HEADER + "".join(f"{s}\tskos:exactMatch\t{o}\n" for s, o in pairs))
    return db.rows("CALL noso.map.evaluate('ICD10CM', 'HP', $file, $config)", file=file, config=config)


def gold_ranks(db, gold, stages):
    rows = db.rows(
        "CALL noso.map.stream('ICD10CM', 'HP', {ids: $ids, topK: 10, stages: $stages})",
        ids=list(gold),
        stages=stages,
    )
    return {row["subjectId"]: row["rank"] for row in rows if gold[row["subjectId"]] == row["objectId"]}


def test_agrees_with_stream_and_write(mini):
    (row,) = evaluate(mini, GOLD.items())
    ranks = gold_ranks(mini, GOLD, ["retrieval"]).values()
    assert (row["stage"], row["subjects"], row["won"], row["lost"]) == ("retrieval", 4, [], [])
    assert 0 < row["hitsAt1"] == sum(rank == 1 for rank in ranks) / 4 < 1
    assert row["hitsAt5"] == sum(rank <= 5 for rank in ranks) / 4
    assert row["mrr"] == pytest.approx(sum(1 / rank for rank in ranks) / 4, abs=1e-4)
    assert row["calibrationError"] > 0.1

    mini.rows("CALL noso.map.write('ICD10CM', 'HP', {ids: $ids})", ids=list(GOLD))
    in_force = mini.column("MATCH (s)-[:EXACT_MATCH|BROAD_MATCH]->(o) RETURN [s.id, o.id]")
    true = sum(GOLD[subject] == found for subject, found in in_force)
    assert (row["precision"], row["recall"]) == pytest.approx((true / len(in_force), true / 4), abs=1e-4)
    assert evaluate(mini, GOLD.items())[0]["leaked"] == 0


def test_names_what_a_stage_won_and_lost(mini):
    mini.rows("CALL noso.map.train('ICD10CM', 'HP', {stages: ['gnn']})")
    # Titles that mean little alone.
    mini.rows(
        "MATCH (p:IcdCode) WHERE p.qualifier IS NULL "
        "CREATE (:Concept {id: p.id + '88', ontology: 'ICD10CM', name: 'Other forms'})-[:IS_A]->(p)"
    )
    firsts = "CALL noso.map.stream('ICD10CM', 'HP', {topK: 1, stages: $stages}) YIELD subjectId, objectId "
    before, after = (
        dict(mini.column(firsts + "RETURN [subjectId, objectId]", stages=stages)) for stages in ([], ["gnn"])
    )
    changed = sorted(code for code in before if before[code] != after[code])
    assert changed
    _, row = evaluate(mini, after.items(), stages=["gnn"])
    assert (row["stage"], row["hitsAt1"], row["won"], row["lost"]) == ("gnn", 1, changed, [])
    _, row = evaluate(mini, before.items(), stages=["gnn"])
    assert (row["won"], row["lost"]) == ([], changed)


def test_counts_unresolved_rows_and_leaked_labels(mini):
    mini.rows("CALL noso.map.review('R51', 'HP:0002315', 'accept')")
    odd = [("ICD10CM:Q99", "HP:0002315"), ("ICD10CM:C50", "HP:9999999"), ("HP:0003419", "ICD10CM:M54.5")]
    (row,) = evaluate(mini, [*GOLD.items(), *odd])
    assert (row["subjects"], row["unresolved"], row["leaked"]) == (5, 2, 1)
    assert all(
        word in " ".join(row["notes"]) for word in ("ICD10CM:Q99", "HP:9999999", "labels in the graph")
    )


def test_a_subject_with_no_term_counts_against_precision_only(mini):
    (row,) = evaluate(mini, [("ICD10CM:R51", "HP:0002315"), ("ICD10CM:E03.9", "sssom:NoTermFound")])
    assert (row["subjects"], row["hitsAt1"], row["precision"], row["recall"]) == (2, 1, 0.5, 1)


def test_a_file_of_other_ontologies_is_refused(mini):
    with pytest.raises(ClientError, match=r"No row of gold.tsv maps ICD10CM to HP.*MP:1"):
        evaluate(mini, [("MP:1", "HP:0002315")])
