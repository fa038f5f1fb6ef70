"""The models that turn texts into vectors."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import xxhash
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from nosograph import progress
from nosograph.embedding.bert_graph import bert_graph
from nosograph.embedding.onnx_graph import open_session
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.settings import Settings

# Small enough that a batch's activations stay in the CPU's cache.
TOKENS_PER_BATCH = 256


class Encoder(Protocol):
    # Differs whenever the vectors would, and names the encoder's cache.
    key: str

    @property
    def dimensions(self) -> int: ...

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Vectors of length 1, as float32 [texts, dimensions]."""


def unit_length(vectors: np.ndarray) -> np.ndarray:
    scaled: np.ndarray = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


@dataclass(frozen=True)
class BertModel:
    """A sentence-transformers folder that holds a plain BERT with mean or first-token pooling."""

    folder: Path
    config: dict[str, Any]
    pool_first: bool
    max_tokens: int

    @classmethod
    def in_folder(cls, folder: Path) -> BertModel | None:
        def described(name: str) -> Any:
            return json.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}

        config, pooling = described("config.json"), described("1_Pooling/config.json")
        text = described("sentence_bert_config.json")
        modules = {module["type"].rpartition(".")[2] for module in described("modules.json")}
        modes = [
            str(key if value is True else value) for key, value in pooling.items() if "mode" in key and value
        ]
        plain = (
            (config.get("model_type"), config.get("hidden_act")) == ("bert", "gelu")
            and config.get("position_embedding_type", "absolute") == "absolute"
            and modules <= {"Transformer", "Pooling", "Normalize"}
            and modes in (["pooling_mode_mean_tokens"], ["pooling_mode_cls_token"], ["mean"], ["cls"])
            and not text.get("do_lower_case")
            and all((folder / name).is_file() for name in ("model.safetensors", "tokenizer.json"))
        )
        if not plain:
            return None
        return cls(
            folder, config, "cls" in modes[0], text.get("max_seq_length") or config["max_position_embeddings"]
        )

    def weights(self) -> dict[str, np.ndarray]:
        stored = load_file(self.folder / "model.safetensors")
        return {name.removeprefix("bert."): value.astype(np.float32) for name, value in stored.items()}

    def checksum(self) -> str:
        files = (self.folder / name for name in ("config.json", "tokenizer.json", "model.safetensors"))
        return xxhash.xxh3_128_hexdigest(b"".join(file.read_bytes() for file in files))

    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.max_tokens)
        return tokenizer


class IntegerBert:
    """BERT in 8-bit integers on the CPU. A text past the model's limit is the mean of its windows."""

    def __init__(self, model: BertModel, weights: Mapping[str, np.ndarray] | None = None) -> None:
        graph = bert_graph(weights or model.weights(), model.config, model.pool_first)
        self.key = xxhash.xxh3_128_hexdigest(graph + (model.folder / "tokenizer.json").read_bytes())
        self.dimensions: int = model.config["hidden_size"]
        self._tokenizer = model.tokenizer()
        self._session = open_session(graph)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        by_length: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for index, encoded in enumerate(self._tokenizer.encode_batch_fast(list(texts))):
            for window in (encoded, *encoded.overflowing):
                by_length[len(window)].append((index, window.ids))
        jobs = []
        for length, windows in by_length.items():
            size = max(1, TOKENS_PER_BATCH // length)
            jobs += [windows[start : start + size] for start in range(0, len(windows), size)]

        def run(job: list[tuple[int, list[int]]]) -> np.ndarray:
            ids = np.array([tokens for _, tokens in job], dtype=np.int64)
            weighted: np.ndarray = self._session.run(None, {"ids": ids})[0] * ids.shape[1]
            return weighted

        vectors = np.zeros((len(texts), self.dimensions), dtype=np.float32)
        for job, pooled in zip(jobs, progress.on_all_cores(run, jobs), strict=True):
            for (index, _), vector in zip(job, pooled, strict=True):
                vectors[index] += vector
        return unit_length(vectors)


class AnyTransformer:
    """Any other model, as sentence-transformers runs it, on a GPU where there is one."""

    def __init__(self, folder: Path) -> None:
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(
            str(folder), local_files_only=True, model_kwargs={"use_safetensors": True}
        )
        files = [(str(path), path.stat().st_mtime_ns) for path in sorted(folder.rglob("*.safetensors"))]
        self.key = xxhash.xxh3_128_hexdigest(repr(files).encode())
        self.dimensions: int = len(self._model.encode("probe", show_progress_bar=False))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        for start in range(0, len(order), 32):
            progress.check()
            batch = order[start : start + 32]
            vectors[batch] = self._model.encode([texts[index] for index in batch], show_progress_bar=False)
        return unit_length(vectors)


def load_encoder(settings: Settings) -> Encoder:
    if settings.embedding_url:
        from nosograph.embedding.remote import RemoteEncoder

        return RemoteEncoder(settings)
    folder = model_folder(settings.embedding_model, settings.home)
    try:
        bert = BertModel.in_folder(folder)
        return IntegerBert(bert) if bert else AnyTransformer(folder)
    except (OSError, ValueError, KeyError) as error:
        raise NosographError(
            f"'{settings.embedding_model}' cannot be used as an embedding model: {error}. Set "
            "NOSOGRAPH_EMBEDDING_MODEL to a sentence-transformers model with safetensors weights."
        ) from None
