"""The stages that use a language model, and remote models, through Cypher."""

import json
from pathlib import Path

import pytest

from model_servers import KEY, llama_server, refusing_url
from nosograph.hub import model_folder
from nosograph.settings import SMALL_LANGUAGE_MODEL
from scratch_stack import configured

pytestmark = pytest.mark.slow

STREAM = "CALL noso.map.stream('LOCAL', 'HP', $config)"
DOUBTFUL, SURE = "LOCAL:1", "LOCAL:2"


@pytest.fixture
def codes(mini):
    mini.rows(
        "UNWIND $rows AS row CREATE (:Concept {id: row[0], ontology: 'LOCAL', name: row[1]})",
        rows=[[DOUBTFUL, "Aching leg joint"], [SURE, "Hypothyroidism"]],
    )
    return mini


def stream(db, stages, subject=DOUBTFUL):
    return db.rows(STREAM, config={"stages": stages, "ids": [subject]})


def changed(rows, before):
    return [row | {"method": ""} for row in rows] != [row | {"method": ""} for row in before]


def test_the_embedded_model_reranks_and_is_cached(codes):
    assert changed(stream(codes, ["llm"]), stream(codes, ["retrieval"]))
    assert not changed(stream(codes, ["llm"], SURE), stream(codes, ["retrieval"], SURE))
    assert (codes.home.root / "cache" / "answers.sqlite").is_file()


def test_a_served_model_maps_while_the_encoder_is_served_too(codes, tmp_path):
    with (
        llama_server(model_folder(SMALL_LANGUAGE_MODEL, tmp_path), tmp_path) as url,
        configured(codes, llm_url=url, llm_api_key=KEY, embedding_url=url, embedding_api_key=KEY),
    ):
        facts = codes.info()
        assert (facts["llmServer"], facts["embeddingDimensions"]) == (url, "576")
        assert KEY not in str(facts)
        assert stream(codes, ["retrieval"], SURE)[0]["objectName"] == "Hypothyroidism"
        assert changed(stream(codes, ["llm"]), stream(codes, ["retrieval"]))


def test_a_served_model_reads_notes_and_nothing_of_them_is_kept(mini, tmp_path):
    note, read = "No fever.", "CALL noso.text.annotate($note, $config)"
    answers = mini.home.root / "cache" / "answers.sqlite"
    answers.unlink(missing_ok=True)
    with (
        llama_server(model_folder(SMALL_LANGUAGE_MODEL, tmp_path), tmp_path) as url,
        configured(mini, llm_url=url, llm_api_key=KEY),
    ):
        rows = mini.rows(read, note=note, config={})
    assert "prompt eval time" in (tmp_path / "llama.log").read_text()
    assert ("Fever", "negated") in [(row["name"], row["assertion"]) for row in rows]
    assert all(note[row["start"] : row["end"]] == row["text"] for row in rows)
    assert not answers.exists()


def test_the_server_starts_while_its_remotes_are_down(db):
    with refusing_url() as url, configured(db, embedding_url=url, llm_url=url):
        assert "cannot be reached" in db.info()["embeddingDimensions"]


def test_gretriever_trains_without_labels_and_then_reranks(codes):
    trained = codes.one("CALL noso.map.train('LOCAL', 'HP', {stages: ['gretriever'], maxExamples: 8})")
    card = json.loads(trained["card"])
    assert sum(card["examples"].values()) == 8
    assert (Path(card["adapterFolder"]) / "adapter_config.json").is_file()
    rows = stream(codes, ["gretriever"])
    assert [row["rank"] for row in rows] == [1, 2, 3, 4, 5]
    assert "gretriever" in rows[0]["method"]
    assert not changed(stream(codes, ["gretriever"], SURE), stream(codes, ["retrieval"], SURE))
