"""Cuts a question into tokens, and finds its concepts and cues."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from nosograph import progress
from nosograph.errors import NosographError
from nosograph.ontology.identifiers import prefix_key
from nosograph.reasoning.ask.facts import Facts, kind_of
from nosograph.reasoning.ask.language.names import LETTER_A, NameFinder, stems_in, words_of
from nosograph.reasoning.ask.language.question import STOPS, Mention, Question, Token
from nosograph.reasoning.ask.language.vocabulary import (
    AUXILIARIES,
    EVERYDAY_NAMES,
    KINDS,
    LONGEST_PHRASE,
    QUALIFYING,
    RELATIVES,
    Cue,
    cue_of,
)
from nosograph.text.word_forms import NORMAL

LONGEST_NAME = 20
SHORTEST_FAMILY_NAME = 4
_SPACED_PREFIX = r"(?i:OMIM|MIM|ORPHA|Orphanet|HPO?)"
_TOKEN = re.compile(
    rf"""(?P<id>https?://\S*\w
        | {_SPACED_PREFIX}[ :_\#]*\d\d+
        | [A-Za-z][\w-]*(?::|_(?=\d))[\w.-]*\d[\w.-]*(?<![.-])
        | [A-Za-z]\d[\dA-Za-z](?:-[A-Za-z]\d\w|\.?\w{{1,4}})?\b)
    | (?P<icd>(?i:ICD)(?:[ -]?10)?(?:[ -]?(?i:CM))?\b)
    | \d{{4}}-\d\d(?:-\d\d)?\b | \d+(?:\.\d+)?\ ?%
    | [^\W_]+(?:['\u2019][^\W_]+)? | [,;:?!\n] | \.(?!\d)""",
    re.VERBOSE,
)
# No name runs across these.
BREAKS = AUXILIARIES | STOPS | {":", ";", "had", "be", "been"}
_SAID_OTHERWISE = {
    "cannot": "inability",
    "cant": "inability",
    "wat": "what",
    "r": "are",
}
_HEADS = ("disease", "syndrome", "disorder")


def read_question(facts: Facts, text: str) -> Question:
    linker = _Linker(facts, text)
    linker.link_names()
    linker.release_modifiers()
    _find_cues(facts, linker.question.tokens)
    _read_in_context(linker.question)
    return linker.question


def mention_of(facts: Facts, question: Question, at: int, end: int, ids: Sequence[str]) -> Mention:
    by_kind: dict[Cue, list[str]] = {}
    for id_ in ids:
        by_kind.setdefault(facts.kind(id_), []).append(id_)
    return Mention(at, end, question.quote(at, end), by_kind)


class _Linker:
    def __init__(self, facts: Facts, text: str) -> None:
        self._facts, self._names = facts, NameFinder(facts)
        self.question = Question(text, [])
        for found in _TOKEN.finditer(text):
            progress.check()
            self.question.tokens.append(self._token(found))
            if found["id"] and (ids := list(self._ids(found[0]))):
                at = len(self.question.tokens) - 1
                mention = mention_of(facts, self.question, at, at + 1, ids)
                mention.is_id = True
                self.question.add(mention)

    def _token(self, found: re.Match[str]) -> Token:
        text, start = found[0], found.start()
        if found["icd"]:
            return Token(text, "icd", start, Cue.CODE)
        if found["id"] or not text[0].isalpha():
            return Token(text, text.casefold(), start)
        word = "".join(words_of(text)) or text
        is_inside = found.string[max(start - 2, 0) : start].strip(" -").isalnum()
        if word == "a" and is_inside and (text == "A" or not found.string[found.end() :].strip(" ?.")):
            return Token(text, LETTER_A, start)
        word = _SAID_OTHERWISE.get(word) or self._names.mended(word)
        is_inflected = len(word) > 5 and word.endswith(("ly", "ing", "ed"))
        # A son is not the gene SON.
        is_ordinary = is_inflected or word in RELATIVES or self._names.is_prose(word)
        return Token(text, word, start, is_ordinary=is_ordinary)

    def _ids(self, text: str) -> Iterator[str]:
        text = re.sub(rf"^({_SPACED_PREFIX})[ :#]*(?=\d)", r"\1:", text)
        for ontology in self._facts.ontologies.values():
            # An ambiguous id is left unlinked.
            with suppress(NosographError):
                if concept := ontology.ids.find(text):
                    yield concept.id

    def link_names(self) -> None:
        """The longer first."""
        tokens = self.question.tokens
        stems = [stems_in([each.word]) if each.is_word else () for each in tokens]
        is_asking = [not each.is_word or bool(cue_of(each.word)) for each in tokens]
        for length in range(min(LONGEST_NAME, len(tokens)), 0, -1):
            progress.check()
            for at, end in zip(range(len(tokens)), range(length, len(tokens) + 1), strict=False):
                span = tokens[at:end]
                if any(each.taken or each.cue or each.word in BREAKS for each in span):
                    continue
                own = tuple(stem for each in stems[at:end] for stem in each)
                if all(is_asking[at:end]):
                    ids, family = self._named_in_asking_words(span, own), []
                elif (stems[at] or span[0].word == "type") and stems[end - 1]:
                    ids = self._named(span, own)
                    is_whole = not is_asking[at] and (not is_asking[end - 1] or span[-1].word in _HEADS)
                    family = self._family(span, own, ids) if is_whole else []
                else:
                    continue
                if (ids or family) and self._is_sound(span, own, [*family, *ids]):
                    mention = mention_of(self._facts, self.question, at, end, [*family, *ids])
                    mention.is_family = bool(family)
                    self.question.add(mention)

    def _is_sound(self, span: Sequence[Token], stems: tuple[str, ...], ids: list[str]) -> bool:
        """By their stems, "seizures, hypotonia" is one name, and "normal tone" an abnormality."""
        words = [each.word for each in span if each.is_word]
        may_be_a_list = any(each.word == "," for each in span) and any(
            self._facts.kind(each) in (Cue.PHENOTYPE, Cue.CODE) for each in ids
        )
        is_doubtful = may_be_a_list or not NORMAL.isdisjoint(words)
        return not is_doubtful or bool(self._names.find(words, stems, exactly=True))

    def release_modifiers(self) -> None:
        """So that "slow heart rate" is not read as lethargy and arrhythmia."""
        for first, second in pairwise(list(self.question.mentions)):
            if (
                first.at + 1 == first.end == second.at
                and self._is_finding(first)
                and self._is_finding(second)
            ):
                word = self.question.word_at(first.at)
                if not self._names.find([word], stems_in([word]), exactly=True):
                    self.question.release(first)

    def _is_finding(self, mention: Mention) -> bool:
        return not mention.is_id and any(map(self._facts.is_finding, mention.by_kind.get(Cue.PHENOTYPE, ())))

    def _named_in_asking_words(self, span: Sequence[Token], stems: tuple[str, ...]) -> list[str]:
        """Only capitals make a name of them, as in WAS and "Best disease"."""
        first, *rest = span
        if not first.text[0].isupper() or self.question.text.isupper():
            return []
        is_symbol = not rest and first.text.isupper()
        is_eponym = first.start and len(rest) == 1 and rest[0].word in _HEADS
        ids = self._names.named([each.word for each in span], stems) if is_symbol or is_eponym else []
        return [each for each in ids if self._facts.kind(each) is (Cue.GENE if is_symbol else Cue.DISEASE)]

    def _named(self, span: Sequence[Token], stems: tuple[str, ...]) -> list[str]:
        words = [each.word for each in span if each.is_word]
        # "Diseases with cataract" is no name, whatever its words, and "severe" only qualifies one.
        has_verb = words[1:2] in (["affecting"], ["involving"])
        is_plural = words[0].endswith("s") and "of" not in words
        opens_a_question = cue_of(words[0]) is Cue.DISEASE and (is_plural or has_verb)
        if opens_a_question or (len(words) == 1 and words[0] in QUALIFYING - EVERYDAY_NAMES.keys()):
            return []
        is_plain = self._is_plain(span)
        # Alone, a verb is a finding only as the ontology writes it: "ordered" is not "Ordering".
        if is_plain and words[0].endswith("ed") and not self._names.find(words, stems, exactly=True):
            return []
        ids = [
            each
            for each in self._names.named(words, stems)
            if not is_plain or self._facts.kind(each) is not Cue.GENE
        ]
        # "Manifestations of Sotos syndrome" has the stems of "Sotos anomaly".
        may_be_eponym = not is_plain and cue_of(words[0]) is not Cue.PHENOTYPE
        return self._names.shortened(stems, may_be_eponym) + ids if self._only_codes(ids) else ids

    def _family(self, span: Sequence[Token], stems: tuple[str, ...], ids: list[str]) -> list[str]:
        is_name = (
            span[0].word.isalpha() and len(span[0].word) >= SHORTEST_FAMILY_NAME and not self._is_plain(span)
        )
        return self._names.family(stems) if is_name and self._only_codes(ids) else []

    def _is_plain(self, span: Sequence[Token]) -> bool:
        return len(span) == 1 and span[0].is_ordinary and (span[0].text.islower() or not span[0].start)

    def _only_codes(self, ids: list[str]) -> bool:
        return all(self._facts.kind(each) is Cue.CODE for each in ids)


def _find_cues(facts: Facts, tokens: list[Token]) -> None:
    ontologies = {prefix_key(name): name for name in facts.ontologies}
    for at, token in enumerate(tokens):
        if token.is_free and (name := ontologies.get(prefix_key(token.word))):
            token.ontology, token.cue = name, kind_of(name)
        for span in (tokens[at : at + length] for length in range(LONGEST_PHRASE, 0, -1)):
            if all(each.is_free for each in span) and (cue := cue_of(*(each.word for each in span))):
                Question.take(span[1:])
                token.cue = cue


def _read_in_context(question: Question) -> None:
    """Some words are another cue beside certain others."""
    tokens, starts = question.tokens, {each.at for each in question.mentions}
    for at, (before, token) in enumerate(pairwise(tokens), 1):
        following = question.cues_of(at + 1, at + 2)
        # An "OMIM number" or "HPO code" is an id.
        if before.ontology and before.cue is not Cue.CODE and token.word in ("number", "code"):
            token.cue = Cue.TERM
        # "Rare metabolic diseases" asks for no frequency.
        if before.word == "rare" and (token.taken or Cue.DISEASE in {token.cue, *following}):
            before.cue = Cue.FILLER
        # "What kinds of symptoms" asks for symptoms.
        if (
            before.word in ("kinds", "types", "sorts", "forms")
            and token.word == "of"
            and following & {*KINDS}
        ):
            before.cue = Cue.FILLER
        # "Can children get it?" asks for no subtypes.
        if before.word == "children" and before.cue is Cue.CHILD and token.cue is Cue.HAVE:
            before.cue = Cue.BEYOND
        # "Diseases like Marfan syndrome" are other diseases, and so is "Marfan-like syndrome".
        if token.word == "like" and token.cue is Cue.FILLER:
            if question.text[before.end : token.start] == "-":
                token.cue = Cue.BEYOND
            elif at + 1 in starts and (before.cue is Cue.DISEASE or before.word in ("is", "are")):
                token.cue = Cue.SIMILAR
