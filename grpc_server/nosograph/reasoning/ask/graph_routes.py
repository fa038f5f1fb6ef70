"""From a question that names no concept, or asks for the like of one, to calls of tools."""



from nosograph.diagnosis.knowledge import CAUSES, HAS
from nosograph.reasoning.ask import ontology_tools as links
from nosograph.reasoning.ask.cypher import cypher, escaped, labels
from nosograph.reasoning.ask.diagnosis_tools import diagnose
from nosograph.reasoning.ask.facts import LABELS, kind_of
from nosograph.reasoning.ask.inquiry import Inquiry
from nosograph.reasoning.ask.result import Declined, Result, listed
from nosograph.reasoning.ask.route import Route
from nosograph.reasoning.ask.statement_tools import vector_search
from nosograph.reasoning.ask.vocabulary import Cue

_LINKS = {frozenset((Cue.DISEASE, Cue.PHENOTYPE)): HAS, frozenset((Cue.DISEASE, Cue.GENE)): CAUSES}
LEADERS = 5


def ontologies(inquiry: Inquiry, names: list[str]) -> Result:
    rows = [
        f"{name}: {len(each.concepts):,} concepts, {len(each.live):,} of them not obsolete"
        for name, each in inquiry.facts.ontologies.items()
        if name in names or not names
    ]
    return Result({}, text=f"The graph has {listed(rows, len(rows))}.", records=rows)


class GraphRoute(Route):
    def answer(self) -> Result | None:
        question = self.question
        if self.has(Cue.SIMILAR) and not self.has(Cue.COMPARE) and Cue.CODE not in question.asked:
            return self._similar()
        if self.mentions:
            return None
        if self.has(Cue.MOST) or question.says("most"):
            return self._leaders()
        if self.has(Cue.ONTOLOGY) or (self.has(Cue.COUNT) and question.ontologies):
            self.serve(Cue.COUNT, is_strict=True)
            return self.call(ontologies, question.ontologies) if self.facts.ontologies else None
        if self.has(Cue.COUNT):
            return self._count()
        return self._search() if question.asked[:1] == [Cue.CODE] or self.has(Cue.TERM) else None

    def _similar(self) -> Result:
        if len(self.mentions) == 1 and self.kind_of(self.mentions[0], Cue.PHENOTYPE, Cue.DISEASE) is Cue.DISEASE and not self.question.says("search"):
            self.serve(Cue.SIMILAR, Cue.MOST)
            disease = self.read_as(self.mentions[0], Cue.DISEASE)
            self.inquiry.top_k = (self.inquiry.top_k or LEADERS) + len(disease.paths)
            return self.call(diagnose, self.call(links.phenotypes, disease))
        return self._search()

    def _search(self) -> Result:
        question = self.question
        inside = [*question.unknown, *(at for each in self.mentions for at in range(each.at, each.end))]
        if not inside or any(not question.tokens[at].word.isalpha() for at in question.unknown):
            raise Declined("It has no concept by that name or id.")
        for token in question.tokens[min(inside) : max(inside) + 1]:
            token.taken, token.cue = True, None
        self.serve(Cue.SIMILAR, Cue.MOST)
        asked = [name for name in self.facts.ontologies if kind_of(name) in question.asked[:1]]
        return self.call(vector_search, question.quote(min(inside), max(inside) + 1), *(question.ontologies or asked))

    def _leaders(self) -> Result | None:
        """As in "Which gene has the most diseases?" and "Which phenotype is the most common?"."""
        ranked, *rest = self.question.asked or [Cue.TERM]
        other = rest[0] if rest else Cue.DISEASE
        kind = _LINKS.get(frozenset((ranked, other)))
        if kind not in self.facts.types or rest[1:]:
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
        patterns = {each: f"(it:{escaped(each)})" for each in labels(self.inquiry.context.graph)}
        patterns |= {each: f"()-[it:{escaped(each)}]->()" for each in self.facts.types}
        names = [each for each in self.facts.types if "_" in each and question.take(each, even_cues=True)]
        names = names or [LABELS[each] for each in question.asked]
        for token in question.tokens:
            if not names and (found := [each for each in patterns if each.casefold() in (token.word, token.word.removesuffix("s"))]):
                names, token.cue = found, Cue.FILLER
        if len(names) != 1 or names[0] not in patterns:
            return None
        self.serve(Cue.COUNT, is_strict=True)
        return self.call(cypher, f"MATCH {patterns[names[0]]} RETURN count(it) AS {escaped(names[0])}")
