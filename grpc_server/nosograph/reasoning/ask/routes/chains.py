"""Walks from what a question names, through the kinds that it mentions, to the kind that it asks for."""

from dataclasses import replace

from nosograph.reasoning.ask.facts import kind_of
from nosograph.reasoning.ask.inquiry import Tool
from nosograph.reasoning.ask.language.question import Mention
from nosograph.reasoning.ask.language.vocabulary import CODE, DISEASE, GENE, PHENOTYPE, Cue
from nosograph.reasoning.ask.result import NO, YES, Declined, Result, concepts
from nosograph.reasoning.ask.routes.route import Route
from nosograph.reasoning.ask.tools import links
from nosograph.text.tokens import word_set

# By the kind that a chain leads to first: how best to read a name that several kinds have.
_READINGS = {
    DISEASE: (GENE, PHENOTYPE, DISEASE),
    PHENOTYPE: (DISEASE, GENE, PHENOTYPE),
    GENE: (DISEASE, PHENOTYPE, GENE),
    CODE: (PHENOTYPE, CODE, DISEASE),
}
# The kinds lie on a line, and a tool leads from each to the next.
_LINE = (CODE, PHENOTYPE, DISEASE, GENE)
_STEPS: dict[tuple[Cue, Cue], Tool] = {
    (CODE, PHENOTYPE): links.implied_phenotypes,
    (PHENOTYPE, CODE): links.mappings,
    (PHENOTYPE, DISEASE): links.diseases,
    (DISEASE, PHENOTYPE): links.phenotypes,
    (DISEASE, GENE): links.genes,
    (GENE, DISEASE): links.diseases,
}
_COURSE = word_set("happen happens look looks expect notice recognize recognise spot affect affects how")
_ALWAYS, _USUALLY, _RARELY = (0.99, 1.0), (0.8, 1.0), (0.0, 0.3)


class ChainRoute(Route):
    def answer(self) -> Result | None:
        question = self.question
        chain = question.asked[::-1] or self._implied()
        if not chain or (question.is_yes_or_no and not question.asks_for_any and not self.has(Cue.SHARED)):
            return None
        # The codes of all that goes with some diseases are no answer to anything.
        if chain[-1] is CODE and len(self.mentions) > 1:
            return None
        # "Which heart diseases come with Marfan syndrome?"
        if chain == [DISEASE] and self._kinds(chain) == {DISEASE, PHENOTYPE}:
            chain = [PHENOTYPE]
        wants_term = self.has(Cue.TERM) or self.says("hpo", "hp", "phenotype")
        if chain == [PHENOTYPE] and self.all_can_be(PHENOTYPE) and wants_term and not self.has(Cue.HAVE):
            return None
        if self._kinds(chain) == set(chain) and len(chain) == 1:
            if chain == [PHENOTYPE] and not self.has(Cue.DEFINE):
                raise Declined("That is a phenotype in the graph, and only diseases have phenotypes.")
            return None
        shares = self._shares() if chain[-1] is PHENOTYPE else None
        self._serve(chain[-1], bool(shares))
        if self.has(Cue.NOT) and len(self.mentions) == 1:
            return self._absent(chain)
        result = self._walked(chain)
        if not result.paths and chain == [GENE] and not question.asked:
            raise Declined("It has no gene for that disease, and knows no other causes.")
        if shares:
            result = self.call(links.by_frequency, result, *shares)
        if chain[-1] is DISEASE and [kind_of(each) for each in question.ontologies] == [DISEASE]:
            result = self.call(links.from_ontology, result, *question.ontologies)
        if self._wants_inheritance:
            result = self.call(links.inheritance, result)
        if question.is_yes_or_no:
            return self.judged([replace(result, verdict=YES if result.paths else NO)])
        return result

    def _kinds(self, chain: list[Cue]) -> set[Cue]:
        return {self._kind(each, chain) for each in self.mentions}

    def _kind(self, mention: Mention, chain: list[Cue]) -> Cue:
        # Aniridia is a disease with one gene, and a phenotype with many.
        wants_many = chain == [GENE] and self.says("genes")
        return mention.kind(*_READINGS[DISEASE if wants_many else chain[0]])

    @property
    def _wants_inheritance(self) -> bool:
        """Unless it names a mode, as in "inherited in a recessive way"."""
        names_mode = not all(self.facts.is_finding(id_) for each in self.mentions for id_ in each.ids)
        return self.has(Cue.INHERITANCE) and not names_mode

    def _serve(self, wanted: Cue, has_shares: bool) -> None:
        served = [Cue.COUNT]
        served += [Cue.INHERITANCE] * (wanted is DISEASE or not self._wants_inheritance)
        served += [Cue.NOT] * (len(self.mentions) == 1 or bool(self.denied))
        served += [Cue.FREQUENCY, Cue.MOST] * (wanted is PHENOTYPE)
        served += [Cue.OVER, Cue.BELOW, Cue.ALWAYS, Cue.RARELY] * has_shares
        self.serve(*served)

    def _implied(self) -> list[Cue]:
        """What is asked for where no word says so, as in "What causes X?"."""
        if self.has(Cue.DEFINE, Cue.TERM) or not self.has(Cue.HAVE, Cue.CAUSE, Cue.CONNECT, Cue.SHARED):
            return []
        if self._is_about_people or self.question.seeks_care:
            return []
        if self.says("where"):
            return [DISEASE] if self.all_can_be(PHENOTYPE) else []
        kinds = {each.kind(DISEASE, GENE, PHENOTYPE) for each in self.mentions}
        causes = self.question.places(Cue.CAUSE)
        is_passive = self.says("by", "due", "from", "effects")
        wants_cause = bool(causes) and (causes[0] < self.mentions[0].at) != is_passive
        if wants_cause and self.all_can_be(PHENOTYPE):
            return [DISEASE]
        if DISEASE in kinds:
            return [GENE if wants_cause else PHENOTYPE]
        if kinds == {PHENOTYPE} and (causes or self.says(*_COURSE)):
            raise Declined("It does not say what a phenotype is like, or what it leads to.")
        return [DISEASE]

    @property
    def _is_about_people(self) -> bool:
        """As "How many have X?", "Who gets X?" and "Will I get X?" are."""
        is_catching = self.says("get", "develop", "have", "got") and not self.says("what", "whats", "which")
        return self.has(Cue.COUNT) or self.question.word_at(0) == "who" or is_catching

    def _shares(self) -> tuple[float, float] | None:
        """The range of frequencies that was asked for."""
        for token in self.question.tokens:
            if token.word.endswith("%"):
                token.taken, share = True, float(token.word[:-1]) / 100
                margin = 0 if self.says("least", "most") else 1e-6
                if self.has(Cue.BELOW, Cue.UNDER):
                    return 0, share - margin
                return (share + margin, 1) if self.has(Cue.OVER) else (share, share)
        if self.has(Cue.ALWAYS):
            return _USUALLY if self.says("very") else _ALWAYS
        return _RARELY if self.has(Cue.RARELY) else None

    def _absent(self, chain: list[Cue]) -> Result:
        if len(chain) > 1 or {*chain, *self._kinds(chain)} != {DISEASE, PHENOTYPE}:
            raise Declined("It cannot tell what is absent from what is not recorded.")
        return self.for_each(
            links.absent_phenotypes if chain == [PHENOTYPE] else links.diseases_lacking, *self._kinds(chain)
        )

    def _walked(self, chain: list[Cue]) -> Result:
        read = [(each, self._kind(each, chain)) for each in self.mentions]
        # "The eye findings of X" and "the genes other than Y" narrow the answer, and are not where to start.
        is_part = chain[-1] is PHENOTYPE and (len(chain) == 1 or read[0][1] is PHENOTYPE)
        denied = self.denied
        narrowing = [
            each
            for each, kind in read
            if kind is chain[-1] and len(self._kinds(chain)) > 1 and (is_part or each in denied)
        ]
        starts = [(each, kind) for each, kind in read if each not in narrowing]
        if any(kind is Cue.TERM or (kind is CODE and not each.is_id) for each, kind in starts):
            raise Declined("It has that concept, but no such links from it.")
        if narrowing and len(starts) == 1 and self.says("share", "shared", "common") and self.has(Cue.SHARED):
            raise Declined(f"It has no disease by the name '{narrowing[0].text}'.")
        result = (
            self._from_diseases(starts, chain)
            if all(kind is DISEASE for _, kind in starts)
            else self._via_diseases(starts, chain)
        )
        for tool, is_denied in ((links.under, False), (links.outside, True)):
            ids = [
                id_ for each in narrowing if (each in denied) == is_denied for id_ in each.by_kind[chain[-1]]
            ]
            result = self.call(tool, result, concepts(self.facts, ids)) if ids else result
        return result

    def _from_diseases(self, starts: list[tuple[Mention, Cue]], chain: list[Cue]) -> Result:
        """Diseases are combined by what they lead to."""
        mentions = [each for each, _ in starts]
        onwards = chain[chain[0] is DISEASE :]
        step = GENE if onwards[0] is GENE else PHENOTYPE
        results = [
            self._along(self.of_disease(_STEPS[DISEASE, step], each), step, onwards) for each in mentions
        ]
        result = self.combined(mentions, results, is_union=not (self.has(Cue.SHARED) or self.says("common")))
        if chain[-1] is not DISEASE:
            return result
        itself = concepts(self.facts, (id_ for each in mentions for id_ in each.by_kind[DISEASE]))
        return self.call(links.without, result, replace(itself, about="that disease itself"))

    def _via_diseases(self, starts: list[tuple[Mention, Cue]], chain: list[Cue]) -> Result:
        """Anything else is combined by its diseases."""
        if len(starts) == 1:
            return self._along(self.read_as(*starts[0]), starts[0][1], chain)
        results = [self._along(self.read_as(each, kind), kind, [DISEASE]) for each, kind in starts]
        is_union = all(kind is GENE for _, kind in starts) and not self.has(Cue.SHARED)
        return self._along(
            self.combined([each for each, _ in starts], results, is_union), DISEASE, chain[-1:]
        )

    def _along(self, result: Result, kind: Cue, chain: list[Cue]) -> Result:
        at = _LINE.index(kind)
        for target in map(_LINE.index, chain):
            while at != target:
                following = at + (1 if target > at else -1)
                result = self.call(_STEPS[_LINE[at], _LINE[following]], result)
                at = following
        return result
