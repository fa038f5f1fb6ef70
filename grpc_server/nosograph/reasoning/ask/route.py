"""What all routes from a question to tools share."""

from collections.abc import Sequence
from dataclasses import replace

from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.leftovers import passed_over
from nosograph.reasoning.ask.question import Mention, Question
from nosograph.reasoning.ask.result import Declined, Result, concepts, counted
from nosograph.reasoning.ask.vocabulary import Cue

# These change what is asked, so a route that does not serve one must decline.
_DECISIVE = frozenset(
    {
        *(Cue.BEYOND, Cue.NOT, Cue.MOST, Cue.OVER, Cue.BELOW, Cue.ONSET, Cue.FREQUENCY, Cue.INHERITANCE, Cue.SEX),
        *(Cue.WHEN, Cue.BEFORE, Cue.AFTER, Cue.FIRST, Cue.LAST, Cue.ENCOUNTER, Cue.COMPARE, Cue.SIMILAR),
        *(Cue.ALWAYS, Cue.PARENT, Cue.ANCESTOR, Cue.SIBLING, Cue.CROSS_REFERENCE, Cue.COUNT, Cue.DOCUMENTS),
    }
)


class Route:
    def __init__(self, inquiry: Inquiry, question: Question) -> None:
        self.inquiry, self.question, self.facts, self.call = inquiry, question, inquiry.facts, inquiry.call
        self.has, self.mentions = question.has, question.mentions

    def serve(self, *cues: Cue, is_strict: bool = False) -> None:
        """Declines unless these cues, and the harmless ones, account for the whole question."""
        question = self.question
        for token in question.tokens:
            if token.cue in _DECISIVE and token.cue not in cues:
                raise Declined(f"It holds nothing that answers '{question.phrase_of(token)}' here.")
        if words := passed_over(question, is_strict):
            if self.inquiry.llm:
                raise Declined(f"No route uses '{words[0]}'.")
            self.inquiry.remarks.append(f"Not taken into account: {', '.join(words)}.")

    def kind_of(self, mention: Mention, *preferred: Cue) -> Cue:
        kinds = [self.facts.kind(each) for each in mention.ids]
        if mention.family:
            kinds.append(Cue.DISEASE)
        return next((each for each in preferred if each in kinds), kinds[0])

    def read_as(self, mention: Mention, *preferred: Cue) -> Result:
        """The mention's concepts of the first of these kinds that it can be."""
        kind = self.kind_of(mention, *preferred)
        if ids := [each for each in mention.ids if self.facts.kind(each) is kind]:
            return concepts(self.facts, ids)
        family = concepts(self.facts, mention.family)
        if len(mention.family) <= 2:
            return family
        about = f"the {counted(len(mention.family), 'disease')} whose names begin with '{mention.text}'"
        return replace(family, about=about)

    def negated(self, mentions: Sequence[Mention]) -> list[bool]:
        """A denial reaches over a list, up to "but" or a word that affirms."""
        flags, is_denied, start = [], False, 0
        for mention in mentions:
            between = self.question.tokens[start : mention.at]
            if any(each.cue is Cue.NOT for each in between):
                is_denied = True
            elif any(each.cue is Cue.HAVE or each.word in ("but", "and", ".", ";") for each in between):
                is_denied = False
            flags.append(is_denied)
            start = mention.end
        return flags
