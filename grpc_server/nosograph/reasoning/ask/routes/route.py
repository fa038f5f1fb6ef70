"""What all routes from a question to tools share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from nosograph.ontology.release import prefix_of
from nosograph.reasoning.ask.inquiry import Inquiry, Tool
from nosograph.reasoning.ask.language.leftovers import passed_over
from nosograph.reasoning.ask.language.names import NameFinder, stems_in, words_of
from nosograph.reasoning.ask.language.question import Mention, Question
from nosograph.reasoning.ask.language.vocabulary import QUANTIFYING, SHADING, Cue
from nosograph.reasoning.ask.result import Declined, Forbidden, Result, concepts, joined
from nosograph.reasoning.ask.tools import links
from nosograph.text.word_forms import ABNORMAL

# These change what is asked, so a route that does not serve one must decline.
_DECISIVE = frozenset(
    {
        *(Cue.BEYOND, Cue.NOT, Cue.MOST, Cue.OVER, Cue.BELOW, Cue.ONSET, Cue.FREQUENCY, Cue.INHERITANCE),
        *(Cue.SEX, Cue.RARELY),
        *(Cue.WHEN, Cue.BEFORE, Cue.AFTER, Cue.FIRST, Cue.LAST, Cue.ENCOUNTER, Cue.COMPARE, Cue.SIMILAR),
        *(Cue.ALWAYS, Cue.PARENT, Cue.ANCESTOR, Cue.SIBLING, Cue.CROSS_REFERENCE, Cue.COUNT, Cue.DOCUMENTS),
    }
)
_SHADING_CUES = (Cue.NOT, Cue.ALWAYS, Cue.RARELY, Cue.MOST, Cue.FIRST, Cue.LAST)
HIERARCHY = (Cue.PARENT, Cue.ANCESTOR, Cue.CHILD, Cue.DESCENDANT, Cue.UNDER, Cue.SIBLING)
_HARMING = ("affect", "involv", "damag", "impact", "caus", "associat", "link")
_AFFIRMING = (Cue.HAVE, Cue.CAUSE, Cue.WHICH)
IN_A_HIERARCHY = (Cue.PHENOTYPE, Cue.TERM, Cue.CODE)


class Route(ABC):
    def __init__(self, inquiry: Inquiry, question: Question) -> None:
        self.inquiry, self.question, self.facts, self.call = inquiry, question, inquiry.facts, inquiry.call
        self.has, self.says, self.mentions = question.has, question.says, question.mentions

    @abstractmethod
    def answer(self) -> Result | None: ...

    def serve(self, *cues: Cue, is_strict: bool = False) -> None:
        """Declines unless these cues, and the harmless ones, account for the whole question."""
        question = self.question
        for at in question.places(*_DECISIVE.difference(cues)):
            raise Declined(f"It holds nothing that answers '{question.phrase_at(at)}' here.")
        self.pass_over(passed_over(question, is_strict))

    def pass_over(self, words: Sequence[str]) -> None:
        """A language model, where there is one, may know what to make of them."""
        if words and self.inquiry.llm:
            raise Declined(f"No route uses '{words[0]}'.")
        self.inquiry.passed_over += words

    def judged(self, results: Sequence[Result], is_plain: bool = True) -> Result:
        """With a yes or no only if the question asks no more than whether one fact holds."""
        asks_more = self.inquiry.passed_over or self.says(*SHADING, *QUANTIFYING) or self.has(*_SHADING_CUES)
        if is_plain and len(results) == 1 and not asks_more and not self._may_ask_for_health:
            return self.joined(*results)
        return self.joined(*(replace(each, verdict="") for each in results))

    @property
    def _may_ask_for_health(self) -> bool:
        """In "Can she walk?", a word stands for its abnormality, so that a yes would mean no."""

        def is_abnormal(words: Iterable[str]) -> bool:
            return ABNORMAL in stems_in(words)

        if self.has(Cue.PHENOTYPE) or is_abnormal(each.word for each in self.question.tokens if each.is_word):
            return False
        is_harm = any(each.word.startswith(_HARMING) for each in self.question.tokens)
        ids = (id_ for each in self.mentions if not each.is_id for id_ in each.by_kind.get(Cue.PHENOTYPE, ()))
        return not is_harm and any(is_abnormal(words_of(self.facts.concept(each).name or "")) for each in ids)

    def all_can_be(self, kind: Cue) -> bool:
        return all(each.can_be(kind) for each in self.mentions)

    def read_as(self, mention: Mention, *preferred: Cue) -> Result:
        """The mention's concepts of the first of these kinds that it can be, in the ontology that was asked for."""
        kind = mention.kind(*preferred)
        ids = mention.by_kind[kind]
        ids = [each for each in ids if prefix_of(each) in self.question.ontologies] or ids
        result = concepts(self.facts, ids)
        return (
            self.types_of(mention) if kind is Cue.DISEASE and mention.is_family and len(ids) > 2 else result
        )

    def types_of(self, mention: Mention) -> Result:
        """OMIM and Orphanet have no hierarchy, but name the types of a disease after it."""
        words = (each.word for each in self.question.tokens[mention.at : mention.end] if each.is_word)
        ids = [] if mention.is_id else NameFinder(self.facts).family(stems_in(words))
        return Result(dict.fromkeys(ids, ()), f"whose names begin with '{mention.text}'", "disease")

    def of_disease(self, tool: Tool, mention: Mention) -> Result:
        """Genes and inheritance are often recorded only for the types of a disease."""
        own, types = self.read_as(mention, Cue.DISEASE), self.types_of(mention)
        if types.paths.keys() <= own.paths.keys():
            return self.call(tool, own)
        try:
            result = self.call(tool, own)
        except Forbidden:
            raise
        except Declined:
            result = Result({})
        return result if result.paths else self.call(tool, types)

    def for_each(self, tool: Tool, *preferred: Cue) -> Result:
        return self.joined(*(self.call(tool, self.read_as(each, *preferred)) for each in self.mentions))

    def joined(self, *results: Result) -> Result:
        return joined(self.facts, results, self.inquiry.top_k)

    def combined(
        self, mentions: Sequence[Mention], results: Sequence[Result], is_union: bool = False
    ) -> Result:
        """By the words between the mentions, of which "or" binds closer than "and"."""
        groups: list[tuple[Result, bool]] = []
        for at, (mention, result) in enumerate(zip(mentions, results, strict=True)):
            is_denied = mention in self.denied
            onwards = self.question.tokens[mentions[at - 1].end : mentions[-1].at]
            joint = next((each for each in onwards if each.word != "," and not each.taken), None)
            if groups and is_denied == groups[-1][1] and (is_union or (joint and joint.cue is Cue.OR)):
                result = self.call(links.either, groups.pop()[0], result)
            groups.append((result, is_denied))
        (whole, is_denied), *rest = groups
        if is_denied:
            raise Declined("It cannot tell what is absent from what is not recorded.")
        for result, is_denied in rest:
            whole = self.call(links.without if is_denied else links.both, whole, result)
        return whole

    @cached_property
    def denied(self) -> list[Mention]:
        """A denial reaches over a list, up to "but" or a word that affirms."""
        denied, is_denied, start = [], False, 0
        for mention in self.mentions:
            between = self.question.tokens[start : mention.at]
            if any(each.cue is Cue.NOT for each in between):
                is_denied = True
            elif any(each.cue in _AFFIRMING or each.word in ("but", "and", ".", ";") for each in between):
                is_denied = False
            denied += [mention] * is_denied
            start = mention.end
        return denied
