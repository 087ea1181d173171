import json

import pytest

from lcreport.arrange.inputs import curves_in
from lcreport.core.metrics import same_metric
from lcreport.core.settings import ModelSettings


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON data under a project folder, and return its path."""

    def write(name, content):
        path = tmp_path / "project" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def found(write):
    """Read one file that is named outright."""
    return lambda content, name="ridge.csv", **settings: curves_in(
        [write(name, content)], ModelSettings(**settings)
    )


@pytest.fixture
def curve(found):
    """The curve that leads one file's only model."""

    def curve(*args, **settings):
        result = found(*args, **settings)
        assert result.absent == []
        assert len({curve.name for curve in result.curves}) == 1
        if result.curves[0].kind != "iteration":
            (only,) = result.curves
            return only
        asked = settings.get("metric")
        named = [c for c in result.curves if asked and (asked in c.logged_as or same_metric(c.metric, asked))]
        return [*named, *result.curves][0]

    return curve


@pytest.fixture
def error(found):
    """The message for a file that gives no curve."""

    def error(*args, **settings):
        result = found(*args, **settings)
        assert result.curves == []
        (absent,) = result.absent
        assert absent.state == "error"
        return absent.message

    return error


@pytest.fixture
def search(write, tmp_path):
    """Write files, and read the folder that holds them."""

    def search(files, **settings):
        for name, content in files.items():
            write(name, content)
        return curves_in([tmp_path / "project"], ModelSettings(**settings))

    return search
