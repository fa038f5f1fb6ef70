"""The stems of a note's words. They add the forms of running text to those that mapping knows."""

import re

from nosograph.mapping.decision import lexicon, words
from nosograph.retrieval.trigrams import plain
from nosograph.text.tokens import LETTERS, word_set

# Words that may stand inside a name without being part of it.
FILLERS = word_set(
    """a an the of in on at his her their its s both is are was were be been being has have had appears
    appear appeared seem seems seemed remains remained became very quite somewhat rather slightly
    markedly conspicuously unusually extremely shortly notably strikingly particularly affecting involving"""
)
# Said of an organ, these deny its abnormality.
NORMAL = word_set("normal intact unremarkable")
COORDINATORS = word_set(", and or nor /")

# In each group, the first stands for the rest.
_SAME = """
abnormal defect defective change alteration anomalous normal intact unremarkable problem involvement manifestation
absent lack lacking
enlarged large big
small tiny
wide broad widened widening broadened broadening
short shortened shortening
thick thickened thickening
flat flattened flattening
long elongated
impaired impairment
multiple numerous
deficiency deficient deficit
delay late delayed
fusion fused
nevus nevi naevi
atrophy atrophied
stature height
lobe lobule
anxiety anxious
nausea nauseated nauseous
fever febrile
unsteady unstable
behavior behavioral behavioural
vertebra vertebral
cortex cortical cortices
cerebellum cerebellar
digit digital
skeleton skeletal
palm palmar
sole plantar
ear otic
vision visual
ulna ulnar
disk disc
swelling swollen
loss lost lose loses losing
ramus rami
pelvis pelves pelvices
lacrimal lachrymal
build built
skull cranium
difficulty trouble
inability unable
burst outburst
"""
_STANDS_FOR = {word: group[0] for group in map(str.split, _SAME.strip().splitlines()) for word in group}
_OWN_STEM = word_set(f"{lexicon.UNRELATED} affected severity")
LISTED_WORDS = (*FILLERS, *_STANDS_FOR, *lexicon.SAME.split(), *lexicon.PHRASES, *lexicon.EMPTY.split())
_DERIVED = re.compile(r"(?:(?<=\w{4})(?<!mega)(?<!cepha)(?<!dacty)(?<!anoma)(?<!fami)ly|(?<=\w{3})ness)$")
_ENDINGS = re.compile(r"(?<=\w{4})(?:ity|it|ism|at|ous|os|ic|al|ment|i|o|a)+$")
_GREEK = re.compile(
    r"(?:(?<=plas)t|(?<=oma)t|(?<=plegi)c|(?<=pare)(?:tic|sis)|(?<=phys)(?:is|e)|(?<=\w{4}en)[ct])$"
)
_SPELLING = re.compile(r"[ao](?=e\w)|(?<=o)u(?=r)|(?<=leu)[ck]")
_PLURAL = re.compile(r"(?:(?<=ss|sh|ch)es|(?<=x)es|(?<=oma)ta|(?<=a)e|s)$")
_DOUBLED = re.compile(r"([bdglmnprt])\1$")


def base_form(word: str) -> str:
    """Alike for singular and plural, and for British and American spelling."""
    word = _SPELLING.sub("", plain(word))
    return _PLURAL.sub("", re.sub("oses$", "osis", re.sub("ies$", "y", word)))


def stems_of(word: str) -> tuple[str, ...]:
    """None for a filler. Never cached, for the word may be a patient's."""
    if word in FILLERS:
        return ()
    if word in LETTERS or word in _OWN_STEM or not word[0].isalnum():
        return (word,)
    if not word.isascii():
        word = plain(word)
    word = _STANDS_FOR.get(word) or _DERIVED.sub("", word)
    word = _STANDS_FOR.get(word) or _STANDS_FOR.get(word.removesuffix("s"), word)
    return tuple(
        _DOUBLED.sub(r"\1", _ENDINGS.sub("", _GREEK.sub("", stem))) for stem in words.stems.__wrapped__(word)
    )


def stem_set(text: str) -> frozenset[str]:
    return frozenset(stem for word in plain(text).split() for stem in stems_of(word))


(ABNORMAL,) = stems_of("abnormal")
