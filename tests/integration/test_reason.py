"""noso.reason"""

import json

import pytest
from neo4j.exceptions import ClientError

from model_servers import completion, scripted_server
from scratch_stack import configured

NEONATAL, FAMILIAL = "Seizures, benign familial neonatal, 1", "Familial thyroid dyshormonogenesis"
CONGENITAL = "Hypothyroidism, congenital, nongoitrous, 1"
NO_EVIDENCE = "The graph holds no evidence for an answer."


def reason(db, question, **config):
    return db.one("CALL noso.reason($question, $config)", question=question, config=config)


def test_the_graph_alone_answers_what_it_covers(mini):
    diseases = [NEONATAL, CONGENITAL, FAMILIAL]
    for question, choices, answer in [
        ("A girl has an underactive thyroid and a goitre. What is the diagnosis?", diseases, FAMILIAL),
        (
            "A boy has hypothyroidism, but no goiter and no seizures. Which is likeliest?",
            diseases,
            CONGENITAL,
        ),
        ("Which gene should be tested in a baby with seizures?", ["TPO", "KCNQ2"], "KCNQ2"),
        (f"Which is NOT a feature of {FAMILIAL}?", ["Goiter", "Hyperthyroidism"], "Hyperthyroidism"),
        (f"{FAMILIAL} causes all of these except", ["Goiter", "Fever", "Hypothyroidism"], "Fever"),
        ("Which of these is a kind of arthralgia?", ["Neck pain", "Knee pain"], "Knee pain"),
        (f"What does {FAMILIAL} cause?", ["Goiter of the newborn rabbit", "Fever"], NO_EVIDENCE),
        ("Which drug lowers a fever?", ["Paracetamol", "Insulin"], NO_EVIDENCE),
        (f"Which gene causes {NEONATAL}?", None, f"KCNQ2 associated with {NEONATAL}."),
        (
            f"What are the symptoms of {FAMILIAL}?",
            None,
            f"{FAMILIAL} has phenotype Hypothyroidism. {FAMILIAL} has phenotype Goiter.",
        ),
        (f"Does {FAMILIAL} cause hyperthyroidism?", None, f"{FAMILIAL} lacks phenotype Hyperthyroidism."),
        ("Which diseases cause a goiter?", None, f"{FAMILIAL} has phenotype Goiter."),
        (f"Which drug treats {FAMILIAL}?", None, NO_EVIDENCE),
        (f"Does {FAMILIAL} cause fever?", None, NO_EVIDENCE),
    ]:
        row = reason(mini, question, choices=choices)
        assert {each["origin"] for each in row["reviewed"]} <= {"graph"}
        assert (row["answer"], row["backed"]) == (answer, answer != NO_EVIDENCE), question
        assert row["choice"] == (choices.index(answer) if answer in (choices or ()) else None)
        checked = mini.rows("CALL noso.verify($triples)", triples=row["triples"])
        assert [(each["verdict"], each["path"]) for each in checked] == [
            ("supported", path) for path in row["paths"]
        ]


def test_the_embedded_model_generates_and_only_what_stands_is_used(mini):
    row = reason(
        mini, "Which disease causes a goiter?", choices=[NEONATAL, FAMILIAL], generate=True, rounds=0
    )
    assert (row["answer"], row["triples"]) == (FAMILIAL, [["ORPHA:95716", "HAS_PHENOTYPE", "HP:0000853"]])
    assert "model" in {each["origin"] for each in row["reviewed"]}


def test_a_guess_is_asked_for_and_marked(mini):
    row = reason(
        mini, "Which lowers a fever?", choices=["Paracetamol", "Insulin"], generate=False, guess=True
    )
    assert (row["choice"] in (0, 1), row["backed"], row["triples"]) == (True, False, [])


@pytest.mark.parametrize(
    ("question", "config", "message"),
    [
        (" ", {}, "null or empty"),
        ("?" * 10_001, {}, "the limit is 10,000"),
        ("Why?", {"choices": ["One"]}, "2 to 26 texts"),
        ("Why?", {"choices": "AB"}, "2 to 26 texts"),
        ("Why?", {"rounds": 6}, "less than or equal to 5"),
    ],
    ids=range(5),
)
def test_bad_input_is_named(db, question, config, message):
    with pytest.raises(ClientError, match=message):
        reason(db, question, **config)


def stating(*triples):
    return completion(
        {"triples": [dict(zip(("head", "relation", "tail"), each, strict=True)) for each in triples]}
    )


def test_a_served_model_is_corrected_and_its_faults_are_errors(mini):
    right, wrong = [FAMILIAL, "HAS_PHENOTYPE", "Goiter"], [FAMILIAL, "HAS_PHENOTYPE", "Hyperthyroidism"]
    made_up, question = [FAMILIAL, "HAS_PHENOTYPE", "Purple elbows"], "What is seen in this thyroid defect?"
    script = []

    def ask(*replies, question=question, **config):
        script[:] = replies
        server.requests.clear()
        return reason(mini, question, **config)

    with (
        scripted_server(lambda _: script.pop(0) if len(script) > 1 else script[0]) as server,
        configured(mini, llm_url=server.url, remote_timeout_seconds=0.5),
    ):
        row = ask(stating(wrong, made_up), stating(wrong, right), completion({"numbers": [1]}))
        assert row["answer"] == f"{FAMILIAL} has phenotype Goiter."
        assert [(each["round"], each["verdict"]) for each in row["reviewed"]] == [
            (0, "contradicted"),
            (0, "unknown"),
            (1, "supported"),
        ]
        rejected = json.loads(server.requests[1]["messages"][-1]["content"])["rejected"]
        assert [each["tail"] for each in rejected] == ["Hyperthyroidism", "Purple elbows"]

        # Revision stops when it brings nothing new, and nothing is answered from what does not stand.
        assert (ask(stating(made_up), rounds=5)["answer"], len(server.requests)) == (NO_EVIDENCE, 2)
        choosing = {"question": "Which causes a goiter?", "choices": [NEONATAL, FAMILIAL], "generate": False}
        assert ask(completion({"choice": "B"}), **choosing)["answer"] == FAMILIAL
        assert ask(completion({"choice": "A"}), **choosing)["answer"] == NO_EVIDENCE
        assert ask((429, {}), "drop", completion({"choice": "B"}), **choosing)["answer"] == FAMILIAL

        for fault, message in [
            ("hang", "no answer in 0.5 s"),
            ((429, {}, ("Retry-After", "3600")), "status 429"),
            ((200, b"<html>"), "malformed"),
            (completion('{"triples": [', "length"), "cut its answer off"),
            (stating([FAMILIAL, "CURES", "Goiter"]), "does not fit"),
        ]:
            with pytest.raises(ClientError, match=message) as failure:
                ask(stating(wrong), fault)
            assert "thyroid" not in str(failure.value)
            assert len(server.requests) <= 3
