"""A question as concepts, cues, and words that are neither."""

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from nosograph.reasoning.ask.language.vocabulary import AUXILIARIES, KINDS, NUMBERS, Cue, cue_of

STOPS = frozenset("?!.\n")
_BEFORE_A_LIMIT = ("top", "first", "the", "me", "list", "name", "give", "show", "which")
_INDIRECT = re.compile(r"\b(?:whether|true|confirm)\b|\b(?:know|check|me|wonder\w*) if\b")
_FOR_PATIENTS = re.compile(
    r"\b(?:which|what|how many|number of|count|list|show|find|give|name|any|all)"
    r"(?: (?:me|of|the|our|my|all|those|these))* (?:patients|patient (?:has|have|had))\b"
    r"|^(?:patients (?!.* \?$)|who (?:has|have|had|suffers|(?:is|was) \w+(?:ed|ic|ive))\b)"
    r"|\b(?:anyone|anybody|cohort)\b"
)
_FOR_CARE = re.compile(
    r"\b(?:help(?:s|ed)?\b(?! me| us)|test|(?:for|do about|done about)(?: an?| the| my)?$)"
)
_SECOND_QUESTION = re.compile(r"\b(?:what|whats|which|how|when)\b.* and (?:what|whats|which|how|when)\b")


@dataclass
class Token:
    text: str
    # Plain, and with a typo mended.
    word: str
    start: int
    cue: Cue | None = None
    # The ontology that it names.
    ontology: str | None = None
    # It is part of a mention or of a longer cue, or a route has made use of it.
    taken: bool = False
    # It looks like plain English rather than a name or an id.
    is_ordinary: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_word(self) -> bool:
        return self.word[0].isalnum()

    @property
    def is_free(self) -> bool:
        return self.is_word and not (self.taken or self.cue)

    @property
    def number(self) -> int | None:
        return int(self.word) if self.word.isdecimal() and len(self.word) < 10 else NUMBERS.get(self.word)


@dataclass
class Mention:
    """The tokens from `at` to before `end`. One name can be a phenotype, a disease and a code."""

    at: int
    end: int
    text: str
    by_kind: dict[Cue, list[str]]
    is_id: bool = False
    # Its diseases are those whose names only begin with the words.
    is_family: bool = False

    @property
    def ids(self) -> list[str]:
        return [id_ for ids in self.by_kind.values() for id_ in ids]

    def can_be(self, kind: Cue) -> bool:
        return kind in self.by_kind

    def kind(self, *preferred: Cue) -> Cue:
        return next(each for each in (*preferred, *self.by_kind) if each in self.by_kind)


@dataclass
class Question:
    text: str
    tokens: list[Token]
    mentions: list[Mention] = field(default_factory=list)

    def add(self, mention: Mention) -> None:
        """In place of those that it overlaps."""
        others = [each for each in self.mentions if each.end <= mention.at or each.at >= mention.end]
        self.mentions[:] = sorted([*others, mention], key=lambda each: each.at)
        self.take(self.tokens[mention.at : mention.end])

    def release(self, mention: Mention) -> None:
        self.mentions.remove(mention)
        for token in self.tokens[mention.at : mention.end]:
            token.taken = False

    @staticmethod
    def take(tokens: list[Token]) -> None:
        for token in tokens:
            token.taken, token.cue = True, None

    def tokens_of(self, text: str) -> list[Token]:
        """None unless the question has these very words."""
        start = self.text.find(text)
        inside = [each for each in self.tokens if 0 <= start <= each.start < start + len(text)]
        return inside if inside and (inside[0].start, inside[-1].end) == (start, start + len(text)) else []

    def take_limit(self) -> int | None:
        """The number in "the top 5" or "name three diseases"."""
        for at, (before, token) in enumerate(zip(self.tokens, self.tokens[1:], strict=False), 2):
            counts = self.cues_of(at, at + 2) & {*KINDS, Cue.DIFFERENTIAL, Cue.MAYBE, Cue.TERM, Cue.FILLER}
            is_limit = before.word in _BEFORE_A_LIMIT and (counts or before.word == "top")
            if is_limit and token.is_free and token.number and token.number <= 1000:
                self.take([before, token] if before.word == "first" else [token])
                return token.number
        return None

    def quote(self, at: int, end: int) -> str:
        return self.text[self.tokens[at].start : self.tokens[end - 1].end]

    def phrase_at(self, at: int) -> str:
        """A cue's words."""
        end, starts = at + 1, {each.at for each in self.mentions}
        while end < len(self.tokens) and self.tokens[end].taken and end not in starts:
            end += 1
        return self.quote(at, end)

    def word_at(self, at: int) -> str:
        return self.tokens[at].word if 0 <= at < len(self.tokens) else ""

    def has(self, *cues: Cue) -> bool:
        return any(each.cue in cues for each in self.tokens)

    def says(self, *words: str) -> bool:
        """Outside the names of concepts."""
        named = {at for each in self.mentions for at in range(each.at, each.end)}
        return any(each.word in words and at not in named for at, each in enumerate(self.tokens))

    def places(self, *cues: Cue) -> list[int]:
        return [at for at, each in enumerate(self.tokens) if each.cue in cues]

    def cues_of(self, at: int, end: int) -> set[Cue | None]:
        return {each.cue for each in self.tokens[at:end]}

    @property
    def unknown(self) -> list[int]:
        return [at for at, each in enumerate(self.tokens) if each.is_free]

    @property
    def ontologies(self) -> list[str]:
        return list(dict.fromkeys(each.ontology for each in self.tokens if each.ontology))

    @property
    def last_sentence(self) -> int:
        """Where it starts."""
        starts = (at for at, each in enumerate(self.tokens) if each.is_word and self.word_at(at - 1) in STOPS)
        return max(starts, default=0)

    @property
    def is_yes_or_no(self) -> bool:
        if _INDIRECT.search(self._words):
            return True
        opens = any(
            each.word in {*AUXILIARIES, "any"} and self.word_at(at + 1) not in ("you", "i")
            for at, each in enumerate(self.tokens)
            if not self.word_at(at - 1)[:1].isalnum()
        )
        return opens and not self.has(Cue.WHICH, Cue.COUNT, Cue.FREQUENCY, Cue.WHEN)

    @property
    def _words(self) -> str:
        return " ".join(each.word for each in self.tokens)

    @property
    def asks_for_patients(self) -> bool:
        return bool(_FOR_PATIENTS.search(self._words))

    @property
    def seeks_care(self) -> bool:
        """As "What helps with X?", "What do you take for X?" and "What test confirms X?" do."""
        first = self.mentions[0].at
        return bool(_FOR_CARE.search(" ".join(each.word for each in self.tokens[:first])))

    @property
    def asks_twice(self) -> bool:
        """As "What is X and how is it inherited?" and "the symptoms and genes of X" do."""
        if _SECOND_QUESTION.search(self._words):
            # Each phenotype comes with its frequency.
            return not (self.has(Cue.FREQUENCY) and self.has(Cue.PHENOTYPE))
        threes = zip(self.tokens, self.tokens[1:], self.tokens[2:], strict=False)
        return any(
            joint.word == "and"
            and Cue.GENE in (pair := {one.cue, other.cue})
            and pair & {*KINDS} > {Cue.GENE}
            for one, joint, other in threes
        )

    @property
    def is_list(self) -> bool:
        """Whether its mentions are only set side by side."""
        gaps = (self.tokens[one.end : other.at] for one, other in pairwise(self.mentions))
        return all(each.word in (",", "and", "or", "the") for gap in gaps for each in gap)

    @property
    def asks_for_any(self) -> bool:
        """As "Are there diseases with X?" does, which a list answers."""
        return self.says("there", "any") and bool(self.asked)

    @property
    def asked(self) -> list[Cue]:
        """The kind that is asked for, and then those that lead from it to what was named."""
        placed = [(at, kind) for kind in KINDS for at in self.places(kind) if not self._is_label(at)]
        for mention in self.mentions:
            # "Liver diseases" is a name, and asks for diseases too.
            last = self.word_at(mention.end - 1)
            opens = self.cues_of(mention.at - 1, mention.at) & {Cue.WHICH, Cue.COUNT}
            if last.endswith("s") and (opens or len(self.mentions) > 1):
                placed += [(mention.end - 1, kind) for kind in KINDS if cue_of(last) is kind]
        placed.sort()
        openings = self.places(Cue.WHICH, Cue.COUNT)
        asking = (
            index for index, (at, _) in enumerate(placed) if any(0 < at - each <= 3 for each in openings)
        )
        start = next(asking, 0)
        return [kind for kind, _ in groupby(kind for _, kind in placed[start:] + placed[:start])]

    def _is_label(self, at: int) -> bool:
        """As in "the gene FBN1", "the FBN1 gene" and "mutations in FBN1"."""
        token = self.tokens[at]
        if token.cue is Cue.DISEASE and token.word.endswith("s"):
            return False
        for mention in self.mentions:
            between = self.tokens[min(at + 1, mention.end) : max(at, mention.at)]
            is_beside = token.cue in (Cue.GENE, Cue.CODE) and all(
                each.cue is token.cue or each.word in ("in", "of", "the") for each in between
            )
            if list(mention.by_kind) == [token.cue] and (is_beside or not between):
                return True
        return False
