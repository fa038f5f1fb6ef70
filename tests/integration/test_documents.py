"""noso.docs.*"""

import io
import json
import re
import zipfile

import pytest
from neo4j.exceptions import ClientError

GUIDE = """---
title: Thyroid guide
---
# Thyroid guide

## Hypothyroidism

### Signs

People feel cold and gain weight. Fatigue is **common**.

### Treatment

Levothyroxine replaces the missing hormone. It is taken once a day.
"""
RECORDS = [
    {"id": "fits", "title": "Seizure first aid", "text": "Lay the person on their side. Time the seizure."},
    {
        "id": "heat",
        "text": "Pyrexia in a newborn needs a doctor the same day.",
        "url": "https://example.org/heat",
    },
    {"id": "heat2", "text": "Pyrexia in an older child seldom needs a doctor."},
    {"id": "blank", "text": None},
]
JSONL = "".join(f"{json.dumps(each)}\n" for each in RECORDS)


def load(db, file, content, collection="leaflets", **config):
    call = "CALL noso.docs.load($collection, $file, $config)"
    return db.one(call, collection=collection, file=db.put(file, content), config=config)


def search(db, query, **config):
    return db.rows("CALL noso.docs.search('leaflets', $query, $config)", query=query, config=config)


def test_documents_are_linked_found_and_quoted(mini):
    assert load(mini, "guide.md", GUIDE)["chunks"] == 2
    loaded = load(mini, "aid.jsonl", JSONL)
    assert (loaded["documents"], len(loaded["notes"])) == (3, 1)
    assert mini.column("MATCH (:Chunk {document: 'heat'})-[:SIMILAR_TO]-(c) RETURN c.document") == ["heat2"]
    assert "HP:0001945" in mini.column("MATCH (:Chunk {document: 'heat'})-[:MENTIONS]->(c) RETURN c.id")

    best = search(mini, "treatment of an underactive thyroid")[0]
    assert (best["title"], best["section"]) == ("Thyroid guide", "Hypothyroidism > Treatment")
    assert search(mini, "fever in newborns", topK=1)[0]["url"] == "https://example.org/heat"
    assert len(search(mini, "thyroid", perDocument=1)) == 4
    assert search(mini, " ") == []

    reply = mini.one("CALL noso.docs.ask('leaflets', 'What is the treatment for hypothyroidism?')")
    assert reply["answer"].startswith("Levothyroxine replaces the missing hormone.")
    assert reply["answer"].endswith("[1]") and reply["citations"] == ["guide.md#1"]
    for question in (
        "What is the treatment for malaria?",
        "What is the treatment for hyperthyroidism?",
        "What is the treatment for hypothyroidism in children?",
        "What are the side effects of levothyroxine?",
        "What causes hypothyroidism?",
        "Who won the cup?",
    ):
        declined = mini.one("CALL noso.docs.ask('leaflets', $it)", it=question)
        assert (declined["answered"], declined["evidence"]) == (False, []), question
        assert not mini.one("CALL noso.ask($it)", it=question)["answer"].startswith("The documents"), question
    assert mini.one("CALL noso.ask('What is the treatment for hypothyroidism?')")["ids"] == ["guide.md#1"]


def test_abbreviations_and_types_tell_topics_apart(db):
    texts = {
        "defines": "Quill bone disease (QBD) makes the bones hollow.",
        "abbreviates": "QBD is treated with rest and calcium.",
        "other": "Paget disease of bone is treated with zoledronate.",
        "spelt": "Grey lung fever is caught from pigeons.",
        "typed": "Type 2 diabetes is treated with metformin, in 1 or 2 doses.",
    }
    load(db, "rare.jsonl", "".join(f"{json.dumps({'id': id_, 'text': it})}\n" for id_, it in texts.items()))

    def cited(question):
        return db.one("CALL noso.docs.ask('leaflets', $it)", it=question)["citations"]

    for rerank in (0, 5):
        assert search(db, "How is quill bone disease treated?", rerank=rerank)[0]["document"] == "abbreviates"
        found = search(db, "What is GLF?", rerank=rerank)
        assert found[0]["document"] == "spelt"
        assert [each["score"] for each in found] == sorted((each["score"] for each in found), reverse=True)
    assert cited("How is quill bone disease treated?") == ["abbreviates#0"]
    assert cited("How is type 2 diabetes treated?") == ["typed#0"]
    assert cited("How is type 1 diabetes treated?") == cited("What is GLF?") == []


def test_a_collection_follows_loads_edits_and_drops(db):
    load(db, "aid.jsonl", JSONL)
    load(db, "aid.jsonl", JSONL, "other")
    assert len(search(db, "doctor")) == 3
    assert load(db, "aid.jsonl", json.dumps(RECORDS[0]))["replaced"] == 3
    assert len(search(db, "doctor")) == 1
    with pytest.raises(ClientError, match=r"'fits' from aid\.jsonl"):
        load(db, "more.jsonl", JSONL)
    assert load(db, "more.jsonl", JSONL, replace=True)["replaced"] == 1

    edit = "MATCH (c:Chunk {collection: 'leaflets', document: 'fits'}) SET c.text = $text"
    with db.driver.session() as session, session.begin_transaction() as transaction:
        transaction.run(edit, text="Zebras graze.")
        assert (
            transaction.run("CALL noso.docs.search('leaflets', 'zebra')").data()[0]["text"] == "Zebras graze."
        )
        transaction.rollback()
    assert "Zebras" not in str(search(db, "zebra"))
    db.rows(edit, text="Zebras run.")
    assert search(db, "zebra")[0]["text"] == "Zebras run."
    db.rows("MATCH (c:Chunk {collection: 'leaflets'}) DETACH DELETE c")
    assert search(db, "zebra") == []

    db.rows("CALL noso.docs.drop('leaflets')")
    assert db.rows("CALL noso.docs.list()") == [
        {"collection": "other", "documents": 3, "chunks": 3, "files": ["aid.jsonl"]}
    ]
    with pytest.raises(ClientError, match="The collections are: other"):
        search(db, "zebra")


def test_archives_load_and_bad_files_leave_nothing(db):
    for file, content, message in (
        ("cut.jsonl", JSONL[:-9], "line 4: this is not JSON"),
        ("twice.jsonl", JSONL * 2, "line 5: the id 'fits' comes twice"),
        ("odd.jsonl", '{"story": "Once"}', "Name one of story"),
        ("paper.pdf", b"%PDF-1.7", "Convert it"),
        ("latin.txt", "fièvre".encode("cp1252"), "not UTF-8"),
        ("bare.md", "# Only a heading", "has no text"),
    ):
        with pytest.raises(ClientError, match=message):
            load(db, file, content)
    assert db.rows("CALL noso.docs.list()") == []
    assert load(db, "odd.jsonl", '{"story": "Once"}', fields={"text": "story"})["documents"] == 1

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {"guide.md": GUIDE, "long.txt": "Rest well. " * 100, "logo.png": "\0"}.items():
            archive.writestr(name, content)
    loaded = load(db, "all.zip", packed.getvalue(), chunkSize=200)
    assert (loaded["documents"], len(loaded["notes"])) == (2, 1)
    texts = db.column("MATCH (c:Chunk {document: 'all.zip/long.txt'}) RETURN c.text ORDER BY c.position")
    assert " ".join(texts) == ("Rest well. " * 100).strip() and max(map(len, texts)) <= 200


def test_the_embedded_model_can_only_choose(db):
    load(db, "guide.md", GUIDE)
    question = "What is the treatment for hypothyroidism?"
    reply = db.one("CALL noso.docs.ask('leaflets', $it, {llm: true})", it=question)
    quoted = re.sub(r" \[\d\]", "", reply["answer"]).split(". ") if reply["answered"] else []
    assert all(each in GUIDE.replace("**", "") for each in quoted)
    assert reply["answered"] == bool(reply["citations"])
