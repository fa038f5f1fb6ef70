"""Solved cases, and their scores."""

import gzip
import json
from collections import Counter

import numpy as np

from benchmarks.harness import data


def read_cases(is_known):
    """Without the ids that the HPO release lacks, in an order that mixes the diseases."""
    with gzip.open(data("diagnosis", "cases.jsonl.gz")) as lines:
        cases = [json.loads(line) for line in lines]
    for case in cases:
        for key in ("observed", "excluded"):
            case[key] = [term for term in case[key] if is_known(term)]
    np.random.default_rng(0).shuffle(cases)
    return cases


def mean_rank(scores, truth):
    """Ties take their mean rank."""
    return (scores > truth).sum() + ((scores == truth).sum() + 1) / 2


def disease_weights(cases):
    counts = Counter(case["diseases"][0] for case in cases)
    return np.array([1 / counts[case["diseases"][0]] / len(counts) for case in cases])


def accuracy(cases, ranks):
    """The means over diseases."""
    weights, ranks = disease_weights(cases), np.asarray(ranks)
    return {f"top-{k}": round(float(weights @ (ranks <= k)), 3) for k in (1, 10)}
