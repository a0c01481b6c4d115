"""Questions to the report.json of a night."""

from reportgen.analyses.past import Past
from reportgen.checks.catalogue import CHECKS

OVER_TIME = {code for code, check in CHECKS.items() if check.judges is Past}


def news(document, kind):
    return [(finding["code"], *finding["columns"]) for finding in document["changes"][kind]]


def finding(document, code):
    return next((one for one in document["findings"] if one["code"] == code), None)


def items(document, code):
    found = finding(document, code)
    return {item["column"]: item for item in found["facts"]["items"]} if found else {}


def status(document, code):
    return next(check["status"] for check in document["checks"] if check["code"] == code)


def reason(document, code):
    return next(check["reason"] for check in document["checks"] if check["code"] == code) or ""


def alarms(document):
    """The codes of the warnings about earlier runs."""
    assert document["faults"] == []
    return {one["code"] for one in document["findings"] if one["code"] in OVER_TIME and one["severity"] != "info"}
