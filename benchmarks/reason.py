"""noso.reason on MedDDx and MMLU-Med, beside the same language model alone.

./run benchmark reason [SAMPLE]     the model generates for SAMPLE covered questions of each set

A question is covered if the graph links any of its choices, right or wrong, to something that it names.
"""

import gzip
import json
import random
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from benchmarks.harness import data, full_stack, report, timed
from nosograph.context import Resources
from nosograph.llm.model import LanguageModel
from nosograph.reasoning.reason.prompts import best_choice
from scratch_stack import Database

SAMPLE = 10


@dataclass(frozen=True)
class Question:
    text: str
    choices: list[str]
    answer: int


def questions(name: str) -> list[Question]:
    found = []
    with gzip.open(data("qa", f"{name}.jsonl.gz"), "rt") as file:
        for row in map(json.loads, file):
            if "query" in row:
                text, *choices = re.split(r"\n[A-D]: ", row["query"].strip())
            else:
                text, choices = row["question"], list(row["options"].values())
            found.append(Question(text, choices, "ABCD".index(row["answer"])))
    return found


def ask(db: Database, question: Question, **config: object) -> dict:
    call = "CALL noso.reason($question, $config)"
    return db.one(call, question=question.text, config={"choices": question.choices, **config})


def compare(db: Database, llm: LanguageModel, what: str, asked: Sequence[Question], **config: object) -> None:
    """Where nothing backs an answer, both guess."""
    seconds, rows = timed(lambda: [ask(db, each, guess=True, **config) for each in asked])
    right = [row["choice"] == each.answer for row, each in zip(rows, asked, strict=True)]
    alone = [best_choice(llm, each.text, each.choices, []) == each.answer for each in asked]
    backed = [is_right for is_right, row in zip(right, rows, strict=True) if row["backed"]]
    generated = [step["verdict"] for row in rows for step in row["reviewed"] if step["origin"] == "model"]
    report(
        what,
        questions=len(asked),
        right=sum(right),
        model_alone=sum(alone),
        backed=len(backed),
        backed_and_right=sum(backed),
        generated=len(generated),
        generated_that_stand=sum(each in ("supported", "plausible") for each in generated),
        seconds_each=seconds / max(1, len(asked)),
    )


def main() -> None:
    sample = int(sys.argv[1]) if sys.argv[1:] else SAMPLE
    with full_stack("HP", "ORPHA", "NCBIGene") as db:
        db.rows("CALL noso.verify.train()")
        llm = Resources(db.stack.settings).llm()
        for name in ("medddx", "mmlu_med"):
            parts: dict[str, list[Question]] = {"covered": [], "others": []}
            for each in questions(name):
                parts["covered" if ask(db, each, generate=False)["reviewed"] else "others"].append(each)
            report(name, **{part: len(asked) for part, asked in parts.items()})
            compare(db, llm, "  covered, without generation", parts["covered"], generate=False)
            asked = random.Random(0).sample(parts["covered"], min(sample, len(parts["covered"])))
            for generate in (False, True):
                compare(db, llm, f"  sample, generate={generate}", asked, generate=generate)


if __name__ == "__main__":
    main()
