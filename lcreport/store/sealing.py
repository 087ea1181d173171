"""The hashes and the id that tie a report to its content."""

from typing import Any

from msgspec.structs import replace

from lcreport.base.version import FORMAT
from lcreport.core import codec
from lcreport.core.report import StoredReport

ID_DIGITS = 16


def sealed(report: StoredReport) -> StoredReport:
    """The report in today's format, with each curve's hash and the id that its content gives."""
    models, encoded_models = [], []
    for model in report.models:
        curves = tuple(
            map(codec.canonical, model.curves)
        )  # encoded once, for their own hashes and for the id
        models.append(replace(model, curves_sha256=tuple(map(codec.digest, curves))))
        encoded_models.append(replace(models[-1], curves=curves))
    report = replace(report, format=FORMAT, id="", models=tuple(models))
    return replace(report, id=codec.digest(replace(report, models=encoded_models))[:ID_DIGITS])


def id_of(stored: dict[str, Any]) -> str:
    """Taken of the JSON as stored, so that it holds whatever a later version adds to the types."""
    return codec.digest(stored | {"id": ""})[:ID_DIGITS]
