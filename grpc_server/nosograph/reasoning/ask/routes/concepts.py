"""Questions about a concept itself: what it is, its names, its codes, its place in the hierarchy."""

from dataclasses import replace

from nosograph.ontology.release import IS_A
from nosograph.reasoning.ask.facts import kind_of
from nosograph.reasoning.ask.inquiry import Tool
from nosograph.reasoning.ask.language.names import stems_in
from nosograph.reasoning.ask.language.question import Mention
from nosograph.reasoning.ask.language.vocabulary import CODE, DISEASE, GENE, PHENOTYPE, Cue
from nosograph.reasoning.ask.result import Declined, Result, concepts
from nosograph.reasoning.ask.routes.route import HIERARCHY, IN_A_HIERARCHY, Route
from nosograph.reasoning.ask.tools import links, statements


class OwnRelationRoute(Route):
    """A relationship type of the user's, such as TREATS, is asked for by its words."""

    def answer(self) -> Result | None:
        given = [concepts(self.facts, each.ids) for each in self.mentions]
        for kind in self.facts.own_types if len(given) <= 2 else ():
            stems = set(stems_in(kind.casefold().split("_")))
            saying = [
                each for each in self.question.tokens if not each.taken and stems & set(stems_in([each.word]))
            ]
            is_there = any(
                self.facts.leaving(id_, kind) + self.facts.arriving(id_, kind) for id_ in given[0].paths
            )
            if is_there and saying and stems <= set(stems_in(each.word for each in saying)):
                self.question.take(saying)
                self.question.take([each for each in self.question.tokens if each.word in ("drug", "drugs")])
                self.serve(Cue.COUNT)
                return self.call(statements.related, kind, *given)
        return None


class PropertyRoute(Route):
    def answer(self) -> Result | None:
        if self.has(Cue.INHERITANCE, Cue.ONSET) and self.all_can_be(DISEASE):
            self.serve(Cue.INHERITANCE, Cue.ONSET, Cue.WHEN, Cue.FIRST)
            tool = links.inheritance if self.has(Cue.INHERITANCE) else links.onset
            return self.joined(*(self.of_disease(tool, each) for each in self.mentions))
        if self.has(Cue.CROSS_REFERENCE):
            self.serve(Cue.CROSS_REFERENCE)
            return self.for_each(statements.cross_references, PHENOTYPE, Cue.TERM)
        wants_title = self.says("called") and not self.says("else", "also", "other")
        if self.has(Cue.SYNONYM) and not wants_title:
            self.serve()
            return self.for_each(statements.synonyms, PHENOTYPE, DISEASE)
        return None


class HierarchyRoute(Route):
    def answer(self) -> Result | None:
        asked = self.question.asked[:1]
        if not self.has(*HIERARCHY) or len(self.mentions) > 1:
            return None
        (mention,) = self.mentions
        has_types = self.has(Cue.CHILD) and mention.can_be(DISEASE)
        kind = mention.kind(*asked, *([PHENOTYPE, DISEASE] if has_types else IN_A_HIERARCHY))
        if asked not in ([], [kind]) and not (kind is CODE and mention.is_id):
            return None
        self.serve(*HIERARCHY, Cue.COUNT)
        given = self.read_as(mention, kind)
        if self.has(Cue.SIBLING):
            family = self.call(links.children, self.call(links.parents, given))
            return self.call(links.without, family, replace(given, about="itself"))
        tool = self._direction(mention)
        is_flat = not any(
            self.facts.leaving(each, IS_A) + self.facts.arriving(each, IS_A) for each in given.paths
        )
        if not is_flat:
            return self.call(tool, given)
        if tool in (links.children, links.descendants) and (types := self.types_of(mention)).paths:
            return types
        raise Declined("That concept is in no hierarchy.")

    def _direction(self, mention: Mention) -> Tool:
        place = self.question.places(*HIERARCHY)[0]
        is_after = place >= mention.end
        is_all = self.says("all", "every", "total", "organ", "system")
        down = (
            links.children
            if self.has(Cue.DIRECT) or (self.has(Cue.CHILD) and not is_all)
            else links.descendants
        )
        up = links.ancestors if is_all or self.has(Cue.ANCESTOR) else links.parents
        if self.has(Cue.PARENT) or self.says("chapter") or not self.has(Cue.CHILD, Cue.DESCENDANT, Cue.UNDER):
            if self.has(Cue.PARENT) and not is_all and not self.says("top", "root"):
                up = links.parents
            # "What is X the parent of?"
            return links.children if is_after and self.question.word_at(place + 1) == "of" else up
        # "What is X a type of?"
        is_own_place = not self.has(Cue.CHILD, Cue.DESCENDANT) or self.question.word_at(place + 1) == "of"
        return up if is_after and is_own_place and not self.says("it") else down


class CodeRoute(Route):
    """The terms for a code, and the code for a name."""

    def answer(self) -> Result | None:
        asked = self.question.asked
        if all(each.is_id and each.kind() in (CODE, Cue.TERM) for each in self.mentions):
            if DISEASE in asked or GENE in asked or not (PHENOTYPE in asked or self.has(Cue.MAP)):
                return None
            self.serve(Cue.COUNT)
            return self.for_each(links.mappings)
        if not self.question.is_list or (asked[:1] != [CODE] and not (self.has(Cue.MAP) and not asked)):
            return None
        self.serve(Cue.COUNT)
        return self.joined(*map(self._code_for, self.mentions))

    def _code_for(self, mention: Mention) -> Result:
        if not mention.can_be(CODE) or self.has(Cue.MAP, Cue.COUNT) or self.says("codes"):
            mapped = self.call(links.mappings, self.read_as(mention, PHENOTYPE, CODE))
            if mapped.paths or mention.is_id:
                return mapped
        if mention.can_be(CODE):
            return self.call(statements.describe, self.read_as(mention, CODE))
        if not (ontologies := [each for each in self.facts.ontologies if kind_of(each) is CODE]):
            raise Declined("No ICD is loaded.")
        close = self.call(statements.vector_search, mention.text, *ontologies)
        return replace(close, remark="No code has that name or is mapped to it, so check these.")


class DescriptionRoute(Route):
    def answer(self) -> Result | None:
        is_other = (
            self.question.is_yes_or_no
            or self.has(Cue.HAVE, Cue.CAUSE, Cue.PATIENTS)
            or self.says("how", "where")
            or (self.question.seeks_care and not self.question.ontologies)
        )
        if not self.question.is_list or (is_other and not self.has(Cue.DEFINE, Cue.TERM)):
            return None
        self.serve(is_strict=True)
        return self.for_each(statements.describe, *self.question.asked, PHENOTYPE, DISEASE, GENE)
