import json

import pytest

from lcreport.core.settings import ModelSettings
from lcreport.readers import read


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
    return lambda content, name="ridge.csv", **settings: read(
        [write(name, content)], ModelSettings(**settings)
    )


@pytest.fixture
def curve(found):
    """The only curve of one file."""

    def curve(*args, **settings):
        result = found(*args, **settings)
        assert result.absent == []
        (only,) = result.curves
        return only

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
        return read([tmp_path / "project"], ModelSettings(**settings))

    return search
