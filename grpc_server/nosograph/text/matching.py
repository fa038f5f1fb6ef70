"""Finds the dictionary's names in texts."""

import re

import numpy as np

from nosograph.text.dictionary import LONGEST_NAME, Entry
from nosograph.text.page import Match, Page
from nosograph.text.typos import has_slipped
from nosograph.text.usage import COMMANDS, EVERYDAY, OTHER_SENSE
from nosograph.text.word_forms import FILLERS, NORMAL
from nosograph.text.wording import HALF_A_NAME

MOST_FILLERS = 3
# How much of the confidence is left by a change of form or order, and by a typo.
REWORDED, MISSPELT = 0.95, 0.9
# A word alone is a finding only in the forms that keep its sense: "anemic", but not "palpated" or "neutrophils".
SHORTEST_DERIVED = 6
SAME_SENSE_ENDINGS = ("ic", "ous", "ness", "alia", "mia", "nia", "nias")
# After an acronym, a number that is no stage or year: "VT 450 ml", "Detroit, MI 48201".
_MEASURE = re.compile(r"(?!(?:19|20)\d\d$)\d{3}")


def whole_names(page: Page) -> list[Match]:
    """Every run of words that is a name, those within longer ones included."""
    content, sums = page.content, page.sums
    goes_on = np.append(page.is_known[1:] & (np.diff(content) <= MOST_FILLERS + 1), False)
    matches = []
    starts = np.flatnonzero(page.is_known)
    for length in range(1, LONGEST_NAME + 1):
        found, bags = page.dictionary.table.find(sums[starts + length] - sums[starts])
        firsts, lasts = content[starts[found]], content[starts[found] + length - 1]
        for first, last, bag in zip(firsts.tolist(), lasts.tolist(), bags.tolist(), strict=True):
            if match := best_match(page, first, last, page.dictionary.entries[bag]):
                matches.append(match)
        starts = starts[goes_on[starts + length - 1]]
        if not len(starts):
            break
    return matches


def best_match(page: Page, first: int, last: int, entries: list[Entry]) -> Match | None:
    """The best of the names that share a bag of stems, if any fits."""
    words = tuple(page.words[first : last + 1])
    if has_other_sense(page, first, last):
        return None
    entries = [
        each
        for each in entries
        if (first != last or _fits_alone(page, first, each))
        and (not each.needs_plural or any(word.endswith("s") for word in words))
    ]
    if not entries:
        return None
    verbatim = [each for each in entries if each.words == words]
    best = (verbatim or entries)[0]
    if not verbatim and first != last and _misleads(page, first, last, best):
        return None
    if len(entries) > 1:
        # "Ear anomalies" is a synonym of one concept, and rewords the very name of a broader one.
        above = page.dictionary.ontology.ancestors(best.concept)
        broader = (each for each in entries if each.concept in above and each.weight > HALF_A_NAME)
        best = next((each for each in broader if not verbatim or each.weight > best.weight), best)
    confidence = best.weight * (1 if verbatim else REWORDED if page.typos.isdisjoint(words) else MISSPELT)
    match = Match(first, last, best.concept, confidence)
    # "Type" tells no names apart, but belongs to "type 1 diabetes".
    if page.words[first - 1] == "type" and len(words[0]) < 3:
        match.first -= 1
    if best.is_acronym:
        ancestors = page.dictionary.ontology.ancestors
        others = {each.concept for each in entries} - {best.concept, *ancestors(best.concept)}
        match.rivals = tuple(each for each in others if best.concept not in ancestors(each))
    if best.denies:
        match.denial = first
    elif not NORMAL.isdisjoint(words) and NORMAL.isdisjoint(best.words):
        # "Normal heart rate" says nothing of the heart's form.
        if first == last or not (words[-1] in NORMAL or (words[0] in NORMAL and page.ends_phrase(last))):
            return None
        match.denial = last if words[-1] in NORMAL else first
    return match


def has_other_sense(page: Page, first: int, last: int) -> bool:
    if page.words[first] not in OTHER_SENSE:
        return False
    before, after = OTHER_SENSE[page.words[first]]
    ahead = page.words[last + 1 : last + 2 + MOST_FILLERS]
    next_word = next((word for word in ahead if word not in FILLERS and word != ":"), "")
    return page.words[first - 1] in before or ahead[0] in after or next_word in after


def _misleads(page: Page, first: int, last: int, entry: Entry) -> bool:
    """Whether a name's words, in another form or order, mean something else."""
    dictionary, words = page.dictionary, page.words
    # "Renal pelvis" is no pelvic kidney: what can be abnormal is a part.
    if dictionary.named(sum(map(dictionary.hashes.__getitem__, (*entry.words, "abnormal")))):
        return True
    if words[first] in ("absence", "lack") and not page.ends_phrase(last):
        return True
    # "3 short fingers" counts them.
    if words[first].isdigit() and words[last].endswith("s") and not page.tokens.is_number[first + 1]:
        return words[first - 1] not in ("type", "grade", "stage") and entry.words[0] != words[first]
    if words[first] in COMMANDS and words[first + 1] not in ("in", "of"):
        return True
    # The "abnormal frontal" of "abnormal frontal and side hairlines".
    if words[last].endswith(("al", "ar")) and words[last] not in (*entry.words, "abnormal", *NORMAL):
        return True
    return words[last] != entry.words[-1] and page.is_cut_off(last)


def _fits_alone(page: Page, token: int, entry: Entry) -> bool:
    word, own = page.words[token], entry.words[0]
    # "Gland" has no stem, but a swelling is not "swollen glands".
    if word in EVERYDAY or "glands" in entry.words:
        return False
    if entry.is_acronym:
        return word.removesuffix("s") == own.removesuffix("s") and _is_acronym(page, token)
    if word == own or word in page.typos or page.base_form(word) == page.base_form(own):
        return True
    if page.mends_typos and has_slipped(word, own, page.dictionary):
        return True
    is_compound = len(page.stems_of(word)) > 1
    return is_compound or (len(word) >= SHORTEST_DERIVED and word.endswith(SAME_SENSE_ENDINGS))


def _is_acronym(page: Page, token: int) -> bool:
    tokens = page.tokens
    if not tokens.quote(token, token).removesuffix("s").isupper() or _MEASURE.match(page.words[token + 1]):
        return False
    # Among other capitals, "ALL" is a word.
    is_shouted = tokens.all_capitals[token - 1] or tokens.all_capitals[token + 1]
    return not (is_shouted and page.words[token] in page.dictionary.prose_words)
