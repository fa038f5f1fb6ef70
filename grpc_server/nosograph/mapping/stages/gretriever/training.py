"""Tunes the graph tokens and the adapter to correct the scores that the earlier stages gave."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
import xxhash
from peft import get_peft_model_state_dict

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.hub import model_folder
from nosograph.learning.loop import best_device, fit, weights_of
from nosograph.learning.store import Trained
from nosograph.llm.causal import load_causal_model
from nosograph.mapping.stages.gretriever.examples import Example, examples
from nosograph.mapping.stages.gretriever.network import Judge, Layout
from nosograph.mapping.train import TrainingJob

EXAMPLES = 1000
FEWEST_EXAMPLES = 4
HELD_OUT = 0.12
LORA_RATE = 1e-3
GRAPH_RATE = 1e-3
TEMPERATURES = np.geomspace(0.01, 0.2, 14)
FEWEST_HELD_OUT_LABELS = 30
# Retrieval is wrong more often on made-up cases than on real ones, so they flatter a model that overrules it.
MADE_UP_TRUST = 0.5


def train(job: TrainingJob) -> Trained:
    resources = job.pipeline.context.resources
    settings = resources.settings
    found = list(islice(examples(job), job.max_examples or EXAMPLES))
    if len(found) < FEWEST_EXAMPLES:
        raise NosographError(
            f"G-Retriever found {len(found)} examples to learn from, and needs {FEWEST_EXAMPLES}. Load "
            "mappings with noso.map.load, or a release of the target that has synonyms."
        )
    shuffler = random.Random(job.seed)
    shuffler.shuffle(found)
    held = max(1, round(HELD_OUT * len(found)))
    held_out, taught = found[:held], found[held:]
    temperatures = {origin: _temperature(found, origin) for origin in {each.origin for each in found}}

    def prior(example: Example) -> np.ndarray:
        return np.asarray(_scores(example) / temperatures[example.origin])

    model, tokenizer = load_causal_model(
        model_folder(settings.gretriever_model, settings.home), best_device()
    )
    torch.manual_seed(job.seed)
    layout = Layout(model, tokenizer, resources.encoder().dimensions, settings.gretriever_graph_tokens)
    judge = Judge(model, layout)
    batches = [
        [taught[index] for index in batch] for batch in layout.batches([each.subgraph for each in taught])
    ]
    shuffler.shuffle(batches)
    _fit(judge, batches, prior)
    labelled = [each for each in held_out if each.origin == "labels"]
    if enough_labels := len(labelled) >= FEWEST_HELD_OUT_LABELS:
        held_out = labelled
    progress.report("Checking G-Retriever")
    odds = judge.score([each.subgraph for each in held_out])

    def blended(trust: float) -> list[np.ndarray]:
        return [prior(each) + trust * own for each, own in zip(held_out, odds, strict=True)]

    # A model that does not help on unseen examples gets little say.
    trusts = np.linspace(0, 1 if enough_labels else MADE_UP_TRUST, 11)
    trust = float(min(trusts, key=lambda each: _loss(held_out, blended(each))))
    temperature = temperatures["labels"] if enough_labels else _temperature(found, *temperatures)
    lora = {name: each.cpu().numpy() for name, each in get_peft_model_state_dict(judge.adapted).items()}
    graph = {f"graph.{name}": each for name, each in weights_of(layout.graph).items()} if layout.graph else {}
    adapter = _write_adapter(judge, lora, settings.home)
    card = {
        "languageModel": settings.gretriever_model,
        "embeddingModel": settings.embedding_model,
        "graphTokens": settings.gretriever_graph_tokens,
        "adapter": adapter.name,
        "adapterFolder": str(adapter),
        "weight": trust * temperature,
        "seed": job.seed,
        "examples": dict(Counter(each.origin for each in found)),
        "heldOut": {
            "examples": len(held_out),
            "lossBefore": _loss(held_out, blended(0)),
            "lossAfter": _loss(held_out, blended(trust)),
            "hitsBefore": _hits(held_out, blended(0)),
            "hitsAfter": _hits(held_out, blended(trust)),
        },
    }
    return Trained(lora | graph, card)


def _fit(judge: Judge, batches: list[list[Example]], prior: Callable[[Example], np.ndarray]) -> None:
    def loss_of(batch: list[Example]) -> torch.Tensor:
        losses = []
        for example, odds in zip(batch, judge.log_odds([each.subgraph for each in batch]), strict=True):
            logits = odds + odds.new_tensor(prior(example))
            losses.append(logits.logsumexp(0) - logits[example.right.tolist()].logsumexp(0))
        return torch.stack(losses).mean()

    groups = [
        {"params": [each for each in judge.adapted.parameters() if each.requires_grad], "lr": LORA_RATE}
    ]
    if graph := judge.layout.graph:
        groups.append({"params": list(graph.train().parameters()), "lr": GRAPH_RATE})
    fit("Training G-Retriever", groups, batches, loss_of)
    if graph:
        graph.eval()


def _scores(example: Example) -> np.ndarray:
    return np.array([each.score for each in example.subgraph.choices])


def _temperature(found: Sequence[Example], *origins: str) -> float:
    """The difference in score that makes a choice e times as likely, before the model has spoken."""
    cases = [each for each in found if each.origin in origins]
    scores = list(map(_scores, cases))
    return float(min(TEMPERATURES, key=lambda each: _loss(cases, [row / each for row in scores])))


def _loss(cases: Sequence[Example], logits: Sequence[np.ndarray]) -> float:
    total = np.logaddexp.reduce
    return float(
        np.mean([total(row) - total(row[case.right]) for case, row in zip(cases, logits, strict=True)])
    )


def _hits(cases: Sequence[Example], logits: Sequence[np.ndarray]) -> float:
    return float(np.mean([case.right[row.argmax()] for case, row in zip(cases, logits, strict=True)]))


def _write_adapter(judge: Judge, lora: dict[str, np.ndarray], home: Path) -> Path:
    """For vLLM. It is named by its content, so that a server with an older one refuses the request."""
    content = safetensors.numpy.save(lora)
    folder = home / "models" / f"gretriever-{xxhash.xxh3_64_hexdigest(content)}"
    judge.adapted.peft_config["default"].save_pretrained(folder)
    (folder / "adapter_model.safetensors").write_bytes(content)
    return folder
