"""Reads a concept's title: what it says is there, what it denies, and what it leaves open."""

import re
from dataclasses import dataclass
from itertools import chain

from nosograph.mapping.decision import lexicon
from nosograph.mapping.decision.words import stem_set, stems
from nosograph.retrieval.trigrams import plain

_FILLER = re.compile(r"\b(?:other (?:and|or) unspecified|unspecified (?:and|or) other)\b")
_BEHAVIOR = re.compile(r"neoplasms? of (?:uncertain|unspecified|unknown)(?: or unknown)? behaviou?r")
_RESIDUAL = re.compile(r"\b(?:other(?! than)|not elsewhere classified|nec$|ill.defined)\b")
_NOTHING = re.compile(
    r"\b(?:not otherwise specified|(?:in (?:\w+ )*?(?:diseases?|disorders?|conditions?) )?"
    r"classified elsewhere|not specified as [^,]*|unspecified (?:as to|whether) [^,]*"
    r"|unspecified (?:site|side|part|stage|severity|organism|trimester|cause|origin|duration|degree)s?"
    r"|(?:site|side|part|stage|organism) (?:unspecified|not specified)|^syndrome of"
    r"|with or without [^,]*|including [^,]*)\b|\(s\)|'s\b"
)
# Words in brackets may be absent from a case, or are another name.
_BRACKETS = re.compile(r"\([^)]*\)|\[[^]]*\]")
_JOINED = re.compile(r"\b(\w{2,}o|non|pre|post|peri|intra|extra|supra|infra|sub|hyper|anti|semi)-(?=[a-z])")
_DENIAL = re.compile(
    r"\b(?:without|not|no|except|excluding|other than|but not|free of|negative for)\b(.*?)(?=,? with |,|$)"
)
_CLAUSE = re.compile(
    r"\b(with|due to|caused by|secondary to|associated with|complicated by|complicating|following|after"
    r"|resulting from|related to|causing)\b"
)
_PREPOSITION = re.compile(
    r"\b(?:of|in|at|on|to|by|for|from|into|during|involving|affecting|originating|occurring|arising)\b"
)
_OR = re.compile(r"\b(?:and/or|and|or)\b|/")
_ADJECTIVE = re.compile(r"(?:al|ic|ary|ous|ive|ed|ar|ile|acute|ant|ent|drug|pressure)$")
_LIGHT_HEADS = stem_set(lexicon.LIGHT_HEADS)
_PARTS = stem_set(lexicon.PARTS)
_DEVICES = stem_set(lexicon.DEVICES)
_UNREAL = stem_set(lexicon.UNREAL)


@dataclass(frozen=True, slots=True)
class Clause:
    """One finding of a title. Its phrases are the runs of words between prepositions and commas."""

    phrases: tuple[tuple[str, ...], ...]
    words: frozenset[str]

    def heads(self, phrase: int = 0) -> frozenset[str]:
        """The last word of a phrase, with those before it that a light word leaves the meaning to."""
        words = self.phrases[phrase]
        end = len(words) - 1
        while end > 0 and (words[end] in _LIGHT_HEADS or len(words[end]) == 1 or words[end].isdigit()):
            end -= 1
        return frozenset(words[end:])


@dataclass(frozen=True, slots=True)
class Statement:
    # Equal for titles that say the same: the words of each clause, and last those denied.
    key: tuple[frozenset[str], ...]
    # Every word that is not denied, alternatives included.
    words: frozenset[str]
    denied: frozenset[str]
    # What holds for every case. In a classification "and" means "or", so neither side does.
    clauses: tuple[Clause, ...]
    # "Other ..." and "not elsewhere classified": the rest of a group, and so never the group itself.
    residual: bool


def read_title(title: str) -> Statement:
    text = _NOTHING.sub("", _FILLER.sub("other", _BEHAVIOR.sub("other neoplasm", title.casefold())))
    text, residual = _RESIDUAL.subn("", _JOINED.sub(r"\1", _BRACKETS.sub("", text)))
    denied = frozenset(_stems(" ".join(_DENIAL.findall(text))))
    parts = _CLAUSE.split(_DENIAL.sub("", text) if denied else text)
    texts = parts[::2]
    said = [frozenset(_stems(_PREPOSITION.sub("", each))) for each in texts]
    clauses = []
    for before, each, after in zip(["", *parts[1::2]], texts, [*texts[1:], None], strict=True):
        # What came before a finding may be over, and "with A or with B" promises neither.
        if before in ("following", "after") or (after is not None and each.rstrip().endswith(" or")):
            break
        if clause := _clause(each):
            clauses.append(clause)
    return Statement(
        (*filter(None, said), denied), frozenset().union(*said), denied, tuple(clauses), bool(residual)
    )


def _stems(text: str) -> list[str]:
    return list(chain.from_iterable(map(stems, plain(text).split())))


def _clause(text: str) -> Clause | None:
    runs = _PREPOSITION.split(text)
    phrases: list[tuple[str, ...]] = []
    for index, run in enumerate(runs):
        for number, certain in enumerate(_certain_phrases(run)):
            words = tuple(_stems(certain))
            if index and index + 1 < len(runs) and words and words[-1] in _PARTS:
                # The neck of a femur is no neck, so it counts only together with what follows.
                runs[index + 1] = f"{certain} {runs[index + 1]}"
            elif words:
                phrases.append(words)
            elif index == number == 0:
                return None
        if phrases and not _DEVICES.isdisjoint(phrases[-1]):
            break
    # "Poisoning by, adverse effect of and underdosing of" lists whole findings.
    if not phrases or any(_OR.match(run.strip()) for run in runs) or not _UNREAL.isdisjoint(phrases[0]):
        return None
    return Clause(tuple(phrases), frozenset(chain.from_iterable(phrases)))


def _certain_phrases(run: str) -> list[str]:
    """The run's comma-separated phrases, less the alternatives in it."""
    sides = _OR.split(run)
    if len(sides) == 1:
        return run.split(",")
    first, (last, *trailing) = sides[0].split(","), sides[-1].split(",")
    # "Acute or chronic renal failure": the alternatives are adjectives, and what follows them is certain.
    if all(_ADJECTIVE.search(each.strip()) for each in first) and len(last.split()) > 1:
        return [last.split(maxsplit=1)[1], *trailing]
    return ["", *trailing]
