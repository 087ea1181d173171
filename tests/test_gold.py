"""Every kind of chart and page looks as it did when someone last looked at it.

A mismatch is saved under build/gold. If the change is meant, renew the files in tests/gold and read their diff:

    pytest tests/test_gold.py --renew-gold
"""

import difflib
import re
from contextlib import chdir
from itertools import islice
from pathlib import Path

import pytest
from gold import specimens
from gold.comparing import gold_form, same
from support import ROOT

GOLD = ROOT / "tests" / "gold"
MISMATCHES = ROOT / "build" / "gold"
KEPT = sorted(
    f"{folder}/{path.name}" for folder in ("charts", "pages") for path in (GOLD / folder).glob("[!.]*")
)
RENEW = "If the change is meant, run: pytest tests/test_gold.py --renew-gold"


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    made = {}
    for make in (specimens.chart_files, specimens.pages):
        with chdir(tmp_path_factory.mktemp("gold")):  # relative paths keep this machine out of the pages
            made |= {name: gold_form(name, text) for name, text in make(Path())}
    return made


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="\n")


@pytest.mark.parametrize("name", KEPT)
def test_an_output_matches_its_gold_file(name, outputs, pytestconfig):
    if name not in outputs:
        pytest.fail(f"Nothing makes {GOLD / name} any more. Delete it.", pytrace=False)
    gold, actual = (GOLD / name).read_text("utf-8"), outputs[name]
    (MISMATCHES / name).unlink(missing_ok=True)
    if same(name, gold, actual):
        return
    if pytestconfig.getoption("--renew-gold"):
        save(GOLD / name, actual)
        return
    save(MISMATCHES / name, actual)
    diff = difflib.unified_diff(gold.splitlines(), actual.splitlines(), "gold", "now", n=0, lineterm="")
    start = "\n".join(line[:300] for line in islice(diff, 30))
    pytest.fail(f"{start}\n\nCompare {MISMATCHES / name} with {GOLD / name}.\n{RENEW}", pytrace=False)


def test_every_output_has_a_gold_file(outputs, pytestconfig):
    if pytestconfig.getoption("--renew-gold"):
        for name in outputs.keys() - KEPT:
            save(GOLD / name, outputs[name])
    assert [name for name in outputs if not (GOLD / name).exists()] == [], RENEW


def test_the_report_has_a_card_of_every_state(outputs):
    states = re.findall(r'<article class="card (\w+)', outputs["pages/report.html"])
    assert set(states) == {"ready", "empty", "error", "pending"}


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        ("M10.0", "M10.1", True),
        ('x="7"', 'x="8"', True),
        ("M10.0", "M10.2", False),
        ('x="7"', 'x="9"', False),
        ("20.5", "20.5 30.0 40.0", False),
        ("#111111", "#111112", False),
        ('width="2"', 'width="1"', False),
        ("0.85", "0.86", False),
    ],
)
def test_only_the_rounding_of_a_coordinate_is_forgiven(old, new, passes):
    chart = '<path d="M10.0 20.5" stroke="#111111" stroke-width="2"/><text x="7">0.85</text>'
    assert same("chart.svg", chart, chart.replace(old, new)) is passes
