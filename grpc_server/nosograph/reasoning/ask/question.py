"""A question as concepts, cues, and words that are neither."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from nosograph import progress
from nosograph.context import Context
from nosograph.errors import NosographError
from nosograph.mapping.decision.lexicon import QUALIFIERS
from nosograph.ontology.identifiers import prefix_key
from nosograph.reasoning.ask.facts import Facts, kind_of
from nosograph.reasoning.ask.names import NameFinder, stems_in, words_of
from nosograph.reasoning.ask.paraphrases import paraphrased
from nosograph.reasoning.ask.vocabulary import AUXILIARIES, LONGEST_PHRASE, NUMBERS, Cue, cue_of
from nosograph.text.tokens import LETTER_A, word_set

KINDS = (Cue.DISEASE, Cue.PHENOTYPE, Cue.GENE, Cue.CODE)
LONGEST_NAME = 20
LONGEST_PARAPHRASE = 6
_TOKEN = re.compile(
    r"""(?P<id>https?://\S*\w
        | (?i:OMIM|MIM|ORPHA|Orphanet|HPO?)[ :_#]*\d{3,}
        | [A-Za-z][\w-]*(?::|_(?=\d))[\w.-]*\d[\w.-]*(?<![.-])
        | [A-Za-z]\d[\dA-Za-z](?:-[A-Za-z]\d\w|\.?\w{1,4})?\b)
    | (?P<icd>(?i:ICD)(?:[ -]?(?:10|9))?(?:[ -]?(?i:CM))?\b)
    | \d{4}-\d\d(?:-\d\d)?\b | \d+(?:\.\d+)?\ ?%
    | [^\W_]+(?:['\u2019][^\W_]+)? | [,;:?!.\n]""",
    re.VERBOSE,
)
QUALIFYING = word_set(QUALIFIERS)
_STOPS = frozenset("?!.\n")
# No name runs across these.
_BREAKS = AUXILIARIES | _STOPS | {":", "had", "be", "been"}
_INNER = word_set("of to the in a an")


@dataclass
class Mention:
    at: int
    end: int
    text: str
    ids: list[str]
    is_id: bool = False
    # The diseases whose names only begin with the words.
    family: list[str] = field(default_factory=list)


@dataclass
class Token:
    text: str
    word: str
    start: int
    looks_like_id: bool = False
    cue: Cue | None = None
    # The ontology that it names.
    ontology: str | None = None
    # It is part of a mention or of a longer cue, or a route has made use of it.
    taken: bool = False

    @property
    def is_free(self) -> bool:
        return not (self.taken or self.cue) and self.word[0].isalnum()

    @property
    def number(self) -> int | None:
        return int(self.word) if self.word.isdecimal() and len(self.word) < 10 else NUMBERS.get(self.word)


class Question:
    def __init__(self, context: Context, facts: Facts, text: str) -> None:
        self.text, self._context, self._facts = text, context, facts
        self.names = NameFinder(facts)
        self.tokens = list(self._tokens())
        self.mentions: list[Mention] = []
        self.names_patient = False
        self._link_ids()
        self._link_names()
        self._find_cues()

    def _tokens(self) -> Iterator[Token]:
        for found in _TOKEN.finditer(self.text):
            progress.check()
            text = found[0]
            if found["icd"]:
                yield Token(text, "icd", found.start(), cue=Cue.CODE)
            elif found["id"] or not text[0].isalpha():
                yield Token(text, text.casefold(), found.start(), looks_like_id=bool(found["id"]))
            else:
                word = "".join(words_of(text)) or text
                before, after = self.text[: found.start()], self.text[found.end() :]
                is_letter = re.search(r"\w[ -]$", before) and (text == "A" or not after.strip(" ?."))
                yield Token(text, LETTER_A if word == "a" and is_letter else self.names.mended(word), found.start())

    def _add(self, at: int, end: int, ids: list[str], is_id: bool = False, family: Sequence[str] = ()) -> None:
        self.mentions[:] = [each for each in self.mentions if each.end <= at or each.at >= end]
        self.mentions.append(Mention(at, end, self.quote(at, end), ids, is_id, list(family)))
        self.mentions.sort(key=lambda each: each.at)
        for token in self.tokens[at:end]:
            token.taken, token.cue = True, None

    def quote(self, at: int, end: int) -> str:
        last = self.tokens[end - 1]
        return self.text[self.tokens[at].start : last.start + len(last.text)]

    def _link_ids(self) -> None:
        for at, token in enumerate(self.tokens):
            if token.looks_like_id:
                text = re.sub(r"^(OMIM|MIM|ORPHA|Orphanet|HPO?)[ :#]*(?=\d)", r"\1:", token.text, flags=re.I)
                with suppress(NosographError):
                    found = (each.ids.find(text) for each in self._facts.ontologies.values())
                    if ids := [each.id for each in found if each]:
                        self._add(at, at + 1, ids, is_id=True)

    def _link_names(self) -> None:
        """Longer names first. Whole names go before shortened ones of the same length."""
        tokens = self.tokens
        stems = [stems_in([each.word]) if each.word[0].isalnum() else () for each in tokens]
        is_asking = [bool(cue_of(each.word)) or not each.word[0].isalnum() for each in tokens]
        for length in range(min(LONGEST_NAME, len(tokens)), 0, -1):
            progress.check()
            for at in range(len(tokens) - length + 1):
                span = tokens[at : at + length]
                if any(each.taken or each.cue or each.word in _BREAKS for each in span):
                    continue
                words = [each.word for each in span if each.word[0].isalnum()]
                own = tuple(stem for each in stems[at : at + length] for stem in each)
                if all(is_asking[at : at + length]):
                    ids = self._named_in_asking_words(span, words)
                elif (stems[at] or span[0].word == "type") and stems[at + length - 1]:
                    ids = self._named(span, words, own)
                else:
                    continue
                is_eponym = len(words) > 1 or not self.names.is_prose(span[0].word)
                is_open = is_eponym and not is_asking[at] and all(self._facts.kind(each) is Cue.CODE for each in ids)
                family = self.names.family(own) if is_open and span[0].word.isalpha() and len(span[0].word) > 3 else []
                if ids or (family and not is_asking[at + length - 1]) or (family and length > 1 and self._is_head(span[-1])):
                    self._add(at, at + length, ids, family=family)

    @staticmethod
    def _is_head(token: Token) -> bool:
        return token.word in ("disease", "syndrome", "disorder")

    def _named_in_asking_words(self, span: Sequence[Token], words: list[str]) -> list[str]:
        """Only as a symbol, such as WAS, or as a name of several words, such as "Best disease"."""
        is_symbol = len(span) == 1 and len(words) == 1 and span[0].text.isupper() and not self.text.isupper()
        is_eponym = len(span) == 2 and span[0].text[0].isupper() and span[0].start and self._is_head(span[1])
        wanted = Cue.GENE if is_symbol else Cue.DISEASE if is_eponym else None
        return [each for each in self.names.named(words, stems_in(words)) if self._facts.kind(each) is wanted] if wanted else []

    def _named(self, span: Sequence[Token], words: list[str], stems: tuple[str, ...]) -> list[str]:
        # "Diseases with cataract" and "features of Marfan" are no names, whatever their words.
        if cue_of(words[0]) in KINDS and words[0].endswith("s") and cue_of(words[0]) is Cue.DISEASE and "of" not in words:
            return []
        is_plain = len(words) == 1 and self.names.is_prose(words[0]) and span[0].text.islower()
        ids = self.names.named(words, stems)
        if is_plain:
            ids = [each for each in ids if self._facts.kind(each) is not Cue.GENE]
        if all(self._facts.kind(each) is Cue.CODE for each in ids):
            ids = self.names.shortened(stems, may_be_eponym=not is_plain) + ids
        # "Severe" and "left" are terms too, but alone they only qualify another.
        return [] if len(words) == 1 and words[0] in QUALIFYING else ids

    def _find_cues(self) -> None:
        tokens = self.tokens
        ontologies = {prefix_key(name): name for name in self._facts.ontologies}
        for at, token in enumerate(tokens):
            if token.is_free and (name := ontologies.get(prefix_key(token.word))):
                token.ontology, token.cue = name, kind_of(name)
            for length in range(LONGEST_PHRASE, 0, -1):
                span = tokens[at : at + length]
                if all(each.is_free for each in span) and (cue := cue_of(*(each.word for each in span))):
                    token.cue = cue
                    for each in span[1:]:
                        each.taken = True
        has_codes = any(each.word == "icd" or kind_of(each.ontology or "") is Cue.CODE for each in tokens)
        for at, token in enumerate(tokens):
            # An "OMIM number" or "HPO code" is an id.
            if at and tokens[at - 1].ontology and token.word in ("number", "code") and not has_codes:
                token.cue = Cue.TERM
            following = [each for each in tokens[at + 1 : at + 3]]
            # "What kinds of symptoms" asks for symptoms.
            if token.cue is Cue.CHILD and [each.cue in KINDS for each in following] == [False, True]:
                if token.word in ("kinds", "types", "sorts", "forms"):
                    token.cue = Cue.FILLER

    def link_paraphrases(self) -> None:
        """Tries the words that are left, with the names beside them, as other words for a phenotype."""
        tokens = self.tokens
        inside = {at for each in self.mentions if not each.is_id for at in range(each.at, each.end)}

        def is_content(at: int) -> bool:
            return at in inside or (tokens[at].is_free and tokens[at].word.isalpha())

        def may_belong(at: int) -> bool:
            return is_content(at) or tokens[at].word in _INNER or tokens[at].cue in (Cue.BEYOND, Cue.FILLER) and tokens[at].word not in _BREAKS | {"and"}

        spans = []
        for belongs, group in groupby(range(len(tokens)), may_belong):
            run = list(group)
            for at in run if belongs else ():
                for end in range(at + 1, min(at + LONGEST_PARAPHRASE, run[-1] + 1) + 1):
                    cuts = any(each.at < edge < each.end for each in self.mentions for edge in (at, end))
                    whole = is_content(at) and is_content(end - 1) and not cuts
                    if whole and any(tokens[each].is_free for each in range(at, end)):
                        spans.append((at, end))
        phrases = [" ".join(each.word for each in tokens[at:end]) for at, end in spans]
        linked = zip(spans, paraphrased(self._context, self._facts, phrases), strict=True)
        for (at, end), found in sorted(linked, key=lambda each: each[0][0] - each[0][1]):
            if found and any(each.is_free for each in tokens[at:end]):
                self._add(at, end, [found])

    def release(self, mention: Mention) -> None:
        self.mentions.remove(mention)
        for token in self.tokens[mention.at : mention.end]:
            token.taken = False

    def take(self, text: str, even_cues: bool = False) -> bool:
        """Whether the question has these very words, apart from any concept. They then count as understood."""
        # Not as a pattern, which the module would keep.
        start = self.text.find(text)
        inside = [each for each in self.tokens if start <= each.start < start + len(text)] if start >= 0 else []
        is_whole = bool(inside) and inside[0].start == start and inside[-1].start + len(inside[-1].text) == start + len(text)
        if is_whole and any(even_cues or each.is_free for each in inside):
            for each in inside:
                each.taken, each.cue = True, None
            return True
        return False

    def take_limit(self) -> int | None:
        """The number in "the top 5" or "three diseases"."""
        for at, token in enumerate(self.tokens[:-1]):
            before, after = self.tokens[max(at - 1, 0)], self.tokens[at + 1 : at + 3]
            is_before_a_kind = any(each.cue in (*KINDS, Cue.DIFFERENTIAL, Cue.MAYBE, Cue.TERM) for each in after)
            opens = before.word in ("top", "first", "the", "me", "list", "name", "give", "show", "which")
            if token.is_free and token.number and token.number <= 1000 and opens and (is_before_a_kind or before.word == "top"):
                token.taken, before.cue = True, before.cue if before.word != "first" else Cue.FILLER
                return token.number
        return None

    def phrase_of(self, token: Token) -> str:
        at = end = self.tokens.index(token)
        starts = {each.at for each in self.mentions}
        while end + 1 < len(self.tokens) and self.tokens[end + 1].taken and end + 1 not in starts:
            end += 1
        return self.quote(at, end + 1)

    def is_ordinary(self, word: str) -> bool:
        """Whether it looks like plain English rather than a name or an id."""
        return word.isalpha() and (self.names.is_prose(word) or word.endswith(("ly", "ing")) or (word.endswith("ed") and len(word) > 5))

    @property
    def ontologies(self) -> list[str]:
        return list(dict.fromkeys(each.ontology for each in self.tokens if each.ontology))

    @property
    def kinds(self) -> list[Cue]:
        return [each.cue for each in self.tokens if each.cue in KINDS and each.cue]

    @property
    def asked(self) -> list[Cue]:
        """The kind that is asked for, and then those that lead from it to what was named."""
        placed = [(at, each.cue) for at, each in enumerate(self.tokens) if each.cue and each.cue in KINDS and not self._is_label(at)]
        for mention in self.mentions:
            # "Liver diseases" is a name, and asks for diseases too.
            last = self.tokens[mention.end - 1]
            opens = mention.at and self.tokens[mention.at - 1].cue in (Cue.WHICH, Cue.COUNT)
            if last.word.endswith("s") and (cue := cue_of(last.word)) in KINDS and cue and (opens or len(self.mentions) > 1):
                placed.append((mention.end - 1, cue))
        placed.sort()
        openings = [at for at in self.places(Cue.WHICH, Cue.COUNT) if any(0 < each - at <= 3 for each, _ in placed)]
        start = next((index for index, (at, _) in enumerate(placed) if openings and at > openings[0]), 0)
        return [kind for kind, _ in groupby(cue for _, cue in placed[start:] + placed[:start])]

    def _is_label(self, at: int) -> bool:
        """As in "the gene FBN1", "the FBN1 gene" and "mutations in FBN1"."""
        token = self.tokens[at]
        for mention in self.mentions:
            between = self.tokens[min(at + 1, mention.end) : max(at, mention.at)]
            is_beside = all(each.cue is token.cue or each.word in ("in", "of", "the") or each.cue is Cue.TERM for each in between)
            is_close = not between or token.cue in (Cue.GENE, Cue.CODE) and is_beside
            if is_close and mention.ids and all(self._facts.kind(each) is token.cue for each in mention.ids) and not (token.word.endswith("s") and token.cue is Cue.DISEASE):
                return True
        return False

    @property
    def asks_for_any(self) -> bool:
        """As "Are there diseases with X?" does, which a list answers."""
        return self.says("there", "any", "anyone", "anybody") and (bool(self.asked) or self.has(Cue.PATIENTS))

    def has(self, *cues: Cue) -> bool:
        return any(each.cue in cues for each in self.tokens)

    def says(self, *words: str) -> bool:
        return any(each.word in words and each.cue for each in self.tokens)

    def places(self, *cues: Cue) -> list[int]:
        return [at for at, each in enumerate(self.tokens) if each.cue in cues]

    def cues_between(self, start: int, end: int) -> set[Cue | None]:
        return {each.cue for each in self.tokens[start:end]}

    @property
    def unknown(self) -> list[int]:
        return [at for at, each in enumerate(self.tokens) if each.is_free]

    @property
    def last_sentence(self) -> int:
        """Where it starts."""
        stops = [at + 1 for at, each in enumerate(self.tokens[:-1]) if each.word in _STOPS]
        return max((at for at in stops if self.tokens[at].word not in _STOPS), default=0)

    @property
    def is_yes_or_no(self) -> bool:
        words = [each.word for each in self.tokens]
        if self.says("whether", "true", "confirm") or re.search(r"\b(?:know|check|me|wonder\w*) if\b", " ".join(words)):
            return True
        starts = [0, *(at + 1 for at, word in enumerate(words[:-1]) if not word[0].isalnum())]
        opens = any(words[at] in AUXILIARIES | {"any"} and words[at + 1 : at + 2] not in (["you"], ["i"]) for at in starts)
        return opens and not self.has(Cue.WHICH, Cue.COUNT, Cue.FREQUENCY, Cue.WHEN)
