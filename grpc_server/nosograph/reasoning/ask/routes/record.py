"""Questions about one patient's record."""

from dataclasses import replace

from nosograph.patients.chart import Chart
from nosograph.reasoning.ask.language.periods import take_encounters
from nosograph.reasoning.ask.language.question import Mention
from nosograph.reasoning.ask.language.vocabulary import DISEASE, GENE, PHENOTYPE, RELATIVES, Cue
from nosograph.reasoning.ask.result import NO, Declined, Result, concepts
from nosograph.reasoning.ask.routes.route import Route
from nosograph.reasoning.ask.tools import links, patient

_FUTURE = ("will", "next", "upcoming")


class RecordRoute(Route):
    def answer(self) -> Result | None:
        chart = self.inquiry.chart
        if not chart or not self._is_about_the_patient():
            return None
        self._narrow(chart)
        columns = {name.casefold() for each in chart.encounters for name in each.properties}
        for token in self.question.tokens:
            if token.word in columns and (token.is_free or token.cue is Cue.BEYOND):
                token.cue = Cue.ENCOUNTER
            elif token.is_free and not token.is_ordinary:
                # It may name another patient.
                raise Declined(f"It has no concept or relation for '{token.text}'.")
        if self.says(*RELATIVES):
            raise Declined("A record is read for the patient's own findings only.")
        if self.says(*_FUTURE) or (self._is_guess and self.says("develop", "get")):
            raise Declined("A record does not tell the future.")
        return self._about_concepts() if self.mentions else self._about_the_whole()

    def _is_about_the_patient(self) -> bool:
        if self.has(Cue.PATIENT, Cue.ENCOUNTER) or not self.mentions:
            return self.has(Cue.PATIENT) or not (
                self.has(Cue.ONTOLOGY, Cue.SIMILAR) or self.says("graph", "there")
            )
        is_lone = (
            len(self.mentions) == 1 and not self.question.asked and not self.has(Cue.INHERITANCE, Cue.ONSET)
        )
        return is_lone and (self.question.is_yes_or_no or self.has(Cue.WHEN, Cue.RECORD, Cue.DIFFERENTIAL))

    @property
    def _is_guess(self) -> bool:
        is_polite = (
            self.says("you", "i") and self.says("could", "may") and len(self.question.places(Cue.MAYBE)) == 1
        )
        is_past = self.says("diagnosed", "recorded", "coded", "documented") and not self.says("differential")
        return (self.has(Cue.DIFFERENTIAL) or (self.has(Cue.MAYBE) and not is_polite)) and not is_past

    def _about_the_whole(self) -> Result:
        asked = self.question.asked
        if self.has(Cue.SEX):
            self.serve(Cue.SEX)
            return self.call(patient.patient_sex)
        if self.has(Cue.FIRST, Cue.LAST) and not self.has(Cue.MAYBE):
            self.serve(Cue.FIRST, Cue.LAST, Cue.WHEN, Cue.ENCOUNTER, is_strict=self.question.is_yes_or_no)
            return self.call(patient.patient_encounter, "first" if self.has(Cue.FIRST) else "last")
        if GENE in asked and not (self._is_guess or self.has(Cue.CAUSE) or self.says("should")):
            raise Declined("A patient's record holds no genes.")
        is_one_disease = self.says("disease", "syndrome", "disorder") and not self.has(Cue.RECORD)
        is_matching = DISEASE in asked and (
            self.has(Cue.MAP, Cue.SIMILAR) or self.says("best", "rare", "cover")
        )
        if self._is_guess or is_one_disease or is_matching or self.has(Cue.CAUSE) or GENE in asked:
            self.serve(Cue.MOST, Cue.FREQUENCY, Cue.SIMILAR)
            ranked = self.call(patient.patient_diagnose)
            return self.call(links.genes, ranked) if GENE in asked else ranked
        self.serve(Cue.COUNT, Cue.WHEN, Cue.ENCOUNTER, is_strict=not asked and not self.has(Cue.ENCOUNTER))
        if PHENOTYPE in asked:
            return self.call(patient.patient_phenotypes)
        if asked or self.says("diagnosed", "diagnosis"):
            return self.call(patient.patient_codes)
        if self.has(Cue.ENCOUNTER, Cue.WHEN):
            return self.call(patient.patient_encounters)
        if (
            not self.has(Cue.PATIENT, Cue.RECORD)
            or self.has(Cue.COUNT, Cue.TERM)
            or self.says("name", "where", "who")
            or (self.question.is_yes_or_no and not self.has(Cue.RECORD))
        ):
            raise Declined("No tool answers it.")
        return self.joined(self.call(patient.patient_encounters), self.call(patient.patient_phenotypes))

    def _about_concepts(self) -> Result:
        if all(each.kind(PHENOTYPE, DISEASE) is DISEASE for each in self.mentions):
            self.serve(Cue.FREQUENCY, Cue.NOT, Cue.COUNT, Cue.COMPARE)
            among = concepts(self.facts, (id_ for each in self.mentions for id_ in each.by_kind[DISEASE]))
            if self.has(Cue.NOT):
                return self.call(patient.patient_lacks, among)
            if self._is_guess or self.question.asked:
                return self.call(patient.patient_diagnose, among)
            on_record = list(map(self._on_record, self.mentions))
            # A disease that is not coded may yet be the right diagnosis.
            judged = self.judged(on_record, is_plain=on_record[0].verdict != NO)
            return self.joined(judged, self.call(patient.patient_diagnose, among))
        if self.has(Cue.CAUSE) or self.says("explain", "explains", "differential"):
            self.serve(Cue.MOST)
            return self.call(patient.patient_diagnose)
        # "What is her heart rate?" asks for a value.
        if (
            self.question.word_at(0) in ("what", "whats")
            and self.question.word_at(1) in ("is", "was", "the", "her", "his")
            and not self.question.asked
            and not self.has(Cue.WHEN, Cue.RECORD)
        ):
            raise Declined("A record is read for codes and findings, not for measurements.")
        if any(each.kind() is GENE for each in self.mentions):
            raise Declined("A patient's record holds no genes.")
        self.serve(Cue.WHEN, Cue.FIRST, Cue.LAST, Cue.ENCOUNTER, Cue.COUNT, Cue.ONSET, Cue.FREQUENCY, Cue.NOT)
        results = list(map(self._on_record, self.mentions))
        return self.judged(results, is_plain=self.question.is_yes_or_no and not self._is_guess)

    def _on_record(self, mention: Mention) -> Result:
        return self.call(patient.patient_has, concepts(self.facts, mention.ids))

    def _narrow(self, chart: Chart) -> None:
        if (kept := take_encounters(self.question, chart.encounters)) is not None:
            self.inquiry.chart = replace(chart, encounters=kept)
            self.inquiry.remarks.append(f"That is from {len(kept)} of {len(chart.encounters)} encounters.")
