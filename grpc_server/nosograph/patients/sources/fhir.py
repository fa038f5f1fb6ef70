"""FHIR R4: Patient, Encounter, Condition and DocumentReference, alone or in a Bundle."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import Any

type Json = dict[str, Any]

_ERROR = "entered-in-error"
_NOT_A_PATIENT_ID = re.compile(r"^#|\?|(?:^|/)(?:Group|Device|Location|Practitioner)/")


def fhir_rows(resource: Json, ids: Mapping[str, str] | None = None) -> Iterator[Json]:
    """`ids` gives the id of each full URL in the enclosing Bundle."""

    def target(reference: Json | None) -> str:
        url = (reference or {}).get("reference", "")
        plain = url.partition("/_history/")[0].rpartition("/")[2].removeprefix("urn:uuid:")
        return (ids or {}).get(url) or plain or str((reference or {}).get("identifier", {}).get("value", ""))

    subject = resource.get("subject") or {}
    kind, patient = resource["resourceType"], target(subject)
    # A group, a search or a contained resource would be taken for another patient's id.
    if _NOT_A_PATIENT_ID.search(subject.get("reference", "")):
        patient = ""
    if kind == "Bundle":
        entries = [each for each in resource.get("entry", ()) if "resource" in each]
        known = {each.get("fullUrl"): each["resource"].get("id") for each in entries}
        for each in entries:
            named = {"id": target({"reference": each.get("fullUrl", "")}), **each["resource"]}
            yield from fhir_rows(named, known)
    elif resource.get("status") in (_ERROR, "cancelled"):
        return
    elif kind == "Patient":
        yield {"patient": resource["id"], "sex": resource.get("gender")}
    elif kind == "Encounter":
        period = resource.get("period", {})
        yield {
            "patient": patient,
            "encounter": resource["id"],
            "start": period.get("start"),
            "end": period.get("end"),
            "class": resource.get("class", {}).get("code"),
            "type": (resource.get("type") or [{}])[0].get("text"),
        }
    elif kind == "Condition":
        yield from _conditions(resource, {"patient": patient, "encounter": target(resource.get("encounter"))})
    elif kind == "DocumentReference" and resource.get("docStatus") != _ERROR:
        encounter = target(next(iter(resource.get("context", {}).get("encounter", ())), None))
        for attachment in (each["attachment"] for each in resource.get("content", ())):
            if attachment.get("contentType", "").startswith("text/plain") and "data" in attachment:
                note = base64.b64decode(attachment["data"]).decode(errors="replace")
                yield {"patient": patient, "encounter": encounter, "time": resource.get("date"), "note": note}


def _conditions(condition: Json, row: Json) -> Iterator[Json]:
    onset = condition.get("onsetDateTime") or condition.get("onsetPeriod", {}).get("start")
    verification = condition.get("verificationStatus", {})
    # A local code may stand beside the standard one.
    codings = sorted(verification.get("coding", ()), key=lambda each: "hl7.org" not in each.get("system", ""))
    status = next(
        filter(
            None, [*(each.get("code") or each.get("display") for each in codings), verification.get("text")]
        ),
        None,
    )
    concept = condition.get("code", {})
    for coding in concept.get("coding") or [{}]:
        yield row | {
            "time": onset or condition.get("recordedDate"),
            "code": coding.get("code"),
            "system": coding.get("system"),
            "description": coding.get("display") or concept.get("text"),
            "status": status,
        }
