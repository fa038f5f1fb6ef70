"""FastHPOCR and medspaCy, as a script: JSON in, JSON out.

It imports nothing of Nosograph, so that it runs in an environment of the peers' own.
"""

import json
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path


def fastest(work, repeats):
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        runs.append(time.perf_counter() - started)
    return {"seconds": min(runs), "results": result}


def index(obo, folder):
    """CPU seconds of building FastHPOCR's index. Both are kept in the folder."""
    from FastHPOCR.IndexHPO import IndexHPO

    record = Path(folder) / "cpu_seconds"
    if not record.exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        started = time.process_time()
        IndexHPO(obo, folder).index()
        # Where it fails, it only prints why.
        if not (Path(folder) / "hp.index").exists():
            sys.exit(f"FastHPOCR built no index of {obo}.")
        record.write_text(str(time.process_time() - started))
    return float(record.read_text())


def annotate(folder, texts, repeats):
    from FastHPOCR.HPOAnnotator import HPOAnnotator

    annotator = HPOAnnotator(str(Path(folder) / "hp.index"))

    def ids(longest):
        return [[found.hpoUri for found in annotator.annotate(text, longest)] for text in texts]

    run = fastest(lambda: ids(False), repeats)
    return {"seconds": run["seconds"], "all": run["results"], "longest": ids(True)}


def context(spans, repeats):
    import medspacy

    # Its own sentence splitter is several times slower than spaCy's.
    nlp = medspacy.load(medspacy_enable=["medspacy_context"])
    nlp.add_pipe("sentencizer", first=True)

    def judge(span):
        document = nlp.make_doc(span["text"])
        found = document.char_span(span["start"], span["end"], "FINDING", alignment_mode="expand")
        document.ents = [found]
        (judged,) = nlp(document).ents
        return {"negated": judged._.is_negated, "historical": judged._.is_historical}

    return fastest(lambda: [judge(span) for span in spans], repeats)


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        answer = {"index": index, "annotate": annotate, "context": context}[sys.argv[1]](
            **json.load(sys.stdin)
        )
    json.dump(answer, sys.stdout)
