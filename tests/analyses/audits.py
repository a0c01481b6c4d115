"""The smallest audit that still runs every analysis."""

from tests import tables


def audit(data, target="y", **settings):
    return tables.audit(data, target, **{"suite": {"algorithms": ["linear"]}} | settings)


def results(report):
    """All numbers and findings, without the names of files and the time."""
    document = report.to_dict()
    findings = [(finding["code"], finding["severity"], finding["columns"]) for finding in document["findings"]]
    return {key: document[key] for key in ("verdict", "split", "model", "tuning", "suite")} | {"findings": findings}
