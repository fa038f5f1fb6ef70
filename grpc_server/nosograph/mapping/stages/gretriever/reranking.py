"""Blends the model's scores into those of the doubtful subjects."""

import numpy as np
import torch
from peft import set_peft_model_state_dict

from nosograph import progress
from nosograph.context import Context, Resources
from nosograph.endpoint import Endpoint
from nosograph.hub import model_folder
from nosograph.learning.loop import best_device
from nosograph.learning.store import StoredModel, loaded
from nosograph.llm.causal import load_causal_model
from nosograph.mapping.pipeline import RERANKED, other_embedding_model
from nosograph.mapping.ranking import Candidate, Ranking
from nosograph.mapping.stages.doubt import in_doubt, settle
from nosograph.mapping.stages.gretriever.network import Judge, Layout
from nosograph.mapping.stages.gretriever.served import ServedJudge
from nosograph.mapping.stages.gretriever.subgraph import subgraphs

SUBJECTS_PER_STEP = 256


def rerank(context: Context, model: StoredModel, ranking: Ranking) -> None:
    if model.card["embeddingModel"] != context.resources.settings.embedding_model:
        raise other_embedding_model(context, model)
    doubtful = in_doubt(ranking)
    if not doubtful:
        return
    judge = loaded(context, model, lambda: load_judge(context.resources, model))
    for batch in progress.batches("Reranking with G-Retriever", list(doubtful), SUBJECTS_PER_STEP):
        graphs = list(subgraphs(context, ranking, batch))
        for subject, graph, odds in zip(batch, graphs, judge.score(graphs), strict=True):
            blend(doubtful[subject], graph.choices, model.card["weight"] * odds)


def blend(candidates: list[Candidate], choices: list[Candidate], gains: np.ndarray) -> None:
    """Only differences between gains were trained, so the best choice takes over the leader's score."""
    leader = candidates[0]
    floor = candidates[:RERANKED][-1].score
    scores = np.array([each.score for each in choices]) + gains
    scores += leader.score - scores.max()
    known = {each.object for each in candidates}
    for choice, score in zip(choices, scores.tolist(), strict=True):
        choice.score = score
        if choice.object not in known and score > floor:
            choice.evidence += ("G-Retriever found it in the hierarchy near the candidates.",)
            candidates.append(choice)
    settle(candidates)
    if candidates[0] is not leader:
        candidates[0].evidence += ("G-Retriever put it first.",)


def load_judge(resources: Resources, model: StoredModel) -> Judge | ServedJudge:
    settings, card = resources.settings, model.card
    lora = {name: torch.tensor(each) for name, each in model.weights().items()}
    graph = {name.removeprefix("graph."): lora.pop(name) for name in list(lora) if name.startswith("graph.")}
    # Beside a server, only the table of token embeddings is kept.
    device = torch.device("cpu") if settings.gretriever_url else best_device()
    language, tokenizer = load_causal_model(model_folder(card["languageModel"], settings.home), device)
    layout = Layout(language, tokenizer, resources.encoder().dimensions, card["graphTokens"])
    if layout.graph:
        layout.graph.load_state_dict(graph)
    if settings.gretriever_url:
        endpoint = resources.loaded.get("gretriever server", lambda: Endpoint(settings, "gretriever"))
        return ServedJudge(endpoint, card["adapter"], layout)
    judge = Judge(language, layout)
    set_peft_model_state_dict(judge.adapted, lora)
    return judge
