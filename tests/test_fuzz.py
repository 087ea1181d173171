"""A damaged project file or saved report gives a report or our own error, never a traceback."""

import json
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import FIVE, every_kind, sized

import lcreport
from lcreport.outputs.site import build_site
from lcreport.outputs.verify import verify
from lcreport.pages.theme import Theme
from lcreport.report import Profile
from lcreport.settings import Settings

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


def survives(*actions):
    for action in actions:
        with suppress(lcreport.LcreportError):
            assert action() != ""


@fuzz
@pytest.mark.filterwarnings("ignore::UserWarning")
@given(
    # A fuzzed `charts` would write where it points.
    top=table([key for key in (*Settings.__struct_fields__, "defaults") if key != "charts"]),
    model=table([*Profile.__struct_fields__[1:], *Settings.__struct_fields__[:14]]),
    tail=st.one_of(st.just(b""), st.binary(max_size=4)),
)
def test_project_files(folder, top, model, tail):
    text = f'{top}[[models]]\nname = "Linear SVM"\nsources = "five.csv"\n{model}'
    (folder / "lcreport.toml").write_bytes(text.encode() + tail)
    survives(lambda: lcreport.build(folder).write(folder / "out.html", folder / "out.md"))


@fuzz
@pytest.mark.filterwarnings("ignore::UserWarning")
@given(data=st.data())
def test_saved_reports(folder, data):
    stored = json.loads((folder / "whole.json").read_text())
    holder = data.draw(
        st.sampled_from([stored, *stored["models"], *(c for m in stored["models"] for c in m["curves"])])
    )
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 5))):
            break
        holder = holder[key]
    holder[key] = data.draw(st.one_of(numbers, st.none(), st.just([]), values))
    path = folder / "damaged.json"
    path.write_text(json.dumps(stored))
    survives(
        lambda: lcreport.build(path).write(folder / "out.html"),
        lambda: lcreport.build(path, sigma=3).write(folder / "out.html"),
        lambda: lcreport.build(every_kind()[:2], baseline=path).write(folder / "out.html"),
        lambda: build_site([path], folder / "site", Theme()),
        lambda: verify(path).lines(),
    )


@settings(fuzz, max_examples=EXAMPLES // 8)
@given(data=st.data())
def test_saved_pdfs(folder, data):
    whole = (folder / "whole.pdf").read_bytes()
    start = data.draw(st.integers(0, len(whole)))
    rest = whole[start + data.draw(st.sampled_from([1, 50, len(whole)])) :]
    (folder / "damaged.pdf").write_bytes(whole[:start] + data.draw(st.binary(max_size=2)) + rest)
    survives(lambda: lcreport.build(folder / "damaged.pdf"), lambda: verify(folder / "damaged.pdf").lines())
