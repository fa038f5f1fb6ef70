"""Questions about how two or more named concepts stand to each other."""

from nosograph.reasoning.ask.language.question import Mention
from nosograph.reasoning.ask.language.vocabulary import CODE, DISEASE, GENE, PHENOTYPE, Cue
from nosograph.reasoning.ask.result import NO, Declined, Result, concepts, joined
from nosograph.reasoning.ask.routes.route import HIERARCHY, IN_A_HIERARCHY, Route
from nosograph.reasoning.ask.tools import links, statements
from nosograph.reasoning.ask.tools.subgraph import subgraph

DIFFERENCES_LISTED = 15
_LINKED_KINDS = ((GENE, DISEASE), (DISEASE, PHENOTYPE), (GENE, PHENOTYPE))
_SERVED = (
    Cue.FREQUENCY,
    Cue.INHERITANCE,
    Cue.PARENT,
    Cue.ANCESTOR,
    Cue.NOT,
    Cue.ALWAYS,
    Cue.RARELY,
    Cue.COUNT,
)
_NO_LINKS = "It has no links between concepts of those kinds."
_JOINED = ("related", "connected", "linked", "associated", "relate")


def _is_finding_and_disease(first: Mention, second: Mention) -> bool:
    return first.kind(GENE, PHENOTYPE) is PHENOTYPE and second.kind(PHENOTYPE, DISEASE) is DISEASE


class PairRoute(Route):
    def answer(self) -> Result | None:
        question = self.question
        if len(self.mentions) == 1 and self.says(
            "neighborhood", "neighbourhood", "neighbors", "neighbours", "subgraph"
        ):
            self.serve()
            return self._connected(*self.mentions)
        if len(self.mentions) < 2:
            return None
        if self.has(Cue.COMPARE) and len(self.mentions) == 2:
            return self._compared()
        is_how = question.word_at(0) == "how" and self.says(*_JOINED) and not self.has(Cue.FREQUENCY)
        if (self.has(Cue.CONNECT) or is_how) and not question.is_yes_or_no and not question.asked:
            self.serve()
            return self._connected(*self.mentions)
        is_bare = not question.asked and not self.has(
            Cue.WHICH, Cue.COUNT, Cue.DEFINE, Cue.SYNONYM, *HIERARCHY
        )
        is_share = self.has(Cue.FREQUENCY) or (self.has(Cue.COUNT) and self.says("patients", "people"))
        is_list = question.asks_for_any or (
            self.has(Cue.SHARED) and question.asked and self.all_can_be(DISEASE)
        )
        if is_list or self.says("should", "must") or not (question.is_yes_or_no or is_share or is_bare):
            return None
        self.serve(*_SERVED)
        first, second, *_ = self.mentions
        # "Are fever and rash seen in X?" has its subject last.
        subject = self.mentions[-1] if first.kind(DISEASE) is second.kind(DISEASE) else first
        if is_share and question.word_at(first.at - 1) == "with" and _is_finding_and_disease(first, second):
            raise Declined("It has how often a disease has a finding, and not the reverse.")
        pairs = [(each, subject) for each in self.mentions if each is not subject]
        results = [self._checked(*sorted(pair, key=lambda each: each.at)) for pair in pairs]
        return self.judged(results, is_plain=not is_share and not self._blames_a_finding(first, second))

    def _blames_a_finding(self, first: Mention, second: Mention) -> bool:
        """As "Does scoliosis cause Marfan syndrome?" does."""
        if not self.has(Cue.CAUSE):
            return False
        is_passive = self.says("by", "due", "from", "of")
        cause, effect = (second, first) if is_passive else (first, second)
        return _is_finding_and_disease(cause, effect)

    def _checked(self, first: Mention, second: Mention) -> Result:
        shared = [each for each in IN_A_HIERARCHY if first.can_be(each) and second.can_be(each)]
        has_disease = first.can_be(DISEASE) or second.can_be(DISEASE)
        if has_disease and shared == [CODE] and (first.can_be(PHENOTYPE) or second.can_be(PHENOTYPE)):
            shared = []
        is_linking = self.has(Cue.HAVE, Cue.CAUSE, Cue.FREQUENCY, Cue.MAP) or (
            has_disease and PHENOTYPE in self.question.asked
        )
        if shared and (self.has(*HIERARCHY) or not is_linking):
            # "Is ataxia worse than tremor?" and "Is scoliosis painful?" ask for no place in a hierarchy.
            if self.inquiry.passed_over or (first.end == second.at and not first.is_id):
                raise Declined(_NO_LINKS)
            pair = [self.read_as(each, *shared) for each in (first, second)]
            is_reversed = self.has(Cue.PARENT, Cue.ANCESTOR) and not self.has(Cue.UNDER)
            return self.call(statements.is_a, *(pair[::-1] if is_reversed else pair))
        if any(each.is_id and each.kind() in (CODE, Cue.TERM) for each in (first, second)) or self.has(
            Cue.MAP
        ):
            return self.call(statements.check, *(concepts(self.facts, each.ids) for each in (first, second)))
        for kinds in _LINKED_KINDS:
            for one, other in (kinds, kinds[::-1]):
                if first.can_be(one) and second.can_be(other):
                    result = self.call(
                        statements.check, self.read_as(first, one), self.read_as(second, other)
                    )
                    # Obesity is also a disease of OMIM, whose silence on diabetes says nothing.
                    if PHENOTYPE in shared and result.verdict == NO:
                        raise Declined(_NO_LINKS)
                    return result
        if self.has(*HIERARCHY) and first.is_id and second.is_id:
            return self.call(statements.is_a, self.read_as(first), self.read_as(second))
        if self.says(*_JOINED) or self.has(Cue.CONNECT):
            return self._connected(first, second)
        raise Declined(_NO_LINKS)

    def _connected(self, *mentions: Mention) -> Result:
        return self.call(subgraph, *(self.read_as(each, PHENOTYPE, DISEASE) for each in mentions))

    def _compared(self) -> Result:
        self.serve(Cue.COMPARE, Cue.SIMILAR)
        if not self.all_can_be(DISEASE):
            return self.for_each(statements.describe, PHENOTYPE)
        ours, theirs = (self.call(links.phenotypes, self.read_as(each, DISEASE)) for each in self.mentions)
        parts = [(links.without, ours, theirs), (links.without, theirs, ours), (links.both, ours, theirs)]
        return joined(
            self.facts, [self.call(*each) for each in parts], self.inquiry.top_k or DIFFERENCES_LISTED
        )
