"""What the llm stage does with an answer."""

import json

import pytest

from model_servers import completion, scripted_server
from nosograph.context import Context, Resources
from nosograph.mapping.pipeline import Pipeline
from nosograph.mapping.predicates import BROAD, NO_MATCH
from nosograph.mapping.stages import llm
from nosograph.settings import Settings
from small_ontologies import ontology

TARGET = ontology(
    "T",
    {"name": "Pain"},
    {"name": "Joint pain", "definition": "Pain in a joint.", "parents": [0]},
    {"name": "Knee pain", "parents": [1]},
    {"name": "Knee pain", "parents": [0]},
    {"name": "none"},
)
SOURCE = ontology("S", {"name": "Joint pain"}, {"name": "Sore left knee", "parents": [0]})


@pytest.fixture
def reranked(tmp_path):
    def run(**answer):
        with scripted_server(lambda _: completion({"relation": "broader", **answer})) as server:
            settings = Settings(home=tmp_path, llm_url=server.url, llm_model="large")
            context = Context(None, Resources(settings), "", "")
            ranking = Pipeline(context, SOURCE, TARGET).rank([0, 1], 10)
            llm.rerank(context, None, ranking)
        return ranking.candidates, server.requests

    return run


def test_a_choice_gains_and_carries_the_relation_and_reason(reranked):
    candidates, (request,) = reranked(choice="Knee pain (T:3)", reason="A sore knee\nhurts.")
    chosen, *others = candidates[1]
    assert (chosen.object, chosen.verdict) == (3, BROAD)
    assert chosen.evidence == ('The language model chose it as broadMatch, saying: "A sore knee hurts."',)
    assert 1 >= chosen.score > chosen.similarity
    assert {each.verdict for each in [*others, *candidates[0]]} == {None}
    shown = json.loads(request["messages"][-1]["content"])
    assert shown["concept"] == {"name": "Sore left knee", "is a": ["Joint pain"]}
    assert {"name": "Joint pain", "definition": "Pain in a joint.", "is a": ["Pain"]} in shown["candidates"]


def test_none_marks_all_that_were_shown_and_moves_nothing(reranked):
    candidates, _ = reranked(choice="none", reason=("All differ. And " + "so on " * 40)[: llm.TEXT_LENGTH])
    assert {(each.verdict, each.score == each.similarity) for each in candidates[1]} == {(NO_MATCH, True)}
    assert candidates[1][0].evidence[-1].endswith('saying: "All differ."')
