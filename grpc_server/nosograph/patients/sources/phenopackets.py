"""GA4GH phenopackets, alone or in a family or cohort."""

from collections.abc import Iterator
from typing import Any

from nosograph.errors import NosographError
from nosograph.patients.sources.entry import NEGATED, PRESENT


class Phenopackets:
    """A packet is one encounter. An interpretation is an answer and no finding, so it is not read."""

    def __init__(self, title: str, identify_by: str | None) -> None:
        self._title, self._identify_by = title, identify_by
        self._packet_of: dict[str, str] = {}

    def rows(self, record: dict[str, Any]) -> Iterator[dict[str, Any]]:
        members = [*filter(None, [record.get("proband")]), *record.get("relatives", ())]
        for member in (members := [*members, *record.get("members", ())]):
            yield from self.rows(member)
        if members or not record.keys() & {"subject", "phenotypicFeatures", "diseases"}:
            return
        subject, packet = record.get("subject", {}), record["id"]
        patient = packet if self._identify_by == "packet" else subject.get("id", packet)
        if self._packet_of.setdefault(patient, packet) != packet and not self._identify_by:
            raise NosographError(
                f"{self._title} has phenopackets that share a subject id. If they are of one patient, add "
                "{identifyBy: 'subject'}. If ids such as 'Patient 1' merely recur, add {identifyBy: 'packet'}."
            )
        row = {"patient": patient, "encounter": packet}
        yield row | {
            "sex": subject.get("sex"),
            "start": subject.get("timeAtLastEncounter", {}).get("timestamp"),
        }
        for items, key in (("phenotypicFeatures", "type"), ("diseases", "term")):
            for item in record.get(items, ()):
                # Version 1 of the schema says `negated`.
                status = NEGATED if item.get("excluded") or item.get("negated") else PRESENT
                yield row | {"code": item[key]["id"], "description": item[key].get("label"), "status": status}
