"""The ontology's word that a misspelt one stands for."""

from rapidfuzz.distance import OSA
from rapidfuzz.process import extractOne

from nosograph.text.dictionary import Dictionary

# Shorter words are one slip away from too many real ones.
SHORTEST = 7
SHORTEST_WITH_TWO_SLIPS = 11
# A short word with one of these is more likely an ordinary one: "pending" is no punding.
EVERYDAY_ENDINGS = ("ing", "ed", "tion", "ly", "er", "ers")
# Prefixes, such as hyper- and hypo-, must not be mended into each other.
PREFIX = 5


def mended(word: str, dictionary: Dictionary) -> str | None:
    if len(word) < SHORTEST or not word.isalpha() or word in dictionary.prose_words:
        return None
    if len(word) < SHORTEST_WITH_TWO_SLIPS and word.endswith(EVERYDAY_ENDINGS):
        return None
    slips = 2 if len(word) >= SHORTEST_WITH_TWO_SLIPS else 1
    alike = dictionary.words_by_initial.get(word[0], ())
    if found := extractOne(word, alike, scorer=OSA.distance, score_cutoff=slips):
        right: str = found[0]
        # Without definitions to tell real words by, a changed letter may well be one: seminoma and semicoma.
        if not dictionary.prose_words and len(right) == len(word) and sorted(right) != sorted(word):
            return None
        # Two slips in one place are another word: gastrectomy and gastrostomy.
        if found[1] == 1 or (right[:PREFIX] == word[:PREFIX] and len(right) == len(word) + 2):
            return right
    return None


def has_slipped(word: str, right: str, dictionary: Dictionary) -> bool:
    """For a typo in the ending, which leaves the stem as it was."""
    return len(word) > SHORTEST + 1 and word not in dictionary.prose_words and OSA.distance(word, right) == 1
