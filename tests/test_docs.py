"""The manual's examples are run as they are printed, and print what the manual quotes."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import nbclient
import nbformat
import pytest
from support import ROOT, SAMPLE

from lcreport.core.model import Profile, Waiver

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.S | re.M)
# A program, and the text block that follows it directly.
PROGRAM = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.S | re.M)
SAMPLE_DAY = "1799020800"  # 4 January 2027, in seconds since 1970


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def each_page(having=None):
    pages = [page for page in PAGES if having is None or blocks(page, having)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def is_quote_of(quoted, printed):
    """'…' stands for anything, and spacing does not matter."""
    parts = (re.escape(" ".join(part.split())) for part in quoted.split("…"))
    return re.fullmatch(".*?".join(parts), " ".join(printed.split())) is not None


def anchors(page):
    """As GitHub makes them from headings, without a link's address or any punctuation."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"\]\(.*?\)|[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    text = FENCED.sub("", page.read_text("utf-8"))
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text)
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", SAMPLE_DAY)
    monkeypatch.setenv("COLUMNS", "80")


@each_page(having="python")
def test_python_examples_print_what_is_quoted(page, clone, capsys):
    names = {}
    for program, quoted in PROGRAM.findall(page.read_text("utf-8")):
        exec(compile(program, page.name, "exec"), names)
        printed = capsys.readouterr().out
        assert is_quote_of(quoted or "…", printed), f"{program}\nprints\n{printed}"
    assert "lcreport" in names


@each_page(having="console")
def test_commands_print_what_is_quoted(page, clone, cli, monkeypatch):
    result = None
    for command, quoted in re.findall(
        r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M
    ):
        match shlex.split(command, comments=True):
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["cat", name]:  # shows an input, so the quoted text becomes that file
                Path(name).write_text(quoted, "utf-8")
            case ["echo", "$?"]:
                assert result.code == int(quoted)
            case ["lcreport", *arguments]:
                result = cli(*arguments)
                printed = result.out + result.err
                assert is_quote_of(quoted, printed), f"{command}\nprints\n{printed}"
            case _:
                pytest.fail(f"This test cannot run '{command}'. Put it in an sh block.")


@pytest.mark.parametrize(
    ("quoted", "holds"),
    [("a 1.0\n…\n", True), ("…\nb  2\n…", True), ("a 1.0", False), ("… b 3 …", False), ("… c … b …", False)],
)
def test_a_quote_may_leave_out_only_what_it_marks(quoted, holds):
    assert is_quote_of(quoted, "a 1.0\nb 2\nc 3\n") is holds


def test_the_project_file_example_builds(cli):
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True)
    Path("lcreport.toml").write_text(blocks(DOCS / "settings.md", "toml")[0])
    assert cli("build").code == 0


def test_the_gates_project_files_are_understood(cli):
    Path("curves").mkdir()
    Path("curves/churn.csv").write_text("size,val_roc_auc,val_log_loss\n100,0.8,0.4\n200,0.9,0.3\n")
    for example in blocks(DOCS / "gate.md", "toml"):
        Path("lcreport.toml").write_text(example)
        result = cli("check", "--date", "2027-01-11")
        assert (result.code, result.err) == (0, "")
        assert "Churn" in result.out


def test_the_example_notebook_executes(tmp_path):
    notebook = nbformat.read(ROOT / "samples" / "notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    shown = [
        output.get("data", {}).get("text/html", "")
        for cell in notebook.cells
        for output in cell.get("outputs", [])
    ]
    assert sum("<iframe" in markup for markup in shown) >= 2


def test_the_reference_of_settings_is_current():
    page = (DOCS / "settings.md").read_text("utf-8")
    with_tables = runpy.run_path(str(DOCS / "write_settings.py"))["with_tables"]
    assert page == with_tables(page), "Run: python docs/write_settings.py"


def test_every_key_of_a_project_file_is_documented():
    page = (DOCS / "settings.md").read_text("utf-8")
    keys = {*Profile.__struct_fields__, *Waiver.__struct_fields__} - {"record"}  # which holds five settings
    assert sorted(key for key in keys if f"`{key}`" not in page) == []


def test_every_note_is_documented():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "lcreport").rglob("*.py"))
    codes = set(re.findall(r'Note\(\s*"(\w+)"', source))
    page = (DOCS / "notes.md").read_text("utf-8")
    assert "restarted" in codes
    assert sorted(code for code in codes if f"`{code}`" not in page) == []


@each_page()
def test_links_and_anchors_resolve(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []
