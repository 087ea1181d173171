import subprocess

import pytest
from support import FIVE, npm_file, program, sized

import lcreport


@pytest.fixture(scope="module")
def pdfs(built):
    one, hundred = built.folder / "one.pdf", built.folder / "hundred.pdf"
    program("verapdf")
    lcreport.build(FIVE.parent / "bias-limited.csv", attach_sources=True).write(one)
    for number in range(100):
        sized(0.5 + number / 250, name=f"Model {number}").save(built.folder / "many" / f"{number}.json")
    lcreport.build(built.folder / "many", attach_sources=True).write(hundred)
    return [one, hundred, built.folder / "sample.pdf", built.folder / "awkward.pdf"]


def test_pdfs_are_archival_and_accessible(pdfs):
    for profile in ("3a", "ua1"):
        command = [program("verapdf"), "-f", profile, "--format", "text", "-v", *pdfs]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (result.returncode, result.stdout.count("PASS")) == (0, len(pdfs)), result.stdout


def test_html_is_valid(built):
    pages = {*built.pages, *built.site.rglob("*.html")}
    command = [program("java"), "-jar", npm_file("vnu-jar/build/dist/vnu.jar"), "--Werror", *pages]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
