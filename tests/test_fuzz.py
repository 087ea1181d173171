"""A damaged project file or saved report gives a report or our own error, never a traceback."""

import json
import os
import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from support import FIVE, every_kind, sized

import lcreport
from lcreport.core import codec
from lcreport.core.model import Profile
from lcreport.core.settings import Settings
from lcreport.outputs.site import build_site
from lcreport.outputs.verify import verify
from lcreport.pages.theme import Theme

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")

KINDS = every_kind()
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "120"))
fuzz = settings(
    max_examples=EXAMPLES, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)

words = st.sampled_from(
    ["", "size", "iteration", "converged", "overfitting", "met", "none", "r2", "2027-01-01", "*"]
)
numbers = st.sampled_from([0, 1, -1, 2, 0.5, 1e-320, 1e99, 1e308, -1e308, 10**30])
scalars = st.one_of(st.booleans(), numbers, words, st.text(max_size=5))
values = st.one_of(scalars, st.lists(scalars, max_size=2), st.dictionaries(words, scalars, max_size=2))


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def table(keys):
    pairs = st.dictionaries(st.sampled_from(keys), values, max_size=2)
    return pairs.map(lambda chosen: "".join(f"{key} = {toml(value)}\n" for key, value in chosen.items()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    (folder / "five.csv").write_bytes(FIVE.read_bytes())
    lcreport.build(sized(0.8, name="Met"), date="2027-01-01").write(folder / "then.json")
    lcreport.build(every_kind(), baseline=folder / "then.json").write(folder / "whole.json")
    lcreport.build(sized()).write(folder / "whole.pdf")
    return folder


def builds(folder, inputs, **settings):
    """True for a whole page with a card for every model. False for our own error, which leaves no page."""
    out = folder / "out.html"
    out.unlink(missing_ok=True)
    try:
        report = lcreport.build(inputs, **settings)
        report.write(out, folder / "out.md")
    except lcreport.LcreportError as error:
        assert str(error).strip()
        assert not out.exists()
        return False
    page = out.read_text("utf-8")
    assert page.rstrip().endswith("</html>")
    assert page.count("<article") >= len(report.models)
    assert report.id in page
    return True


def publishes(folder, path):
    index = folder / "site" / "index.html"
    index.unlink(missing_ok=True)
    try:
        build_site([path], folder / "site", Theme())
    except lcreport.LcreportError as error:
        assert str(error).strip()
        return False
    assert index.read_text("utf-8").rstrip().endswith("</html>")
    return True


def verifies(path):
    """True if no check found a difference."""
    try:
        verification = verify(path)
    except lcreport.LcreportError as error:
        assert str(error).strip()
        return False
    assert verification.checks
    assert verification.lines()
    return not any(check.differences for check in verification.checks)


def same_report(one, other):
    return codec.encode(lcreport.build(one).data) == codec.encode(lcreport.build(other).data)


def uses_of_a_report(folder, path):
    return [
        builds(folder, path),
        builds(folder, path, sigma=3),
        builds(folder, KINDS[:2], baseline=path),
        publishes(folder, path),
        verifies(path),
    ]


def project(folder, top="", model="", tail=b""):
    text = f'{top}[[models]]\nname = "Linear SVM"\nsources = "five.csv"\n{model}'
    (folder / "lcreport.toml").write_bytes(text.encode() + tail)
    return folder


def stored_curves():
    return json.loads(codec.encode({"lcreport_curves": 1, "curves": [curve.measured for curve in KINDS]}))


def test_undamaged_files_are_accepted(folder):
    """If they were refused, so would every damaged one be, and the tests below would try nothing."""
    (folder / "curves.json").write_text(json.dumps(stored_curves()))
    assert builds(folder, project(folder))
    assert builds(folder, folder / "curves.json")
    assert all(uses_of_a_report(folder, folder / "whole.json"))
    assert builds(folder, folder / "whole.pdf")
    assert verifies(folder / "whole.pdf")


@fuzz
@given(
    # A fuzzed `charts` would write where it points.
    top=table([key for key in (*Settings.__struct_fields__, "defaults") if key != "charts"]),
    model=table([*Profile.__struct_fields__[1:], *Settings.__struct_fields__[:14]]),
    tail=st.one_of(st.just(b""), st.binary(max_size=4)),
)
def test_project_files(folder, top, model, tail):
    builds(folder, project(folder, top, model, tail))


def damaged(data, stored, holders, path):
    """Write `stored` with one value, somewhere below one of the holders, replaced."""
    holder = data.draw(st.sampled_from(range(len(holders))).map(holders.__getitem__))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5))):
            break
        holder = holder[key]
    holder[key] = data.draw(st.one_of(numbers, st.none(), st.just([]), values))
    path.write_text(json.dumps(stored))
    return path


@fuzz
@given(data=st.data())
def test_saved_curves(folder, data):
    stored = stored_curves()
    path = damaged(data, stored, stored["curves"], folder / "curves.json")
    builds(folder, path)


@fuzz
@given(
    rows=st.lists(st.tuples(*[st.one_of(numbers, st.floats(), st.floats(0, 1))] * 3), max_size=14),
    kind=st.sampled_from(["size", "step", "param_value"]),
    metric=st.sampled_from(["accuracy", "loss", "r2", "rmse", "other"]),
    target=st.one_of(st.none(), numbers),
    counted=st.booleans(),
)
@example(
    rows=[(1, 0.5, 0.2), (1, 0.5, 1e131), (1, 0.5, 1e131)], kind="step", metric="r2", target=0.5, counted=True
)
@example(
    rows=[(1, -1, 1e-320), (1, -1, 1e-320), (1, 1e30, 1)], kind="size", metric="loss", target=1, counted=True
)
@example(
    rows=[(1e-308, -1, 1), (0.2, 6, 2), (7e16, 5, -1)],
    kind="param_value",
    metric="rmse",
    target=None,
    counted=False,
)
def test_any_numbers_give_a_page_that_opens_again(folder, rows, kind, metric, target, counted):
    lines = [
        f"{at // 2 + 1 if counted else x!r},{train!r},{val!r}\n" for at, (x, train, val) in enumerate(rows)
    ]
    (folder / "any.csv").write_text(f"{kind},train_{metric},val_{metric}\n" + "".join(lines))
    try:
        report = lcreport.build(folder / "any.csv", target=target)
    except lcreport.LcreportError:
        return
    report.write(folder / "any.html", folder / "any.json")
    if kind != "param_value":  # where inf is a value like any other
        page = re.sub(
            r'href="data:text/csv[^"]*"', "", (folder / "any.html").read_text()
        )  # a NaN is data there
        assert re.findall(r".{,40}\b(?:nan|inf)\b", page) == []
    assert [check for check in verify(folder / "any.json").checks if check.differences] == []


@fuzz
@given(data=st.data())
def test_saved_reports(folder, data):
    stored = json.loads((folder / "whole.json").read_text())
    holders = [stored, *stored["models"], *(curve for model in stored["models"] for curve in model["curves"])]
    path = damaged(data, stored, holders, folder / "damaged.json")
    *_, verified = uses_of_a_report(folder, path)
    if verified:  # the value was replaced by an equal one
        assert same_report(path, folder / "whole.json")


@settings(fuzz, max_examples=EXAMPLES // 8)
@given(data=st.data())
def test_saved_pdfs(folder, data):
    whole = (folder / "whole.pdf").read_bytes()
    start = data.draw(st.integers(0, len(whole)))
    rest = whole[start + data.draw(st.sampled_from([1, 50, len(whole)])) :]
    (folder / "damaged.pdf").write_bytes(whole[:start] + data.draw(st.binary(max_size=2)) + rest)
    builds(folder, folder / "damaged.pdf")
    if verifies(folder / "damaged.pdf"):
        assert same_report(folder / "damaged.pdf", folder / "whole.pdf")
