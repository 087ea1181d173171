import sys

import pytest

from lcreport.base import progress


@pytest.mark.parametrize(
    ("terminal", "quiet", "shown"), [(True, -1, True), (True, 60, False), (False, -1, False)]
)
def test_a_bar_appears_only_for_long_work_on_a_terminal(monkeypatch, capsys, terminal, quiet, shown):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(progress, "QUIET_SECONDS", quiet)
    assert list(progress.tracked("abc", 3, "Working")) == ["a", "b", "c"]
    assert ("Working" in capsys.readouterr().err) == shown
