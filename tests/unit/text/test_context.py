"""Kinds of wording, each with its span in brackets. The sentences and labels are model-written."""

import pytest

from nosograph.errors import NosographError
from nosograph.text import cue_search
from nosograph.text.cues import CUES
from nosograph.text.spans import judge_spans, span_list

DEFAULTS = {"present", "current", "patient", None}
CASES = {
    "": [
        "She has [fever].",
        "No fever. [Cough] since Monday.",
        "No fever but a bad [cough].",
        "No change in the [rash].",
        "No significant improvement of her [back pain].",
        "Not only [fever] but also chills.",
        "Gram negative [sepsis].",
        "No fever\n[Cough] at night",
        "Seizures: no\n[Fever]: yes",
        "Seizures: no [Fever]: yes",
        "Seizures: no, [fever]: yes",
        "[Headache]: no nausea with it.",
        "HEENT: no icterus Lungs: [wheezes]",
        "His wife has noticed [confusion].",
        "Her mother reports [seizures].",
        "-fever, +[cough]",
        "-[Pneumonia]: +cough",
        "Plan -[pneumonia] care",
        "( ) Diabetes (x) [Asthma]",
        "[Asthma]: \u2612 yes \u2610 no",
        "No driving after a [seizure].",
        "Without treatment his [tremor] got worse.",
        "The [rash] has almost cleared.",
        "Zofran prn nausea, senna for [constipation].",
        "Return if you have:\n- fever\nShe has a [cough].",
        "Problems:\n- no fever\n- [cough]",
        "[Seizures]: 3",
        "Aspirin once daily for [angina].",
        "A 3-day history of [fever].",
        "A two month history of [cough].",
        "History of present illness: [fever] and chills.",
        "A 40-year-old [diabetic] man.",
        "With a history of asthma, she presents with [fever].",
        "Family history: none.\nPhysical exam:\n[Rash] on both arms.",
        "Family history:\nMother has asthma.\n\nShe has a [rash].",
        "Denies:\n- fever\nReports:\n- [cough]",
        "Cough (no sputum) and [fever].",
        "[Fever], cultures were negative.",
        "[Fever] and a test that is negative for influenza.",
        "[Cough], normal appetite.",
        "[Seizures] with normal EEG.",
        "[Microcephaly] and absent speech.",
        "[Pain] not relieved by rest.",
        "He does not have a fever, and he has a [cough].",
    ],
    "negated": [
        "No fever, cough or [rash].",
        "Denies chest pain, nausea,\nvomiting, or [diarrhea].",
        "The patient was examined at length and there was no sign at all of any\n[edema] in the legs.",
        "She doesn't have [seizures].",
        "The scan is negative for [fracture].",
        "[Pneumonia] was ruled out.",
        "[Fever], cough and rash were absent.",
        "[Seizures]: no",
        "[Seizures]: No\nFever: yes",
        "[Seizures]? No.",
        "[Seizures] - denied",
        "[Palate] intact.",
        "[Hearing] is normal.",
        "Denies:\n- fever\n- [cough]",
        "No temperature above 38.5 or [chills].",
        "w/o [edema]",
        "No reported [fever].",
        "No findings suggestive of [pneumonia].",
        "He is not jaundiced or [cyanotic].",
        "No fever today, [cough] or rash.",
        "She was not found to have any other [tumor].",
        "No fever, absent pulses or [rash].",
        "+cough, -[fever]",
        "-[fever], -chills",
        "Neg dysuria, [hematuria].",
        "\u2611 Asthma \u2610 [Diabetes]",
        "[Asthma]: ( ) yes (x) no",
        "The [headache] has gone.",
        "2. [Cystitis] - resolved",
        "Denies pain when walking, [dyspnea] or syncope.",
        "She hasn't had a [seizure].",
        "The patient denies the following:\n1. Fever\n2. [Cough]",
        "The test for [influenza] came back negative.",
    ],
    "uncertain": [
        "[Pneumonia] cannot be ruled out.",
        "[Pneumonia] has not been excluded.",
        "Cannot exclude [pneumonia].",
        "Rule out [sepsis].",
        "Findings suspicious for [lymphoma].",
        "[Migraine] is suspected.",
        "?[appendicitis]",
        "Neck pain. -[headache] -numbness",
    ],
    "history": [
        "History of asthma and [gout].",
        "PMH: asthma, [gout]",
        "Past Medical History\n1. Asthma\n2. [Gout]",
        "She had a [stroke] three years ago.",
        "[Stroke] in 2009.",
        "s/p [stroke]",
        "[Stroke] in March of 2009.",
        "[Measles], mumps and varicella in the past.",
    ],
    "negated history": ["No history of [seizures]."],
    "hypothetical": [
        "Return if [fever] develops.",
        "At risk of [falls].",
        "[Seizure] precautions.",
        "Call us if you notice any of these:\n- fever\n- [chest pain]",
        "Seen in the [pain] clinic.",
        "[Weight loss] was encouraged.",
        "He is worried about [dementia].",
    ],
    "family": [
        "Her older brother has [seizures].",
        "[Deafness] in two paternal uncles.",
        "Father's [gout].",
        "Her 60-year-old mother has [diabetes].",
        "Her mother, who has [epilepsy], came along.",
        "Maternal [hypothyroidism].",
    ],
    "family history": [
        "Family history of [diabetes].",
        "FAMILY HISTORY:\n\nCancer. [Stroke].",
        "Family history:\nAsthma: no\n[Gout]: yes",
    ],
    "negated family history": ["No family history of [seizures]."],
    "other": ["His wife has a [cough]."],
    "acute": ["Sudden onset of [headache].", "[Acute pancreatitis]."],
    "chronic": ["Longstanding [back pain]."],
    "recurrent": ["Repeated episodes of [syncope]."],
}


def span(marked):
    return {
        "text": marked.replace("[", "").replace("]", ""),
        "start": marked.index("["),
        "end": marked.index("]") - 1,
    }


def judged(*spans):
    return list(judge_spans(None, span_list("spans", spans)))


@pytest.mark.parametrize(("expected", "marked"), [(k, each) for k, cases in CASES.items() for each in cases])
def test_wording(expected, marked):
    (row,) = judged(span(marked))
    assert {row.assertion, row.temporality, row.experiencer, row.course} - DEFAULTS == set(expected.split())
    assert (row.cue is not None) == bool(expected)
    assert (row.cue or "") in span(marked)["text"]


def test_a_span_is_judged_alike_alone_and_among_others():
    spans = [span(each) for cases in CASES.values() for each in cases]
    for index, row in enumerate(judged(*spans)):
        assert vars(row) == vars(judged(spans[index])[0]) | {"index": index}


@pytest.mark.parametrize("text", ["no", " ", ":", "no fever", "\n\n", "🙂 no", "a. the: (", "history"])
def test_any_span_gets_a_row(text):
    ends = range(len(text) + 1)
    spans = [{"text": text, "start": start, "end": end} for start in ends for end in ends if start < end]
    assert len(judged(*spans)) == len(spans)


@pytest.mark.parametrize("ends", [(2, 2), (-1, 2), (0, 99), (0.0, 2), (None, 2), (False, 2)])
def test_bad_offsets_are_refused_without_the_text(ends):
    with pytest.raises(NosographError, match=r"^spans\[0\] needs whole numbers with 0 <= start < end <= 6,"):
        judged({"text": "secret", "start": ends[0], "end": ends[1]})


def test_no_two_cues_read_alike():
    patterns = {}
    for pattern in CUES:
        patterns.setdefault(cue_search._key(pattern), []).append(pattern)
    assert [each for each in patterns.values() if len(each) > 1] == []
    assert [each for each in CUES if not all(map(cue_search._CODES.get, each))] == []
