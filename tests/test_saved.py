"""A stored format is a promise: the files in `stored` are never regenerated, and every version must open them whole."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from support import FIVE, ROOT, SAMPLE, every_kind

import lcreport
from lcreport.base.version import FORMAT, VERSION
from lcreport.core import codec
from lcreport.core.report import StoredReport

STORED = ROOT / "tests" / "stored"
SCHEMA = ROOT / "docs" / "report.schema.json"


def leaves(value, place=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{place}/{key}")
    else:
        yield place, value


REPORTS = sorted(path.name for path in STORED.glob("format-?.*"))


def stored_json(name):
    return (STORED / name).with_suffix(".json")


@pytest.mark.parametrize("name", REPORTS)
def test_a_stored_report_verifies(cli, name):
    """If results change, raise METHOD; if pages change, raise VERSION. Then `verify` says what it cannot check."""
    result = cli("verify", STORED / name)
    differing = [line for line in result.out.splitlines() if line.startswith("DIFFERS")]
    if name.endswith(".pdf") and json.loads(stored_json(name).read_text())["tool"]["version"] == VERSION:
        # Today's pages are set again, and another Pango sets them otherwise.
        assert result.code in (0, 1), result.err
        assert [line for line in differing if "pages set again" not in line] == []
    else:
        assert result.code == 0, result.out


@pytest.mark.parametrize("name", REPORTS)
def test_a_stored_report_comes_back_unchanged(cli, name):
    outputs = [word for suffix in ("json", "pdf", "html", "md", "csv") for word in ("-o", f"again.{suffix}")]
    assert cli("build", STORED / name, *outputs).code == 0
    assert Path("again.json").read_bytes() == stored_json(name).read_bytes()
    assert [cli("verify", f"again.{suffix}").code for suffix in ("json", "pdf")] == [0, 0]
    assert cli("build", "again.pdf", "-o", "twice.json").code == 0
    assert Path("twice.json").read_bytes() == stored_json(name).read_bytes()


@pytest.mark.parametrize("name", REPORTS)
def test_a_stored_report_opens_whole(cli, name):
    """Under a new title it is written in today's format, with every value and verdict in its place."""
    assert cli("build", STORED / name, "--title", "Again", "-o", "r.json").code == 0
    stored, opened = (
        dict(leaves(json.loads(path.read_text()))) for path in (stored_json(name), Path("r.json"))
    )
    renewed = re.compile(r"^/(format|id|title)$|/curves_sha256/")
    moved = {"/before/level/noise": "/before/level/se", "/before/folds": "/before/level/folds"}
    moved |= {"/before/size": "/before/level/size", "/last_seen": "/change"}
    for place, value in stored.items():
        if place not in opened and not renewed.search(place) and value is not None:
            place = next(place.replace(old, new) for old, new in moved.items() if old in place)
        assert renewed.search(place) or value is None or opened[place] == value, place
    assert (opened["/format"], cli("verify", "r.json").code) == (FORMAT, 0)


@pytest.mark.parametrize("name", REPORTS)
def test_a_stored_report_serves_as_a_baseline_and_in_a_site(cli, name):
    assert cli("site", STORED / name, "-o", "site").code == 0
    stored = json.loads(stored_json(name).read_text())
    assert Path(f"site/reviews/{stored['date']}/report.json").read_bytes() == stored_json(name).read_bytes()
    report = lcreport.build(STORED / name, baseline=STORED / name, date="2030-01-01")
    scored = [model for model in report.models if model.lead_curve and model.lead_curve.level]
    assert {model.change.status for model in scored if model.next_step != "fix_training"} == {"same"}
    assert report.baseline.gone == ()


def test_a_drop_that_format_1_found_stays_open():
    report = lcreport.build(STORED / "format-1.json", baseline=STORED / "format-1.json", date="2030-01-01")
    stored = json.loads((STORED / "format-1.json").read_text())
    dropped = [
        model["name"] for model in stored["models"] if (model["change"] or {}).get("status") == "worse"
    ]
    assert [model.name for model in report.models if model.regression] == dropped != []


def test_a_curve_that_the_first_version_saved_opens_whole(tmp_path):
    (curve,) = lcreport.read(STORED / "format-1-curve.json")
    (stored,) = json.loads((STORED / "format-1-curve.json").read_text())["curves"]
    assert [[abs(score) for score in point["val"]["scores"]] for point in stored["points"]] == [
        list(point.val.scores) for point in curve.points
    ]
    assert (curve.name, curve.metric, curve.procedure.seed) == ("Diabetes ridge", "MSE", 0)
    assert curve.points[0].error_parts.variance == stored["points"][0]["error_parts"]["variance"]


def test_a_report_comes_back_from_its_pdf_byte_for_byte(tmp_path):
    lcreport.build([SAMPLE, *every_kind()]).write(
        *(tmp_path / f"old.{suffix}" for suffix in ("pdf", "json", "html"))
    )
    lcreport.build(tmp_path / "old.pdf").write(tmp_path / "new.json", tmp_path / "new.html")
    for suffix in ("json", "html"):
        assert (tmp_path / f"new.{suffix}").read_bytes() == (tmp_path / f"old.{suffix}").read_bytes()


def test_a_saved_report_is_judged_again_under_new_settings(tmp_path):
    lcreport.build(FIVE, metric="r2", target=0.86, sigma=3).write(tmp_path / "old.json")
    report = lcreport.build(tmp_path / "old.json", target=0.5)
    assert {(model.target_status, model.rules.sigma) for model in report.models} == {("met", 3)}


def test_a_newer_format_is_refused_clearly(cli):
    Path("new.json").write_text('{"format": 3, "tool": {"version": "9.1"}, "models": []}')
    for command in (["build", "new.json"], ["verify", "new.json"], ["site", "new.json", "-o", "site"]):
        result = cli(*command)
        assert (result.code, "format 3 by lcreport 9.1" in result.err) == (2, True)


def test_reports_are_strict_json_that_fits_the_published_schema(tmp_path):
    lcreport.build([SAMPLE, *every_kind()]).write(tmp_path / "r.json")
    schema = json.loads(SCHEMA.read_text())
    jsonschema.validate(json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail), schema)
    assert schema["$defs"].keys() == codec.schema(StoredReport)["$defs"].keys(), (
        "see docs/architecture.md to write it again"
    )
    for name, definition in codec.schema(StoredReport)["$defs"].items():
        assert schema["$defs"][name].get("properties", {}).keys() == definition.get("properties", {}).keys()
