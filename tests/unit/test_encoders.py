import shutil

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from nosograph.embedding.encoders import AnyTransformer, BertModel, IntegerBert, load_encoder
from nosograph.embedding.onnx_graph import quantize_columns
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.settings import Settings

TEXTS = [
    "Cervicalgia",
    "Pain in left knee",
    "Ménière's disease",
    "Type 2 diabetes mellitus with foot ulcer",
    "x",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return model_folder(Settings().embedding_model, tmp_path_factory.mktemp("home"))


def with_pooling(folder, copy, mode):
    shutil.copytree(folder, copy)
    (copy / "1_Pooling" / "config.json").write_text(
        f'{{"word_embedding_dimension": 384, "pooling_mode_mean_tokens": false, "pooling_mode_{mode}": true}}'
    )
    return copy


def cosines(encoder, folder):
    expected = SentenceTransformer(str(folder), device="cpu").encode(TEXTS, normalize_embeddings=True)
    return (encoder.embed(TEXTS) * expected).sum(axis=1)


def test_integers_agree_with_sentence_transformers(folder):
    assert cosines(IntegerBert(BertModel.in_folder(folder)), folder).mean() > 0.99


@pytest.mark.parametrize(("mode", "kind"), [("cls_token", IntegerBert), ("max_tokens", AnyTransformer)])
def test_any_folder_can_replace_the_default(folder, tmp_path, mode, kind):
    other = with_pooling(folder, tmp_path / "model", mode)
    encoder = load_encoder(Settings(home=tmp_path, embedding_model=str(other)))
    assert isinstance(encoder, kind)
    assert cosines(encoder, other).mean() > 0.99


def test_the_end_of_a_long_text_counts(folder):
    start = "the patient was seen in the clinic today " * 40
    fever, fracture = IntegerBert(BertModel.in_folder(folder)).embed(
        [start + "high fever " * 150, start + "broken leg " * 150]
    )
    assert fever @ fracture < 0.9


def test_weights_cannot_overflow_a_cpu_without_vnni():
    weights, _ = quantize_columns(np.random.default_rng(0).normal(size=(64, 8)))
    assert 2 * 255 * int(np.abs(weights).max()) <= np.iinfo(np.int16).max


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(NosographError, match="cannot be used as an embedding model"):
        load_encoder(Settings(home=tmp_path, embedding_model=str(tmp_path)))
