"""Retrieval with an encoder that was tuned on the two ontologies' own words."""

from random import Random
from typing import TYPE_CHECKING

import numpy as np

from nosograph.context import Context
from nosograph.embedding.encoders import BertModel, Encoder, IntegerBert
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.learning.store import StoredModel, Trained, loaded
from nosograph.mapping.pipeline import other_embedding_model
from nosograph.mapping.train import TrainingJob
from nosograph.ontology.ontology import Ontology
from nosograph.retrieval.names import Names

if TYPE_CHECKING:
    from nosograph.mapping.stages.paraphrases import Wordings

# Held-out synonyms are looked up among at most this many titles of their ontology.
MAX_TITLES = 20_000


def encoder(context: Context, model: StoredModel) -> Encoder:
    def load() -> Encoder:
        bert = _configured_bert(context)
        if bert is None or bert.checksum() != model.card["embeddingChecksum"]:
            raise other_embedding_model(context, model)
        return IntegerBert(bert, model.weights()) if model.card["tuned"] else context.resources.encoder()

    return loaded(context, model, load)


def train(job: TrainingJob) -> Trained:
    """Keeps the encoder as it is if there is nothing to learn from, or if tuning made it worse."""
    pipeline, random = job.pipeline, Random(job.seed)
    context, name = pipeline.context, pipeline.context.resources.settings.embedding_model
    bert = _configured_bert(context)
    if bert is None:
        raise NosographError(
            f"The stage 'adapted' tunes only a plain BERT that runs in this process, which '{name}' is not. "
            "Map without training, or set NOSOGRAPH_EMBEDDING_MODEL to a BERT such as the default, with no "
            "NOSOGRAPH_EMBEDDING_URL."
        )
    from nosograph.learning.contrastive import tune
    from nosograph.learning.loop import loss_summary
    from nosograph.mapping.stages.paraphrases import Wordings, paraphrase_groups

    sides = [Wordings.of(ontology, random) for ontology in (pipeline.source, pipeline.target)]
    tuned = tune(bert, paraphrase_groups(job, sides[0], sides[1], random), job.max_examples)
    card = {
        "embeddingModel": name,
        "embeddingChecksum": bert.checksum(),
        "seed": job.seed,
        "texts": tuned.texts,
    }
    if not tuned.losses:
        return Trained(
            {}, {**card, "tuned": False, "note": "No synonyms, definitions or labels to learn from."}
        )

    adapted = IntegerBert(bert, tuned.weights)
    card |= {**loss_summary(tuned.losses), "heldOut": sum(len(side.held_out) for side in sides)}
    if card["heldOut"]:
        before, after = (
            _held_out_mrr(context, each, sides) for each in (context.resources.encoder(), adapted)
        )
        card |= {"heldOutMrrBefore": before, "heldOutMrrAfter": after}
        if after < before:
            return Trained(
                {}, {**card, "tuned": False, "note": "Tuning made held-out synonyms harder to find."}
            )
    # So that the first mapping call finds its vectors in the cache.
    for ontology in (pipeline.source, pipeline.target):
        _embed(context, adapted, ontology, Names.of_subjects(ontology, ontology.live).gists)
    return Trained(tuned.weights, {**card, "tuned": True})


def _configured_bert(context: Context) -> BertModel | None:
    settings = context.resources.settings
    if settings.embedding_url:
        return None
    return BertModel.in_folder(model_folder(settings.embedding_model, settings.home))


def _embed(context: Context, encoder: Encoder, ontology: Ontology, texts: list[str]) -> np.ndarray:
    task = f"Embedding {ontology.name}"
    return context.resources.embeddings.embed(encoder, texts, task, ontology.snapshot.uncommitted)


def _held_out_mrr(context: Context, encoder: Encoder, sides: list[Wordings]) -> float:
    ranks = []
    for side in sides:
        if side.held_out:
            concepts = list(dict.fromkeys([*side.held_out, *side.names]))[:MAX_TITLES]
            titles = _embed(context, encoder, side.ontology, [side.names[each][0] for each in concepts])
            scores = _embed(context, encoder, side.ontology, list(side.held_out.values())) @ titles.T
            ranks += (1 + (scores > scores.diagonal()[:, None]).sum(axis=1)).tolist()
    return round(float(np.mean(1 / np.array(ranks))), 4)
