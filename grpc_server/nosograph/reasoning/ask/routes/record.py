"""Questions about one patient's record."""

import calendar
import re
from dataclasses import replace

from nosograph.patients.chart import Chart, Encounter
from nosograph.reasoning.ask.language.question import Mention
from nosograph.reasoning.ask.language.vocabulary import DISEASE, GENE, PHENOTYPE, Cue
from nosograph.reasoning.ask.result import Declined, Result, concepts
from nosograph.reasoning.ask.routes.route import Route
from nosograph.reasoning.ask.tools import links, patient
from nosograph.reasoning.ask.tools.statements import without_verdict

_DATE = re.compile(r"(?:19|20)\d\d(?:-\d\d){0,2}")
_MONTHS = {name.lower(): f"-{number:02}" for number, name in enumerate(calendar.month_name) if name}
_RELATIVES = ("family", "mother", "father", "sister", "brother", "parents", "children")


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
        if self.says(*_RELATIVES):
            raise Declined("A record is read for the patient's own findings only.")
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
            self.serve(Cue.FIRST, Cue.LAST, Cue.WHEN, Cue.ENCOUNTER)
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
        ):
            raise Declined("No tool answers it.")
        return self.joined(self.call(patient.patient_encounters), self.call(patient.patient_phenotypes))

    def _about_concepts(self) -> Result:
        if all(each.kind(PHENOTYPE, DISEASE) is DISEASE for each in self.mentions):
            self.serve(Cue.FREQUENCY, Cue.NOT, Cue.COUNT, Cue.COMPARE)
            among = concepts(self.facts, (id_ for each in self.mentions for id_ in each.by_kind[DISEASE]))
            if self.has(Cue.NOT):
                return self.call(patient.patient_lacks, among)
            on_record = [] if self._is_guess or self.question.asked else map(self._on_record, self.mentions)
            return self.joined(*on_record, self.call(patient.patient_diagnose, among))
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
        is_plain = self.question.is_yes_or_no and len(results) == 1 and not self.has(Cue.NOT)
        return self.joined(*(results if is_plain else map(without_verdict, results)))

    def _on_record(self, mention: Mention) -> Result:
        return self.call(patient.patient_has, concepts(self.facts, mention.ids))

    def _narrow(self, chart: Chart) -> None:
        """Keeps the encounters that the question names by id or by date."""
        question, named = self.question, []
        for encounter in chart.encounters:
            tokens = question.tokens_of(encounter.id or "")
            if any(each.is_free for each in tokens) and not _DATE.fullmatch(encounter.id or ""):
                for mention in [each for each in self.mentions if question.tokens[each.at] in tokens]:
                    question.release(mention)
                question.take(tokens)
                named.append(encounter)
        dates = self._take_dates()
        if named or dates:
            kept = named or [each for each in chart.encounters if self._is_within(each, dates)]
            question.take([question.tokens[at] for at in question.places(Cue.BEFORE, Cue.AFTER) if not named])
            self.inquiry.chart = replace(chart, encounters=kept)
            self.inquiry.remarks.append(f"That is from {len(kept)} of {len(chart.encounters)} encounters.")

    def _take_dates(self) -> list[str]:
        question, dates = self.question, []
        for at in question.unknown:
            if _DATE.fullmatch(question.word_at(at)):
                month = _MONTHS.get(question.word_at(at - 1), "")
                dates.append(question.word_at(at) + month)
                question.take(question.tokens[at - bool(month) : at + 1])
        return sorted(dates)

    def _is_within(self, encounter: Encounter, dates: list[str]) -> bool:
        if not encounter.start:
            return False
        start = encounter.start[: len(dates[0])]
        if len(dates) == 1 and self.has(Cue.BEFORE):
            return start < dates[0]
        if len(dates) == 1 and self.has(Cue.AFTER):
            return start > dates[0] or (start == dates[0] and self.says("since"))
        return dates[0] <= start and encounter.start[: len(dates[-1])] <= dates[-1]
