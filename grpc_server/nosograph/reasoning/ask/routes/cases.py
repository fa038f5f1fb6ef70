"""Questions about many patients, and about a case that the question itself describes."""

import re

from nosograph.reasoning.ask.language.question import Mention
from nosograph.reasoning.ask.language.vocabulary import (
    AUXILIARIES,
    CODE,
    DISEASE,
    GENE,
    PHENOTYPE,
    SHADING,
    Cue,
)
from nosograph.reasoning.ask.result import Declined, Forbidden, Result, concepts
from nosograph.reasoning.ask.routes.route import Route
from nosograph.reasoning.ask.scope import source_of
from nosograph.reasoning.ask.tools import patient
from nosograph.reasoning.ask.tools.diagnosis import diagnose
from nosograph.text.cues import HYPOTHETICAL, NEGATED, PATIENT
from nosograph.text.spans import judge_spans
from nosograph.text.tokens import word_set
from nosograph.text.word_forms import NORMAL

_WEIGHING = word_set("likely likeliest probable suggest suggests suspect explain explains best point")
_OWN_CHILD = re.compile(r"^(?:my|our)\b[\w -]{0,20}?\b(?:son|daughter|child|baby)\b", re.IGNORECASE)
_DESCRIBING = word_set("age aged born only") | NORMAL
_TELLING = ("someone", "i", "my", "boy", "girl", "child", "man", "woman", "baby")


class CohortRoute(Route):
    def answer(self) -> Result | None:
        if not self.mentions or not self.question.asks_for_patients:
            return None
        if self.inquiry.chart:
            raise Forbidden("It asks about other patients than the one that was named.")
        # "How many patients with Marfan syndrome have scoliosis?" may ask for a frequency.
        if not self.inquiry.config.source and len(self.mentions) == 2 and self.mentions[0].can_be(DISEASE):
            return None
        if self.says("might", "likely", "probably", "possibly", "will", *SHADING):
            raise Declined("It finds patients only by whether a finding is on record.")
        self.serve(Cue.COUNT, Cue.NOT, is_strict=True)
        if not (source := source_of(self.inquiry)):
            raise Declined("Give the config key 'source'.")
        groups = [
            self.call(patient.patients_with, source, concepts(self.facts, each.ids)) for each in self.mentions
        ]
        return patient.worded_cohort(self.inquiry, source, self.combined(self.mentions, groups))


class StoryRoute(Route):
    def answer(self) -> Result | None:
        question = self.question
        findings = [each for each in self.mentions if each.can_be(PHENOTYPE)]
        if findings and self._asks_for_a_diagnosis(len(findings)):
            return self._diagnosed()
        names_subject = any(each.kind(DISEASE) in (DISEASE, GENE) for each in self.mentions)
        is_general = (
            len(self.mentions) > 1
            or (findings and question.asked[:1] == [DISEASE])
            or (names_subject and not question.is_yes_or_no)
        )
        if self.has(Cue.PATIENT) and not is_general:
            raise Declined("No patient was named. Give the config keys 'source' and 'patientId'.")
        return None

    def _asks_for_a_diagnosis(self, findings: int) -> bool:
        question = self.question
        is_story = self.has(Cue.PATIENT) or question.last_sentence > 0 or self.says(*_TELLING)
        if self.has(Cue.DEFINE, Cue.COMPARE, Cue.COUNT) or CODE in question.asked:
            return False
        if findings < len(self.mentions) and not is_story:
            return False
        if self.has(Cue.DIFFERENTIAL):
            return True
        is_open = question.asked[:1] in ([], [DISEASE]) and not question.is_yes_or_no and not self.has(Cue.OR)
        is_guess = self.says(*_WEIGHING) or (self.has(Cue.MAYBE) and not self.says("diseases", "you"))
        return is_open and findings > 1 and (is_story or is_guess) and findings == len(self.mentions)

    def _diagnosed(self) -> Result:
        """The note reader judges what the story denies, or says of a relative."""
        question, tokens = self.question, self.question.tokens
        for at in question.places(Cue.BEYOND):
            if at >= question.last_sentence and tokens[at].word not in _DESCRIBING:
                raise Declined(f"It holds nothing that answers '{question.phrase_at(at)}' here.")
        findings = [each for each in self.mentions if each.can_be(PHENOTYPE)]
        # "My son has seizures" is about him, and no family history.
        text = _OWN_CHILD.sub(lambda found: "He".ljust(len(found[0])), question.text)
        spans = [
            (at, text, tokens[each.at].start, tokens[each.end - 1].end) for at, each in enumerate(findings)
        ]
        observed, excluded = list[str](), list[str]()
        for mention, judged in zip(findings, judge_spans(self.inquiry.context, spans), strict=True):
            if judged.experiencer == PATIENT and judged.temporality != HYPOTHETICAL:
                is_absent = judged.assertion == NEGATED or self._is_called_normal(mention)
                (excluded if is_absent else observed).extend(mention.by_kind[PHENOTYPE])
        unread = [each.text for each in self.mentions if each not in findings]
        self.pass_over(unread + [tokens[at].text for at in question.unknown if tokens[at].word.isalpha()])
        return self.call(diagnose, *(concepts(self.facts, each, ", ") for each in (observed, excluded)))

    def _is_called_normal(self, mention: Mention) -> bool:
        """As in "normal hearing", "normal hearing and vision" and "hearing is normal"."""
        word_at = self.question.word_at
        before = next((each for each in self.mentions if each.end == mention.at - 1), None)
        if before and word_at(before.end) == "and" and word_at(before.at - 1) in NORMAL:
            # "Normal hearing and seizures" names no second organ.
            name = self.facts.concept(mention.by_kind[PHENOTYPE][0]).name or ""
            return "abnormal" in name.casefold()
        after = mention.end + (word_at(mention.end) in AUXILIARIES)
        return word_at(mention.at - 1) in NORMAL or word_at(after) in NORMAL
