"""Questions that search the graph, or that are about all of it."""

from nosograph.diagnosis.knowledge import CAUSES, HAS
from nosograph.graph.names import quoted
from nosograph.reasoning.ask.facts import LABELS, kind_of
from nosograph.reasoning.ask.language.names import NameFinder
from nosograph.reasoning.ask.language.vocabulary import CODE, DISEASE, GENE, PHENOTYPE, Cue
from nosograph.reasoning.ask.result import Declined, Result
from nosograph.reasoning.ask.routes.route import Route
from nosograph.reasoning.ask.tools.cypher import cypher, labels
from nosograph.reasoning.ask.tools.diagnosis import similar_diseases
from nosograph.reasoning.ask.tools.statements import ontologies, vector_search

_LINKS = {frozenset((DISEASE, PHENOTYPE)): HAS, frozenset((DISEASE, GENE)): CAUSES}
LEADERS = 5


class SearchRoute(Route):
    def answer(self) -> Result | None:
        question = self.question
        named = [at for each in self.mentions for at in range(each.at, each.end)]
        is_similar = self.has(Cue.SIMILAR) and not self.has(Cue.COMPARE)
        if (
            is_similar
            and self.mentions
            and all(each.kind(PHENOTYPE, DISEASE) is DISEASE for each in self.mentions)
        ):
            self.serve(Cue.SIMILAR, Cue.MOST)
            return self.for_each(similar_diseases, DISEASE)
        wants_name = question.asked[:1] == [CODE] or (self.has(Cue.TERM) and self.says("for"))
        inside = [*question.unknown, *named] if is_similar else self._description() if wants_name else []
        if not inside:
            return None
        text = question.quote(min(inside), max(inside) + 1)
        question.take(question.tokens[min(inside) : max(inside) + 1])
        self.serve(Cue.SIMILAR, Cue.MOST)
        # Names are embedded on first use, which takes long, so others are searched only on request.
        kinds = question.asked[:1] or [PHENOTYPE, Cue.TERM]
        asked = [name for name in self.facts.ontologies if kind_of(name) in kinds]
        return self.call(vector_search, text, *(question.ontologies or asked))

    def _description(self) -> list[int]:
        """The words after "the code for", if they are no name but are all known words."""
        tokens, unknown, names = self.question.tokens, self.question.unknown, NameFinder(self.facts)
        start = next((at + 1 for at, each in enumerate(tokens) if each.word == "for"), len(tokens))
        is_known = all(tokens[at].is_ordinary or names.is_in_a_name(tokens[at].word) for at in unknown)
        inside = [at for at in range(start, len(tokens)) if tokens[at].is_word]
        if unknown:
            return inside if is_known and start <= unknown[0] else []
        # As "diabetes with cataract", which is one thing.
        is_compound = len(self.mentions) > 1 and not self.question.is_list and not self.question.is_yes_or_no
        return inside if is_compound and start <= self.mentions[0].at else []


class WholeGraphRoute(Route):
    def answer(self) -> Result | None:
        if self.mentions:
            return None
        if self.says("most", "commonest") or self.has(Cue.MOST):
            result = self._leaders()
        elif self.has(Cue.ONTOLOGY) or (
            self.has(Cue.COUNT) and (self.question.ontologies or self.says("terms"))
        ):
            self.serve(Cue.COUNT, is_strict=True)
            result = self.call(ontologies, *self.question.ontologies)
        else:
            result = self._count() if self.has(Cue.COUNT) else None
        if not result:
            self.serve(is_strict=True)
            raise Declined("It names no concept of the graph.")
        return result

    def _leaders(self) -> Result | None:
        """As in "Which gene has the most diseases?" and "Which phenotype is the most common?"."""
        ranked, other, *_ = [*self.question.asked, DISEASE, DISEASE]
        kind = _LINKS.get(frozenset((ranked, other)))
        if kind not in self.facts.types:
            return None
        self.serve(Cue.MOST, Cue.COUNT, is_strict=True)
        return self.call(
            cypher,
            f"MATCH (a:{LABELS[ranked]})-[:{kind}]-(b:{LABELS[other]}) RETURN a.id AS id, a.name AS name, "
            f"count(b) AS {other}s ORDER BY {other}s DESC, id LIMIT {self.inquiry.top_k or LEADERS}",
        )

    def _count(self) -> Result | None:
        """Of the nodes with a label or the relationships of a type, the user's own included."""
        question = self.question
        patterns = {each: f"(it:{quoted(each)})" for each in labels(self.inquiry.context.graph)}
        patterns |= {each: f"()-[it:{quoted(each)}]->()" for each in self.facts.types}
        names = []
        for name in patterns:
            spellings = (name, f"{name}s", name.casefold(), f"{name.casefold()}s")
            if tokens := next(filter(None, map(question.tokens_of, spellings)), None):
                question.take(tokens)
                names.append(name)
        question.take([each for each in question.tokens if each.word in ("relationships", "edges", "links")])
        names += [LABELS[each] for each in question.asked]
        if len(set(names)) != 1 or names[0] not in patterns:
            return None
        self.serve(Cue.COUNT, is_strict=True)
        return self.call(cypher, f"MATCH {patterns[names[0]]} RETURN count(it) AS {quoted(names[0])}")
