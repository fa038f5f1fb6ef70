"""From a question about concepts to calls of tools."""

from dataclasses import replace
from functools import partial, reduce

from nosograph.reasoning.ask import ontology_tools as links
from nosograph.reasoning.ask import statement_tools as statements
from nosograph.reasoning.ask.facts import kind_of
from nosograph.reasoning.ask.inquiry import Tool
from nosograph.reasoning.ask.names import stems_in
from nosograph.reasoning.ask.question import KINDS, Mention
from nosograph.reasoning.ask.result import Declined, Result, concepts, joined
from nosograph.reasoning.ask.route import Route
from nosograph.reasoning.ask.subgraph import subgraph
from nosograph.reasoning.ask.vocabulary import Cue

DISEASE, PHENOTYPE, GENE, CODE = KINDS
# By the kind that a chain leads to first: how best to read a name that several kinds have.
_READINGS = {
    DISEASE: (GENE, PHENOTYPE, DISEASE, CODE),
    PHENOTYPE: (DISEASE, GENE, PHENOTYPE, CODE),
    GENE: (DISEASE, PHENOTYPE, GENE, CODE),
    CODE: (PHENOTYPE, CODE, DISEASE),
}
_IN_A_HIERARCHY = (PHENOTYPE, Cue.TERM, CODE)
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
_HIERARCHY = (Cue.PARENT, Cue.ANCESTOR, Cue.CHILD, Cue.DESCENDANT, Cue.UNDER, Cue.SIBLING)
_OPPOSITE: dict[Tool, Tool] = {links.parents: links.children, links.ancestors: links.descendants}
_OPPOSITE |= {lower: upper for upper, lower in _OPPOSITE.items()}
_ALWAYS, _USUALLY, _RARELY = (0.99, 1.0), (0.8, 1.0), (0.0, 0.3)


class ConceptRoute(Route):
    def answer(self) -> Result:
        for route in (self._own_relation, self._pair, self._property, self._hierarchy, self._code, self._chain):
            if result := route():
                return result
        if self.question.is_yes_or_no and not self.has(Cue.DEFINE, Cue.TERM) or self.has(Cue.HAVE, Cue.CAUSE) and not self.has(Cue.DEFINE, Cue.TERM):
            raise Declined("No tool answers it.")
        self.serve(is_strict=True)
        asked = self.question.kinds
        return self._each(statements.describe, *asked, PHENOTYPE, DISEASE, GENE)

    def _each(self, tool: Tool, *preferred: Cue) -> Result:
        results = [self.call(tool, self._in_ontology(self.read_as(each, *preferred))) for each in self.mentions]
        return results[0] if len(results) == 1 else joined(self.facts, results, self.inquiry.top_k)

    def _in_ontology(self, given: Result) -> Result:
        """Those of the ontology that the question names, if there are any."""
        ids = [each for each in given.paths if each.partition(":")[0] in self.question.ontologies]
        return concepts(self.facts, ids) if ids else given

    def _own_relation(self) -> Result | None:
        tokens = self.question.tokens
        for kind in self.facts.own_types if len(self.mentions) <= 2 else ():
            stems = set(stems_in(kind.casefold().split("_")))
            saying = [each for each in tokens if not each.taken and stems & set(stems_in([each.word]))]
            given = [concepts(self.facts, each.ids) for each in self.mentions]
            is_there = any(self.facts.leaving(id_, kind) or self.facts.arriving(id_, kind) for id_ in given[0].paths)
            if stems and stems <= set(stems_in(each.word for each in saying)) and is_there:
                for each in saying:
                    each.cue = Cue.HAVE
                self.serve(Cue.BEYOND, Cue.COUNT)
                return self.call(statements.related, kind, *given)
        return None

    def _pair(self) -> Result | None:
        question = self.question
        if len(self.mentions) > 2 and self.has(Cue.CONNECT) and not question.kinds:
            self.serve()
            return self.call(subgraph, *(self.read_as(each, DISEASE, PHENOTYPE) for each in self.mentions))
        if len(self.mentions) < 2:
            return None
        first, *rest = self.mentions
        if self.has(Cue.COMPARE) and len(rest) == 1:
            self.serve(Cue.COMPARE, Cue.SIMILAR)
            return self._compared(first, rest[0])
        is_how = question.tokens[0].word == "how" and question.says("related", "connected", "linked", "associated")
        if (self.has(Cue.CONNECT) or is_how) and not question.is_yes_or_no and not question.asked:
            self.serve()
            return self.call(subgraph, *(self.read_as(each, DISEASE, PHENOTYPE) for each in self.mentions))
        is_bare = not question.kinds and not self.has(Cue.WHICH, Cue.COUNT, Cue.DEFINE, Cue.SYNONYM, Cue.INHERITANCE, *_HIERARCHY)
        is_either = self.has(Cue.OR) and all(self.facts.kind(each) is PHENOTYPE for each in rest[0].ids) and self.has(Cue.INHERITANCE)
        if not (question.is_yes_or_no or self.has(Cue.FREQUENCY) or is_bare or is_either) or question.asks_for_any:
            return None
        if self.has(Cue.SHARED) and question.kinds and all(self.kind_of(each, DISEASE) is DISEASE for each in self.mentions):
            return None
        self.serve(Cue.FREQUENCY, Cue.INHERITANCE, Cue.PARENT, Cue.ANCESTOR, Cue.NOT, Cue.ALWAYS, Cue.ONSET)
        # "Are fever and rash seen in X?" has its subject last.
        is_list = len(rest) > 1 and self.kind_of(first, DISEASE, GENE) is self.kind_of(rest[0], DISEASE, GENE)
        pairs = [(each, rest[-1]) for each in self.mentions[:-1]] if is_list else [(first, each) for each in rest]
        results = [self._checked(*each) for each in pairs]
        if self.has(Cue.NOT, Cue.ALWAYS, Cue.FREQUENCY) or len(results) > 1:
            # A bare yes or no could be read either way.
            results = [replace(each, text=each.text.removeprefix("Yes. ").removeprefix("No. ")) for each in results]
        return joined(self.facts, results, None)

    def _checked(self, first: Mention, second: Mention) -> Result:
        kinds = [{self.kind_of(each, kind) for kind in (*KINDS, Cue.TERM)} for each in (first, second)]
        shared = [each for each in _IN_A_HIERARCHY if each in kinds[0] & kinds[1]]
        is_linking = self.has(Cue.HAVE, Cue.CAUSE, Cue.FREQUENCY) or self.question.says("symptom", "sign", "feature")
        if self.has(*_HIERARCHY) or (shared and not is_linking and not self.has(Cue.MAP)):
            pair = [self.read_as(each, *shared) if shared else concepts(self.facts, each.ids or each.family) for each in (first, second)]
            if not shared and not self.has(*_HIERARCHY[:2]) and DISEASE in kinds[0] and PHENOTYPE in kinds[1]:
                return self.call(statements.check, *pair)
            is_reversed = self.has(Cue.PARENT, Cue.ANCESTOR) and not self.has(Cue.UNDER)
            return self.call(statements.is_a, *(pair[::-1] if is_reversed else pair))
        for one, other in ((GENE, DISEASE), (DISEASE, PHENOTYPE), (GENE, PHENOTYPE), (CODE, PHENOTYPE), (CODE, CODE)):
            is_mapping = self.has(Cue.MAP) or first.is_id or second.is_id
            for left, right in ((one, other), (other, one)) if one is not CODE or is_mapping else ():
                if left in kinds[0] and right in kinds[1]:
                    return self.call(statements.check, self.read_as(first, left), self.read_as(second, right))
        if self.has(Cue.CAUSE, Cue.FREQUENCY) or not self.question.says("related", "connected", "linked", "relate"):
            raise Declined("It has no links between concepts of those kinds.")
        return self.call(subgraph, self.read_as(first, DISEASE), self.read_as(second, DISEASE))

    def _compared(self, first: Mention, second: Mention) -> Result:
        if any(self.kind_of(each, DISEASE) is not DISEASE for each in (first, second)):
            return self._each(statements.describe, PHENOTYPE)
        ours, theirs = (self.call(links.phenotypes, self.read_as(each, DISEASE)) for each in (first, second))
        parts = [(links.without, ours, theirs), (links.without, theirs, ours), (links.both, ours, theirs)]
        return joined(self.facts, [self.call(*each) for each in parts], self.inquiry.top_k or 15)

    def _property(self) -> Result | None:
        kinds = self.question.kinds
        if self.has(Cue.INHERITANCE, Cue.ONSET) and DISEASE not in self.question.asked[:1]:
            self.serve(Cue.INHERITANCE, Cue.ONSET, Cue.WHEN, Cue.FIRST)
            if all(self.kind_of(each, DISEASE) is DISEASE for each in self.mentions):
                return self._each(links.inheritance if self.has(Cue.INHERITANCE) else links.onset, DISEASE)
            return self.call(links.inheritance if self.has(Cue.INHERITANCE) else links.onset, self._walked([DISEASE]))
        if self.has(Cue.CROSS_REFERENCE):
            self.serve(Cue.CROSS_REFERENCE)
            return self._each(statements.cross_references, PHENOTYPE, Cue.TERM)
        is_name_asked = self.mentions[0].is_id and not self.question.says("else", "also", "other")
        if self.has(Cue.SYNONYM) and not (self.question.says("called") and (is_name_asked or kinds)):
            self.serve()
            return self._each(statements.synonyms, PHENOTYPE, DISEASE)
        return None

    def _hierarchy(self) -> Result | None:
        question, (mention, *others) = self.question, self.mentions
        if not self.has(*_HIERARCHY) or others:
            return None
        given = self.read_as(mention, *question.asked[:1], *_IN_A_HIERARCHY)
        kind = self.facts.kind(next(iter(given.paths)))
        if question.asked and question.asked[0] is not kind and not (mention.is_id and question.asked[0] is CODE):
            return None
        self.serve(*_HIERARCHY, Cue.COUNT)
        if self.has(Cue.SIBLING):
            family = self.call(links.children, self.call(links.parents, given))
            return self.call(links.without, family, replace(given, about="itself"))
        is_all = question.says("all", "every", "total") and not self.has(Cue.DIRECT)
        tool: Tool = links.children if self.has(Cue.DIRECT) or (self.has(Cue.CHILD) and not is_all) else links.descendants
        place = question.places(*_HIERARCHY)[0]
        if self.has(Cue.PARENT) or (self.has(Cue.ANCESTOR) and not self.has(Cue.CHILD, Cue.DESCENDANT, Cue.UNDER)) or question.says("chapter"):
            tool = links.ancestors if is_all or not self.has(Cue.PARENT) else links.parents
            # "What is X the parent of?"
            if place >= mention.end and [each.word for each in question.tokens[place + 1 : place + 2]] == ["of"]:
                tool = _OPPOSITE[tool]
        elif place >= mention.end and not self.has(Cue.CHILD, Cue.DESCENDANT) and not question.says("it"):
            tool = links.parents
        if kind is DISEASE and tool in (links.children, links.descendants):
            family = self.question.names.family(stems_in(each.word for each in question.tokens[mention.at : mention.end]))
            if family and not any(self.facts.arriving(each, "IS_A") for each in given.paths):
                return Result(dict.fromkeys(family, ()), f"whose names begin with '{mention.text}'", "disease")
        return self.call(tool, given)

    def _code(self) -> Result | None:
        """The code for a name, and the terms for a code."""
        question, asked = self.question, self.question.asked
        if all(each.is_id and self.kind_of(each) in (CODE, Cue.TERM) for each in self.mentions):
            if asked in ([PHENOTYPE], [PHENOTYPE, CODE]) or (self.has(Cue.MAP) and DISEASE not in asked and GENE not in asked):
                self.serve(Cue.COUNT)
                return self._each(links.mappings)
            return None
        if asked[:1] != [CODE] and not (self.has(Cue.MAP) and asked in ([], [PHENOTYPE])):
            return None
        self.serve(Cue.COUNT)
        if len(self.mentions) > 1:
            return self._each(statements.describe, CODE) if all(self.kind_of(each, CODE) is CODE for each in self.mentions) else None
        (mention,) = self.mentions
        if asked == [PHENOTYPE] and not question.says("code"):
            return self._each(statements.describe, PHENOTYPE) if self.kind_of(mention, PHENOTYPE) is PHENOTYPE else self._each(links.mappings, CODE)
        has_code = self.kind_of(mention, CODE) is CODE
        if not has_code or self.has(Cue.MAP, Cue.COUNT) or question.says("codes"):
            mapped = self.call(links.mappings, self.read_as(mention, PHENOTYPE, CODE))
            if mapped.paths or mention.is_id:
                return mapped
        if has_code:
            return self._each(statements.describe, CODE)
        ontologies = [each for each in self.facts.ontologies if kind_of(each) is CODE]
        if not ontologies:
            raise Declined("No ICD is loaded.")
        close = self.call(statements.vector_search, mention.text, ontologies[0])
        return replace(close, remark="No code has that name or is mapped to it, so check these.")

    def _chain(self) -> Result | None:
        """Walks from what was named, through the kinds that the question mentions, to the one that it asks for."""
        question = self.question
        route = question.asked[::-1] or self._implied()
        if not route:
            return None
        readings = [self.kind_of(each, *_READINGS[route[0]]) for each in self.mentions]
        if route == [DISEASE] and set(readings) == {DISEASE, PHENOTYPE}:
            route = [PHENOTYPE]
            readings = [self.kind_of(each, *_READINGS[PHENOTYPE]) for each in self.mentions]
        if set(readings) == set(route) or (self.has(Cue.TERM) and route == [PHENOTYPE] and all(self.kind_of(each, PHENOTYPE) is PHENOTYPE for each in self.mentions)):
            if route == [PHENOTYPE] and not question.says("hpo", "hp", "phenotype") and not self.has(Cue.TERM):
                raise Declined("That is a phenotype in the graph, and only diseases have phenotypes.")
            return None
        if question.is_yes_or_no and not question.asks_for_any and not self.has(Cue.SHARED):
            return None
        shares = self._shares() if route[-1] is PHENOTYPE else None
        is_denied = self.has(Cue.NOT) and len(self.mentions) == 1 and len(route) == 1 and {*readings, *route} == {DISEASE, PHENOTYPE}
        self.serve(
            Cue.COUNT,
            *([Cue.INHERITANCE] if route[-1] is DISEASE and len(self.mentions) >= 1 and not all(map(self.facts.is_finding, (i for each in self.mentions for i in each.ids))) else []),
            *([Cue.NOT] if is_denied or (any(self.negated(self.mentions)) and not self.negated(self.mentions)[0]) else []),
            *([Cue.OVER, Cue.BELOW, Cue.ALWAYS] if shares else []),
            *([Cue.FREQUENCY, Cue.MOST] if route[-1] is PHENOTYPE else []),
        )
        if is_denied:
            if route == [DISEASE] and self.has(Cue.COUNT):
                raise Declined("It cannot tell a finding that is absent from one that is not recorded.")
            return self._each(links.absent_phenotypes if route == [PHENOTYPE] else links.diseases_lacking, *readings)
        result = self._walked(route)
        if shares:
            result = self.call(links.by_frequency, result, *shares)
        for ontology in question.ontologies:
            if kind_of(ontology) is DISEASE and route[-1] is DISEASE and len(question.ontologies) == 1:
                result = self.call(links.from_ontology, result, ontology)
        return result

    def _implied(self) -> list[Cue]:
        """What is asked for where no word says so, as in "What causes X?"."""
        question, mention = self.question, self.mentions[0]
        if self.has(Cue.DEFINE, Cue.TERM) or not self.has(Cue.HAVE, Cue.CAUSE, Cue.CONNECT, Cue.SHARED):
            return []
        kinds = {self.kind_of(each, DISEASE, GENE, PHENOTYPE) for each in self.mentions}
        causes = question.places(Cue.CAUSE)
        is_passive = question.says("by", "due", "from")
        wants_cause = bool(causes) and (causes[0] < mention.at) != is_passive
        if DISEASE in kinds:
            return [GENE if wants_cause else PHENOTYPE] if len(kinds) == 1 or not wants_cause else [DISEASE]
        if causes and not wants_cause and PHENOTYPE in kinds:
            raise Declined("It does not say what a phenotype leads to.")
        return [DISEASE]

    def _shares(self) -> tuple[float, float] | None:
        for token in self.question.tokens:
            if token.word.endswith("%"):
                token.taken, share = True, float(token.word[:-1]) / 100
                if self.has(Cue.OVER, Cue.BELOW):
                    margin = 0 if self.question.says("at") else 1e-6
                    return (0.0, share - margin) if self.has(Cue.BELOW) else (share + margin, 1.0)
                return share, share
        if self.has(Cue.ALWAYS):
            return _USUALLY if self.question.says("very") else _ALWAYS
        return _RARELY if self.has(Cue.RARELY) else None

    def _walked(self, route: list[Cue]) -> Result:
        mentions = self.mentions
        kinds = [self.kind_of(each, *_READINGS[route[0]]) for each in mentions]
        organs = []
        if route[-1] is PHENOTYPE and PHENOTYPE in kinds:
            # "The eye findings of X" names a part of the answer, not where to start.
            if len(route) == 1 or kinds[0] is PHENOTYPE and len(set(kinds)) > 1:
                organs = [self.read_as(each, PHENOTYPE) for each, kind in zip(mentions, kinds, strict=True) if kind is PHENOTYPE]
                mentions = [each for each, kind in zip(mentions, kinds, strict=True) if kind is not PHENOTYPE]
                kinds = [each for each in kinds if each is not PHENOTYPE]
        if not mentions or any(kind is Cue.TERM or (kind is CODE and not each.is_id) for each, kind in zip(mentions, kinds, strict=True)):
            raise Declined("It has that concept, but no such links from it.")
        starts = [self._in_ontology(self.read_as(each, kind)) for each, kind in zip(mentions, kinds, strict=True)]
        # Diseases are combined by what they lead to; anything else by its diseases.
        meeting = route[-1] if set(kinds) == {DISEASE} else route[0] if len(mentions) == 1 or route[-1] is CODE else DISEASE
        before = route if set(kinds) == {DISEASE} else [meeting]
        result = self._combined(mentions, [self._along(each, kind, before) for each, kind in zip(starts, kinds, strict=True)], kinds)
        if set(kinds) != {DISEASE}:
            result = self._along(result, meeting, route[route.index(meeting) :] if meeting in route else route[-1:])
        elif route[-1] is DISEASE:
            result = reduce(partial(self.call, links.without), (replace(each, about="that disease itself") for each in starts), result)
        if organs:
            result = self.call(links.under, result, concepts(self.facts, (id_ for each in organs for id_ in each.paths)))
        return result

    def _along(self, result: Result, kind: Cue, route: list[Cue]) -> Result:
        at = _LINE.index(kind)
        for target in map(_LINE.index, route):
            while at != target:
                following = at + (1 if target > at else -1)
                result = self.call(_STEPS[_LINE[at], _LINE[following]], result)
                at = following
        return result

    def _combined(self, mentions: list[Mention], results: list[Result], kinds: list[Cue]) -> Result:
        """ "Or" binds closer than "and"."""
        denied = self.negated(mentions)
        is_union = len(set(kinds)) == 1 and kinds[0] in (DISEASE, GENE) and not self.has(Cue.SHARED) and not self.question.says("common")
        groups: list[tuple[Result, bool]] = []
        for at, result in enumerate(results):
            rest = self.question.tokens[mentions[at - 1].end : mentions[-1].at] if at else []
            joint = next((each for each in rest if each.cue is Cue.OR or each.word not in (",",) and not each.taken), None)
            is_or = is_union or bool(joint and joint.cue is Cue.OR)
            if groups and is_or and denied[at] == groups[-1][1]:
                groups[-1] = (self.call(links.either, groups[-1][0], result), denied[at])
            else:
                groups.append((result, denied[at]))
        combined = groups[0][0]
        for result, is_denied in groups[1:]:
            combined = self.call(links.without if is_denied else links.both, combined, result)
        return combined
