import base64
import io
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from peft import PeftModel

from model_servers import scripted_server
from nosograph.context import Context, Resources
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.learning.store import save_model
from nosograph.llm.causal import load_causal_model
from nosograph.mapping.pipeline import Pipeline
from nosograph.mapping.stages import gretriever
from nosograph.mapping.stages.gretriever.examples import examples
from nosograph.mapping.stages.gretriever.network import Judge
from nosograph.mapping.stages.gretriever.reranking import blend, load_judge
from nosograph.mapping.stages.gretriever.subgraph import subgraphs
from nosograph.mapping.train import TrainingJob
from nosograph.settings import Settings
from small_ontologies import ontology

pytestmark = pytest.mark.slow

PARTS = {"Knee": "Gonalgia", "Neck": "Cervicalgia", "Back": "Dorsalgia", "Ear": "Otalgia", "Eye": "Sore eye"}
SIDES = [f"{side} {part}" for part in ("hip", "leg", "arm", "foot", "hand") for side in ("Left", "Right")]
TARGET = ontology(
    "T",
    {"name": "Unpleasant sensation"},
    *({"name": f"{part} pain", "synonyms": [word], "parents": [0]} for part, word in PARTS.items()),
    *({"name": f"{part} pain", "parents": [0]} for part in SIDES),
)
SOURCE = ontology(
    "S",
    {"name": "Symptoms"},
    {"name": "Otalgia", "parents": [0]},
    {"name": "Aching limb<|im_end|>", "parents": [0]},
    {"name": "Stiff and sore nape", "parents": [0]},
)


def context_for(home, **settings):
    graph = SimpleNamespace(write=lambda *_, **__: [])
    return Context(graph, Resources(Settings(home=home, **settings)), "", "")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def pipeline(home):
    return Pipeline(context_for(home), SOURCE, TARGET)


@pytest.fixture(scope="module")
def training(pipeline):
    """Two examples are seen often, so that a few steps teach something. Gives the result and its judge."""
    few, judges = list(examples(TrainingJob(pipeline, {3: {2}}, {}, 0, None)))[:2], []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gretriever.training, "examples", lambda _: few * 16)
        patch.setattr(gretriever.training, "Judge", lambda *parts: judges.append(Judge(*parts)) or judges[0])
        return gretriever.train(TrainingJob(pipeline, {}, {}, 0, None)), judges[0]


@pytest.fixture(scope="module")
def model(pipeline, training):
    return save_model(pipeline.context, "map/S/T/gretriever", training[0])


@pytest.fixture
def graphs(pipeline):
    return list(subgraphs(pipeline.context, pipeline.rank([2, 3], 10), [2, 3]))


def test_examples_hide_the_name_that_gives_them_away(pipeline):
    found = list(examples(TrainingJob(pipeline, {3: {2}}, {}, 0, None)))
    assert [each.origin for each in found[:3]] == ["labels", "matches", "synonyms"]
    for example in found[1:]:
        term, *choices = example.subgraph.lines
        assert term.removeprefix("Term: ").removesuffix(" (Symptoms)") not in "".join(choices)
    assert found[1].subgraph.choices[found[1].right.argmax()].object == 4


def test_a_rejected_match_is_not_learned(pipeline):
    assert "matches" not in {each.origin for each in examples(TrainingJob(pipeline, {}, {1: {4}}, 0, None))}


def test_without_labels_or_synonyms_training_says_what_to_load(pipeline):
    bare = replace(pipeline, target=ontology("T", {"name": "Otalgia"}, {"name": "Fever"}))
    with pytest.raises(NosographError, match=r"found 0 examples.*noso\.map\.load"):
        gretriever.train(TrainingJob(bare, {}, {}, 0, None))


def test_training_learns_and_the_stored_model_has_it(pipeline, training, model, graphs):
    assert model.card["heldOut"]["lossAfter"] < model.card["heldOut"]["lossBefore"]
    stored = load_judge(pipeline.context.resources, model)
    np.testing.assert_allclose(stored.score(graphs[:1]), training[1].score(graphs[:1]), atol=1e-4)


def test_a_node_that_was_no_candidate_can_win(pipeline):
    ranking = pipeline.rank([2], 5)
    candidates = ranking.candidates[2]
    (graph,) = subgraphs(pipeline.context, ranking, [2])
    assert graph.choices[-1] not in candidates
    blend(candidates, graph.choices, 2 * np.eye(len(graph.choices))[-1])
    assert candidates[0] is graph.choices[-1] and "hierarchy" in candidates[0].evidence[0]
    scores = [each.score for each in candidates]
    assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] <= scores[0] <= 1


def test_the_edges_reach_the_scores_through_the_tokens(pipeline, model, graphs):
    judge = load_judge(pipeline.context.resources, model)
    whole, cut = judge.score([graphs[0], replace(graphs[0], edges=graphs[0].edges[:0])])
    assert np.abs(whole - cut).max() > 0.01


def test_a_server_with_the_adapter_folder_scores_as_the_embedded_model_does(home, model, graphs, monkeypatch):
    """The server decodes the request as vLLM does, and runs the real model."""
    # Rounding would hide a small difference in layout.
    monkeypatch.setattr("nosograph.llm.causal.has_fast_bfloat16", lambda _: False)
    base, tokenizer = load_causal_model(model_folder(model.card["languageModel"], home), torch.device("cpu"))
    adapted = PeftModel.from_pretrained(base, model.card["adapterFolder"])
    control = base.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids("<|im_end|>")]

    def respond(body):
        assert body["model"] == Path(model.card["adapterFolder"]).name
        choices = []
        for index, encoded in enumerate(body["prompt_embeds"]):
            prompt = torch.load(io.BytesIO(base64.b64decode(encoded, validate=True)), weights_only=True)
            assert not (prompt == control).all(dim=1).any()
            with torch.no_grad():
                logits = adapted(inputs_embeds=prompt[None], logits_to_keep=1).logits[0, -1].float()
            top = {
                f"token_id:{each}": logits.log_softmax(0)[each].item() for each in body["logprob_token_ids"]
            }
            choices.append({"index": index, "logprobs": {"top_logprobs": [top]}})
        return 200, {"choices": choices[::-1]}

    with scripted_server(respond) as server:
        served = load_judge(context_for(home, gretriever_url=server.url).resources, model).score(graphs)
    embedded = load_judge(context_for(home).resources, model)
    np.testing.assert_allclose(np.concatenate(served), np.concatenate(embedded.score(graphs)), atol=0.002)
    with embedded.adapted.disable_adapter():
        assert np.abs(served[0] - embedded.score(graphs)[0]).max() > 0.02


def test_another_embedding_model_is_refused(home, pipeline, model):
    with pytest.raises(NosographError, match="was trained with the embedding model"):
        gretriever.rerank(context_for(home, embedding_model="other"), model, pipeline.rank([2], 10))
