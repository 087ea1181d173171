import json

import pytest

from lcreport.arrange.inputs import curves_in
from lcreport.core.settings import parse_settings


@pytest.fixture
def arrange(tmp_path):
    """Write files of text, bytes or JSON data into a folder, and read the folder or the one file named."""

    def arrange(files, named="", one_model=False, **settings):
        for name, content in files.items():
            path = tmp_path / "project" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str | bytes) else json.dumps(content)
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return curves_in([tmp_path / "project" / named], parse_settings(settings), one_model=one_model)

    return arrange


@pytest.fixture
def curves(arrange):
    """The curves of one log."""

    def curves(content, **settings):
        found = arrange({"net.csv": content}, "net.csv", **settings)
        assert found.absent == []
        return found.curves

    return curves
