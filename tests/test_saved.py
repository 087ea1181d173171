"""Format 1 is a promise: the files in `stored` are never regenerated, and every version must open them whole."""

import json
from pathlib import Path

import jsonschema
import pytest
from support import FIVE, ROOT, SAMPLE, every_kind

import lcreport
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


@pytest.mark.parametrize("name", ["format-1.json", "format-1.pdf"])
def test_format_1_opens_whole(cli, name):
    assert cli("build", STORED / name, "-o", "r.json", "-o", "r.html", "-o", "r.md").code == 0
    stored, opened = (
        dict(leaves(json.loads(path.read_text()))) for path in (STORED / "format-1.json", Path("r.json"))
    )
    assert stored.items() <= opened.items()
    assert cli("site", STORED / name, "-o", "site").code == 0
    assert cli("build", FIVE, "--baseline", STORED / name).code == 0


@pytest.mark.parametrize("name", ["format-1.json", "format-1.pdf"])
def test_format_1_verifies(cli, name):
    """If results change, raise METHOD; if pages change, raise VERSION. Then `verify` says what it cannot check."""
    result = cli("verify", STORED / name)
    assert result.code == 0, result.out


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
