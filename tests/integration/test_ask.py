"""noso.ask with the embedded models, where code chooses the tools."""

import json
import re

import pytest
from neo4j.exceptions import ClientError

THYROID = ["OMIM:275200", "ORPHA:95716"]
SEIZURES = ["DECIPHER:1", "OMIM:121200"]
LISTS = {
    "What are the phenotypes of familial thyroid dyshormonogenesis?": ["HP:0000821", "HP:0000853"],
    "symptons of Wolf Hirshhorn": ["HP:0001250"],
    "Which findings are absent in ORPHA 95716?": ["HP:0000836"],
    "Which symptoms of OMIM:275200 occur in over 50%?": ["HP:0000851"],
    "What thyroid problems come with OMIM:275200?": ["HP:0000851"],
    "Which diseases affect the endocrine system?": ["OMIM:125853", *THYROID],
    "Which OMIM diseases cause an underactive thyroid?": ["OMIM:275200"],
    "Which diseases have hypothyroidism and tiredness?": ["OMIM:275200"],
    "Which diseases have hypothyroidism but no goitre?": ["OMIM:275200"],
    "Which conditions show goiter or seizures?": [*SEIZURES, "ORPHA:95716"],
    "Which dominant disorders have seizures?": ["OMIM:121200"],
    "What causes familial thyroid dyshormonogenesis?": ["NCBIGene:7038", "NCBIGene:7173"],
    "What do mutations in kcnq2 cause?": ["OMIM:121200"],
    "Which genes cause diseases with fatigue?": ["NCBIGene:7253"],
    "How is OMIM:121200 inherited?": ["HP:0000006"],
    "What is knee pain a type of?": ["HP:0002829"],
    "What kinds of pain are there?": ["HP:0002829", "HP:0003418", "HP:0030833"],
    "What does e039 map to?": ["HP:0000821"],
    "What does R50.9 map to?": ["HP:0001945"],
    "Which codes are mapped to goiter?": ["ICD10CM:E04.9"],
    "Which diseases go with the code E04.9?": ["ORPHA:95716"],
    "What is the HPO term for a broken bone?": ["HP:0020110"],
    "Symptoms of ORPHA:95716 other than goitre": ["HP:0000821"],
    "ICD codes for fever and goiter": ["ICD10CM:E04.9", "ICD10CM:R50.9"],
}
OPENINGS = {
    "Does OMIM:275200 cause hypothyroidism?": "Yes.",
    "Does OMIM:275200 cause goitre?": "No. Hypothyroidism, congenital, nongoitrous, 1 (OMIM:275200) lacks",
    "Does Wolf-Hirschhorn syndrome cause fever?": "No. The graph records no link",
    "Does ORPHA:95716 cause congenital hypothyroidism?": "Not as such.",
    "Is TPO linked to ORPHA:95716?": "Yes.",
    "Is knee pain a kind of pain?": "Yes.",
    "Is pain a kind of knee pain?": "No, it is the other way round.",
    "Does R50.9 map to seizure?": "No.",
    "How many diseases have seizures?": "The graph has 2 diseases",
    "How many genes are there?": "A query of the graph gives: Gene: 4.",
    "Which disease has the most genes?": "A query of the graph gives: id: ORPHA:95716",
}
# A link answers each of these, but a plain yes would say more than the link does.
WITHOUT_A_VERDICT = (
    "Do all people with OMIM:121200 have seizures?",
    "Can you have OMIM:121200 without seizures?",
    "Are seizures required in OMIM:121200?",
    "Do seizures cause Wolf-Hirschhorn syndrome?",
    "Do people with ORPHA:95716 have a thyroid?",
)
UNANSWERABLE = (
    "What helps with seizures?",
    "What do you take for a fever?",
    "What test confirms Wolf-Hirschhorn syndrome?",
    "What happens during a seizure?",
    "What causes Wolf-Hirschhorn syndrome?",
    "Where does Wolf-Hirschhorn syndrome occur?",
    "My dad has Wolf-Hirschhorn syndrome. Will I get it?",
    "Can children get Wolf-Hirschhorn syndrome?",
    "Symptoms of Wolf-Hirschhorn-like syndrome",
    "Which symptoms are specific to ORPHA:95716?",
    "Which lethal diseases cause seizures?",
    "Which diseases cause only seizures?",
    "What do ORPHA:95716 and fever have in common?",
    "What percentage of people with goitre have ORPHA:95716?",
    "What is OMIM:121200 and how is it inherited?",
    "How is hypothyroidism treated?",
    "Which drugs cause seizures?",
    "How common is Wolf-Hirschhorn syndrome?",
    "What are the symptoms of Quillfeather syndrome?",
    "Does Quillfeather syndrome cause fever?",
    "Which diseases have seizures and zorbing?",
    "What are the symptoms of Wolf-Hirschhorn syndrome type 7?",
    "What is HP:7654321?",
    "What is the capital of France?",
    "Does the patient have fever?",
    "Delete all diseases with seizures",
    "?",
)


def ask(db, question, **config):
    reply = db.one("CALL noso.ask($question, $config)", question=question, config=config)
    assert reply["answered"] == bool(reply["evidence"]), reply
    if reply["answered"]:
        assert all(
            each in str(reply["evidence"])
            for each in re.findall(r"\b\w+:\w[\w.]*\w", reply["answer"])
            if not each[0].isdigit()
        )
    return reply


def test_questions_about_concepts(clinic):
    assert {each: sorted(ask(clinic, each)["ids"]) for each in LISTS} == LISTS
    assert {each: ask(clinic, each)["answer"][: len(start)] for each, start in OPENINGS.items()} == OPENINGS
    assert [each for each in UNANSWERABLE if ask(clinic, each)["answered"]] == []
    for question in WITHOUT_A_VERDICT:
        reply = ask(clinic, question)
        assert reply["answered"] and not re.search(r"\b(Yes|No)\.", reply["answer"]), question
    assert ask(clinic, "Which common diseases cause seizures?")["answer"].startswith(
        "Not taken into account: common."
    )
    assert ask(clinic, "Name a disease like Wolf-Hirschhorn syndrome")["ids"][0] == "OMIM:121200"
    assert "ICD10CM:E11.9" in ask(clinic, "ICD code for type 2 diabetes without pain")["ids"][:3]

    reply = ask(clinic, "Which genes cause hypothyroidism and fatigue?")
    assert [step.partition("(")[0] for step in reply["steps"]] == [
        "link",
        "link",
        "diseases",
        "diseases",
        "both",
        "genes",
    ]
    assert reply["evidence"][0].startswith(
        "NCBIGene:7253 (TSHR) -ASSOCIATED_WITH-> OMIM:275200 (Hypothyroidism, congenital, nongoitrous, 1) "
        "-HAS_PHENOTYPE 80%-> HP:0000851 (Congenital hypothyroidism) -IS_A-> HP:0000821 (Hypothyroidism)"
    )
    assert "maxSteps" in ask(clinic, "Which genes cause hypothyroidism and fatigue?", maxSteps=2)["answer"]
    assert ask(clinic, "Which diseases have seizures?", topK=1)["answer"].endswith("and 1 more.")
    assert "OMIM:275200" in ask(clinic, "How are TSHR and fatigue connected?")["ids"]
    assert ask(clinic, "Find terms similar to aching neck")["ids"][0] == "HP:0030833"
    story = ask(clinic, "My patient has hypothyroidism and tiredness. Her mother has seizures. Diagnosis?")
    assert story["ids"][0] == "OMIM:275200"
    assert "coverage" in story["answer"] and "HP:0001250" not in story["answer"]
    assert ask(clinic, "My son has goitre and hypothyroidism. Diagnosis?")["ids"][0] == "ORPHA:95716"


def test_questions_about_patients(clinic):
    def of(patient, question):
        return ask(clinic, question, source="clinic", patientId=patient)

    assert "HP:0000851" in of("007", "What phenotypes does she have?")["ids"]
    assert of("007", "Does the patient have joint pain?")["answer"].startswith(
        "Yes. Patient 007 has Knee pain"
    )
    assert "rules out" in of("007", "Does she have seizures?")["answer"]
    assert of("007", "Any headaches?")["answer"].startswith("Perhaps.")
    assert of("O'Neil", "Is he diabetic?")["answer"].startswith("No.")
    assert "2022-03-01" in of("007", "When was her last visit?")["answer"]
    assert "Ward West" in of("007", "Which ward was she on in 2021?")["answer"]
    assert sorted(of("007", "Which codes were recorded before 2021?")["ids"]) == [
        "ICD10CM:E03.1",
        "ICD10CM:Z80.3",
    ]
    for question, opening in {
        "Did she have a fever by 2022?": "Yes.",
        "Did she have a fever up to 2020?": "No.",
        "Any fever from 2020 onwards?": "Yes.",
        "Any fever in 2020 or 2022?": "No.",
        "Any fever between 2020 and 2022?": "Yes.",
        "Any fever after 2019 but before June 2021?": "No.",
        "Did she have a fever at her last visit?": "No.",
        "Any fatigue at her last visit?": "Yes.",
        "Was she woozy at her last visit?": "I cannot",
        "Any fever outside 2021?": "I cannot",
        "Is her thyroid ok?": "Patient 007 has",
        "Does she have Wolf-Hirschhorn syndrome?": "The record of",
        "Could she develop diabetes?": "I cannot",
        "Does her mother have hypothyroidism?": "I cannot",
    }.items():
        assert of("007", question)["answer"].startswith(opening), question
    assert not ask(clinic, "Which patients were tested for fever?", source="clinic")["answered"]
    differential = of("007", "What is the differential diagnosis?")
    assert differential["ids"][0] == "OMIM:275200" and "coverage 100%" in differential["answer"]
    assert of("007", "Which diseases have seizures?")["ids"]
    assert ask(clinic, "What codes does patient O'Neil have?")["ids"] == ["ICD10CM:E03.9"]
    assert sorted(ask(clinic, "Which patients have hypothyroidism?", source="clinic")["ids"]) == [
        "007",
        "O'Neil",
    ]

    audit = clinic.home.logs / "audit.jsonl"
    audit.write_text("")
    for question in (
        "What codes does patient O'Neil have?",
        "What codes does O'Neil have?",
        "Who has fever?",
    ):
        assert not of("007", question)["answered"]
    assert (
        len({each for line in audit.read_text().splitlines() for each in json.loads(line)["patients"]}) == 1
    )
    assert not of("007", "What is her blood type?")["answered"]
    assert not ask(clinic, "What codes does patient 8 have?", source="clinic")["answered"]
    with pytest.raises(ClientError, match="no patient with that id"):
        of("8", "Any fever?")
    with pytest.raises(ClientError, match="the limit is 2,000"):
        ask(clinic, "fever " * 400)


def test_answers_follow_the_graph_and_its_own_relations(mini):
    question = "What treats seizures?"
    assert not ask(mini, question)["answered"]
    with mini.driver.session() as session, session.begin_transaction() as transaction:
        transaction.run(
            "MATCH (s:Concept {id: 'HP:0001250'}) CREATE (:Concept {id: 'RX:1', name: 'Valproate'})-[:TREATS]->(s), "
            "(:Concept {id: 'RX:2', name: 'Honey'})-[:PREDICTED_LINK {type: 'TREATS'}]->(s)"
        )
        reply = transaction.run("CALL noso.ask($question)", question=question).single()
        transaction.rollback()
    assert reply["answer"] == "Valproate (RX:1) treats Seizure (HP:0001250)."
    assert not ask(mini, question)["answered"]


def test_an_empty_graph_declines(db):
    for question in ("What is fever?", "Which ontologies are loaded?", "How many diseases are there?"):
        assert not ask(db, question)["answered"]
