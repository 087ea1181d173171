"""The manual's examples are run as they are printed."""

import re
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest
from support import ROOT, SAMPLE

from lcreport.core.settings import Settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path / "samples" / SAMPLE.name)
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)
    assert "lcreport" in names


def test_the_project_file_example_builds(cli):
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    Path("lcreport.toml").write_text(blocks(ROOT / "docs" / "settings.md", "toml")[0])
    assert cli("build").code == 0


def test_the_example_notebook_executes(tmp_path):
    notebook = nbformat.read(ROOT / "samples" / "notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [
        output.get("data", {}).get("text/html", "")
        for cell in notebook.cells
        for output in cell.get("outputs", [])
    ]
    assert sum("<iframe" in markup for markup in shown) >= 2


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
