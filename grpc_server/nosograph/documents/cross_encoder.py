"""A model that reads a query together with a passage, and says how well the passage answers it."""

import json
from collections.abc import Sequence

import numpy as np

from nosograph import progress
from nosograph.context import Resources
from nosograph.embedding.bert_graph import bert_graph
from nosograph.embedding.encoders import BertModel
from nosograph.embedding.onnx_graph import open_session
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.settings import Settings

MAX_TOKENS = 320
_WORDS, _SEGMENTS = "embeddings.word_embeddings.weight", "embeddings.token_type_embeddings.weight"


class CrossEncoder:
    """A BERT classifier with one output (Nogueira and Cho 2019), in 8-bit integers on the CPU."""

    def __init__(self, model: BertModel) -> None:
        weights = model.weights()
        self._tokenizer = model.tokenizer()
        self._pooler = weights["pooler.dense.weight"], weights["pooler.dense.bias"]
        self._classifier = weights["classifier.weight"].squeeze(0), weights["classifier.bias"].item()
        # The graph knows one segment, so each word gets a second row for when it stands in the passage.
        self._vocabulary = len(weights[_WORDS])
        weights[_WORDS] = np.concatenate([weights[_WORDS] + each for each in weights[_SEGMENTS]])
        weights[_SEGMENTS] = np.zeros_like(weights[_SEGMENTS])
        self._session = open_session(bert_graph(weights, model.config, model.pool_first))

    @classmethod
    def of(cls, resources: Resources) -> CrossEncoder:
        return resources.loaded.get("reranker", lambda: _load(resources.settings))

    def scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each query and passage a logit, from about -11 to 11."""
        encoded = self._tokenizer.encode_batch_fast(list(pairs))
        rows = [np.array(each.ids) + self._vocabulary * np.array(each.type_ids) for each in encoded]
        return list(progress.on_all_cores(self._score, rows))

    def _score(self, ids: np.ndarray) -> float:
        (first,) = self._session.run(None, {"ids": ids[None]})[0]
        pooled = np.tanh(self._pooler[0] @ first + self._pooler[1])
        return float(self._classifier[0] @ pooled + self._classifier[1])


def _load(settings: Settings) -> CrossEncoder:
    folder = model_folder(settings.reranker_model, settings.home)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if (config["model_type"], config["hidden_act"]) == ("bert", "gelu"):
            return CrossEncoder(BertModel(folder, config, pool_first=True, max_tokens=MAX_TOKENS))
    except OSError, ValueError, KeyError:
        pass
    raise NosographError(
        f"'{settings.reranker_model}' cannot rerank passages. Set NOSOGRAPH_RERANKER_MODEL to a BERT "
        "cross-encoder with one output and safetensors weights."
    )
