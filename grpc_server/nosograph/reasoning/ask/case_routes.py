"""From a question about a case, on record or described, to calls of tools."""

import re
from dataclasses import replace

from nosograph.patients.chart import Encounter
from nosograph.reasoning.ask import ontology_tools as links
from nosograph.reasoning.ask import patient_tools as patient
from nosograph.reasoning.ask.diagnosis_tools import diagnose
from nosograph.reasoning.ask.question import KINDS, Mention
from nosograph.reasoning.ask.result import Declined, Forbidden, Result, concepts, joined
from nosograph.reasoning.ask.route import Route
from nosograph.reasoning.ask.scope import source_of
from nosograph.reasoning.ask.vocabulary import Cue
from nosograph.text.cues import NEGATED, PATIENT
from nosograph.text.spans import judge_spans

DISEASE, PHENOTYPE, GENE, CODE = KINDS
_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d){0,2}")
_MONTHS = "january february march april may june july august september october november december".split()


class CaseRoute(Route):
    def answer(self) -> Result | None:
        question = self.question
        if self._asks_for_patients():
            return self._cohort()
        if self.inquiry.chart and self._is_about_the_patient():
            return self._on_record()
        findings = [each for each in self.mentions if self.kind_of(each, PHENOTYPE) is PHENOTYPE]
        is_story = self.has(Cue.PATIENT) or question.last_sentence > 0 or question.says("someone", "i", "my", "boy", "girl")
        is_open = question.asked in ([], [DISEASE]) and not self.has(Cue.COUNT) and not question.is_yes_or_no
        if findings and len(findings) == len(self.mentions) and not self.has(Cue.DEFINE, Cue.COMPARE):
            is_ranking = self.has(Cue.DIFFERENTIAL) or question.says("likely", "likeliest", "probable", "suggest", "suspect", "explain", "explains", "point")
            several = len(findings) > 1 and not self.has(Cue.OR) or any(self.negated(findings))
            if self.has(Cue.DIFFERENTIAL) and CODE not in question.asked or is_open and several and (is_ranking or is_story or self.has(Cue.MAYBE) and not question.says("diseases")):
                return self._described()
        if self.has(Cue.DIFFERENTIAL) and findings and len(findings) < len(self.mentions) and question.last_sentence:
            return self._described()
        if self.has(Cue.PATIENT) and not any(self.kind_of(each, DISEASE, GENE) in (DISEASE, GENE) and not question.is_yes_or_no for each in self.mentions) and len(self.mentions) < 2 and not question.asked[:1] == [DISEASE] :
            raise Declined("No patient was named. Give the config keys 'source' and 'patientId'.")
        return None

    def _asks_for_patients(self) -> bool:
        question = self.question
        first = next((each for each in question.tokens if each.cue not in (Cue.WHICH, Cue.FILLER, Cue.COUNT)), None)
        is_asked = first is not None and (first.cue is Cue.PATIENTS or first.word == "patients")
        is_general = len(self.mentions) > 1 and (self.kind_of(self.mentions[0], PHENOTYPE, DISEASE) is DISEASE)
        return is_asked and bool(self.mentions) and not is_general and not question.asked[1:] and not (question.tokens[0].word in ("do", "can") and not question.asks_for_any) and not (question.tokens[0].word in ("what", "how") and not self.has(Cue.COUNT) and question.tokens[1] is not first)

    def _cohort(self) -> Result:
        if self.inquiry.chart:
            raise Forbidden("It asks about other patients than the one that was named.")
        denied = self.negated(self.mentions)
        self.serve(Cue.COUNT, *([Cue.NOT] if any(denied) and not denied[0] else []), is_strict=True)
        if not (source := source_of(self.inquiry)):
            raise Declined("Give the config key 'source'.")
        groups = [self.call(patient.patients_with, source, concepts(self.facts, each.ids or each.family)) for each in self.mentions]
        result = groups[0]
        for group, is_denied in zip(groups[1:], denied[1:], strict=True):
            result = self.call(links.without if is_denied else links.either if self.has(Cue.OR) else links.both, result, group)
        return patient.worded_cohort(self.inquiry, source, result)

    def _is_about_the_patient(self) -> bool:
        question = self.question
        if question.names_patient or self.has(Cue.PATIENT, Cue.ENCOUNTER) or not self.mentions:
            return True
        is_lone = len(self.mentions) == 1 and not question.asked
        return is_lone and (question.is_yes_or_no and not self.has(Cue.INHERITANCE) or self.has(Cue.WHEN, Cue.RECORD, Cue.DIFFERENTIAL) and not self.has(Cue.ONSET))

    def _on_record(self) -> Result:
        question, asked = self.question, self.question.asked
        self._narrow()
        columns = {name.casefold() for each in self._encounters for name in each.properties}
        if named := [each for each in question.tokens if each.word in columns and not each.taken]:
            for each in named:
                each.cue = Cue.ENCOUNTER
        # A word that is not understood may name another patient.
        if any(not question.is_ordinary(question.tokens[at].word) for at in question.unknown):
            self.serve(Cue.BEYOND, is_strict=True)
        is_ranking = self.has(Cue.DIFFERENTIAL, Cue.MAYBE) and not question.says("diagnosed")
        if self.mentions:
            return self._about_concepts(is_ranking)
        if self.has(Cue.SEX):
            self.serve(Cue.SEX)
            return self.call(patient.patient_sex)
        if self.has(Cue.FIRST, Cue.LAST) and not is_ranking:
            self.serve(Cue.FIRST, Cue.LAST, Cue.WHEN, Cue.ENCOUNTER)
            return self.call(patient.patient_encounter, "first" if self.has(Cue.FIRST) else "last")
        is_polite = question.says("could", "may") and question.says("you", "i") and not self.has(Cue.DIFFERENTIAL)
        is_one_disease = question.says("disease", "syndrome", "disorder", "condition") and not self.has(Cue.RECORD)
        if (is_ranking and not is_polite and not question.says("recorded", "record", "coded")) or is_one_disease or self.has(Cue.CAUSE) or GENE in asked or DISEASE in asked and question.says("match", "matches", "best"):
            self.serve(Cue.MOST, Cue.FREQUENCY)
            ranked = self.call(patient.patient_diagnose)
            if GENE not in asked:
                return ranked
            if not is_ranking and not question.says("test", "tested", "sequence", "should") and not self.has(Cue.CAUSE):
                raise Declined("A patient's record holds no genes.")
            return self.call(links.genes, ranked)
        self.serve(Cue.COUNT, Cue.WHEN, Cue.ENCOUNTER, is_strict=not asked and not self.has(Cue.ENCOUNTER))
        if PHENOTYPE in asked:
            return self.call(patient.patient_phenotypes)
        if asked or question.says("diagnosed", "diagnosis"):
            return self.call(patient.patient_codes)
        if self.has(Cue.ENCOUNTER, Cue.WHEN):
            return self.call(patient.patient_encounters)
        if not self.has(Cue.PATIENT, Cue.RECORD) or self.has(Cue.COUNT, Cue.TERM) or question.says("name", "where"):
            raise Declined("No tool answers it.")
        return joined(self.facts, [self.call(patient.patient_encounters), self.call(patient.patient_phenotypes)], self.inquiry.top_k)

    def _about_concepts(self, is_ranking: bool) -> Result:
        question = self.question
        if all(self.kind_of(each, PHENOTYPE, DISEASE) is DISEASE for each in self.mentions):
            self.serve(Cue.FREQUENCY, Cue.NOT, Cue.COUNT, Cue.COMPARE)
            among = concepts(self.facts, (id_ for each in self.mentions for id_ in self.read_as(each, DISEASE).paths))
            if self.has(Cue.NOT):
                return self.call(patient.patient_lacks, among)
            on_record = [] if is_ranking or question.asked else [self._has(each) for each in self.mentions]
            return joined(self.facts, [*on_record, self.call(patient.patient_diagnose, among)], None)
        if self.has(Cue.DIFFERENTIAL, Cue.CAUSE) or (is_ranking and question.says("explain", "explains")):
            self.serve(Cue.MOST)
            return self.call(patient.patient_diagnose)
        self.serve(Cue.WHEN, Cue.FIRST, Cue.LAST, Cue.ENCOUNTER, Cue.COUNT, Cue.ONSET, Cue.FREQUENCY, *([Cue.NOT] if question.says("ruled") else []))
        if question.says("family", "mother", "father") or any(self.kind_of(each) is GENE for each in self.mentions):
            raise Declined("A patient's record is read for the patient's own findings only.")
        results = [self._has(each) for each in self.mentions]
        if not question.is_yes_or_no or len(results) > 1 or self.has(Cue.NOT):
            results = [replace(each, text=each.text.partition(". ")[2]) for each in results]
        return joined(self.facts, results, None)

    def _has(self, mention: Mention) -> Result:
        return self.call(patient.patient_has, concepts(self.facts, mention.ids or mention.family))

    @property
    def _encounters(self) -> list[Encounter]:
        return self.inquiry.chart.encounters if self.inquiry.chart else []

    def _narrow(self) -> None:
        """Keeps the encounters that the question names by id or date."""
        question, chart = self.question, self.inquiry.chart
        assert chart
        kept = chart.encounters
        named = [each for each in kept if each.id and not each.id.isalpha() and question.take(each.id)]
        dates = []
        for at, token in enumerate(question.tokens):
            if token.is_free and _DATE.fullmatch(token.word):
                token.taken, month = True, question.tokens[at - 1]
                month.taken |= month.word in _MONTHS
                if month.word in _MONTHS:
                    month.cue = Cue.FILLER
                dates.append(token.word + (f"-{_MONTHS.index(month.word) + 1:02}" if month.word in _MONTHS else ""))
        if dates:
            first, last = min(dates), max(dates)
            if self.has(Cue.BEFORE, Cue.AFTER) and len(dates) == 1:
                first, last = ("", last) if self.has(Cue.BEFORE) else (first, "~")
            is_open = self.has(Cue.BEFORE) or question.says("after")
            kept = [
                each for each in kept
                if each.start and first <= each.start and each.start[: len(last)] <= last
                and not (is_open and each.start.startswith(dates[0]))
            ]
        if named or dates:
            self.inquiry.chart = replace(chart, encounters=named or kept)
            self.inquiry.remarks.append(f"This is from the {len(named or kept)} of {len(chart.encounters)} encounters that were asked about.")
        for at in question.places(Cue.BEFORE, Cue.AFTER) if dates else ():
            question.tokens[at].cue = Cue.FILLER

    def _described(self) -> Result:
        """The note reader judges what a story denies, or says of a relative."""
        question, hpo = self.question, self.facts.hpo
        assert hpo
        for token in question.tokens[question.last_sentence :]:
            if token.cue is Cue.BEYOND and token.word not in ("age", "born"):
                self.serve()
        findings = [each for each in self.mentions if self.kind_of(each, PHENOTYPE) is PHENOTYPE]
        spans = [(at, question.text, question.tokens[each.at].start, question.tokens[each.at].start + len(each.text)) for at, each in enumerate(findings)]
        observed, excluded = [], []
        for mention, judged in zip(findings, judge_spans(self.inquiry.context, spans), strict=True):
            if judged.experiencer == PATIENT:
                (excluded if judged.assertion == NEGATED else observed).extend(self.read_as(mention, PHENOTYPE).paths)
        if unread := [question.tokens[at].text for at in question.unknown if question.tokens[at].word.isalpha()]:
            if self.inquiry.llm:
                raise Declined(f"No route uses '{unread[0]}'.")
            self.inquiry.remarks.append(f"Not taken into account: {', '.join(unread)}.")
        return self.call(diagnose, *(concepts(self.facts, each, ", ") for each in (observed, excluded)))
