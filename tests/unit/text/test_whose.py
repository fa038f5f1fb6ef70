"""Kinds of wording that name a finding which is not the patient's, beside like ones which are.

Each has its span in brackets. The sentences and labels are model-written.
"""

import pytest

from nosograph.text.spans import judge_spans, span_list

NOT_THE_PATIENTS = {
    "explanation": [
        "Marfan syndrome is characterised by tall stature and [scoliosis].",
        "This gene is associated with [cardiomyopathy].",
        "Valproate is associated with [weight gain].",
        "Features of this condition include [myopia].",
        "The main concern in Marfan syndrome is [aortic dissection].",
        "In Noonan syndrome, [short stature] and webbing are common.",
        "Symptoms of Fabry disease are pain and [proteinuria].",
        "[Epilepsy] is a disorder of the brain.",
        "Down syndrome causes hypotonia. Other features are a [flat face] and short neck.",
        "It is inherited in a dominant way. [Cataracts] often occur early.",
        "Babies with trisomy 18 have [clenched hands].",
        "About half of children with this deletion develop [seizures].",
        "Variants have been reported in association with [autism].",
        "Turner syndrome presents with [amenorrhea].",
        "Huntington disease is a progressive illness with [chorea].",
        "Mutations in MYH7 are a known cause of [cardiomyopathy].",
        "Trisomy 21 is the most common cause of delay. [Heart defects] occur in half.",
        "Sertraline is used to treat [depression].",
    ],
    "instruction": [
        "Avoid hypoxia, hypercapnia and [hypotension].",
        "You might get a [headache].",
        "Tell your doctor about any [rash].",
        "Observe closely for [seizures].",
        "Reasons to return include fever and [lethargy].",
        "Paracetamol for [pain] if needed.",
        "Ondansetron as required for [vomiting].",
        "Any further [syncope] should prompt admission.",
        "Educated patient on signs of [hypoglycemia].",
        "Contraindicated in [renal failure].",
        "Risks, benefits and alternatives were discussed, including but not limited to [stroke].",
    ],
    "examination": [
        "Withdraws to [pain].",
        "[Cough] and gag intact.",
        "CHADS2 (CHF 0, [stroke] 0)",
        "[Ataxia] was looked for but not found.",
        "THE SCAN OF THE CHEST SHOWS NO EVIDENCE OF PULMONARY\nEMBOLISM OR [PNEUMONIA] TODAY.",
    ],
    "form": [
        "Negative: fever, [chills]",
        "Excluded phenotypes: seizures, [ataxia]",
        "Contraindications: asthma, [heart block]",
        "[fever] | no",
        "Have you had [chest pain], palpitations or dizziness? No",
    ],
    "doubt": [
        "I considered [pneumothorax].",
        "His parents are concerned about [autism].",
        "She was asked about [diplopia].",
        "?? [pneumonia]",
        "He was misdiagnosed with [epilepsy].",
    ],
    "someone else": [
        "His sister, Anna, has [asthma].",
        "Her brother Tom has [asthma].",
        "His aunt is said to have had a [stroke].",
        "Her father has gout. He is [deaf].",
        "The pregnancy was complicated by maternal [hypertension].",
        "Mother ([asthma]), father (gout).",
        "Son is a [cancer] survivor.",
        "The father of the baby has [anemia].",
        "He cares for his wife, who has [dementia].",
        "Her partner is [deaf].",
        "He lost a friend to [leukemia].",
    ],
}
THE_PATIENTS = [
    "Her condition is associated with [pain].",
    "The pain is associated with [nausea].",
    "His episodes are characterised by [staring].",
    "Symptoms include fever and [cough].",
    "[Headaches] are usually worse at night.",
    "This is a form of [migraine].",
    "Signs of [cirrhosis] are present.",
    "Marfan syndrome is characterised by tall stature. Tom has [scoliosis].",
    "Marfan syndrome is characterised by tall stature. Other features in him are [myopia] and striae.",
    "Marfan syndrome is characterised by tall stature.\nOther problems are [asthma] and gout.",
    "Child with Down syndrome presents with [fever].",
    "[Anemia] is caused by bleeding from an ulcer.",
    "Negative: fever\nPositive: [cough]",
    "Symptoms of [depression] are mild.",
    "Arrived in critical condition and is in [shock].",
    "You can continue the inhaler for [asthma].",
    "Expect discharge tomorrow, [fever] improving.",
    "Lives with his wife who helps with his [dementia].",
    "Accompanied by father with complaints of [fever].",
    "His parents are concerned about his [seizures].",
    "Risks were discussed and she underwent repair of the [hernia].",
    "Precautions: fall\nWalks with [ataxia].",
    "Avoid NSAIDs given [kidney disease].",
    "She does not drive because of [epilepsy].",
    "He was well until he had a [seizure].",
    "Brought in by his mother 2 days after a [seizure].",
    "Mom treated the [fever] with paracetamol.",
    "Her father has gout. She is [deaf].",
    "[Fever] 0.5 degrees above the last.",
    "ASSESSMENT AFTER THE ROUND IS THAT THERE IS NO FEVER AT ALL\nLUNGS: [WHEEZES]",
]


def is_the_patients(marked):
    text = marked.replace("[", "").replace("]", "")
    span = {"text": text, "start": marked.index("["), "end": marked.index("]") - 1}
    (row,) = judge_spans(None, span_list("spans", [span]))
    return row.assertion == "present" and row.temporality != "hypothetical" and row.experiencer == "patient"


@pytest.mark.parametrize("kind", NOT_THE_PATIENTS)
def test_not_the_patients(kind):
    assert list(filter(is_the_patients, NOT_THE_PATIENTS[kind])) == []


@pytest.mark.parametrize("marked", THE_PATIENTS)
def test_like_wording_is_still_the_patients(marked):
    assert is_the_patients(marked)
