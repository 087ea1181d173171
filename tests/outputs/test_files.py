import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import FIVE, sized

from lcreport.outputs.files import safe_name

FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))"
KILLED = """
import os, pathlib
write = pathlib.Path.write_bytes
def write_half_and_die(path, data):
    write(path, data[: len(data) // 2])
    if len(data) > 30_000:
        os.kill(os.getpid(), 9)
    write(path, data)
pathlib.Path.write_bytes = write_half_and_die
"""


def contents():
    return {
        path: path.read_bytes()
        for path in Path().rglob("*")
        if path.is_file() and not path.name.startswith(".")
    }


@pytest.mark.parametrize(
    ("mishap", "code"), [(FULL_DISK, 2), (KILLED, -signal.SIGKILL)], ids=["full", "killed"]
)
@pytest.mark.parametrize(
    "command", [["build", FIVE, "-o", "r.md", "-o", "r.html"], ["site", "new.json", "-o", "site"]]
)
def test_a_failed_build_leaves_the_earlier_outputs_whole(cli, mishap, code, command):
    sized(name="m").save("m.json")
    cli("build", "m.json", "-o", "r.md", "-o", "r.html", "-o", "old.json")
    cli("site", "old.json", "-o", "site")
    cli("build", FIVE, "-o", "new.json")
    before = contents()
    script = f"{mishap}\nfrom lcreport.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-B", "-c", script, *command], capture_output=True, text=True, check=False
    )
    assert (result.returncode, "Traceback" in result.stderr) == (code, False)
    assert contents() == before
    assert cli(*command).code == 0
    assert list(Path("site").rglob("*.tmp")) == []


def test_an_input_is_never_written_over(cli):
    sized(name="m").save("curves/m.json")
    Path("link.json").symlink_to("curves/m.json")
    cli("build", "curves", "-o", "last.json")
    before = contents()
    for arguments in (
        ["-o", "curves/m.json"],
        ["-o", "link.json"],
        ["--baseline", "last.json", "-o", "last.json"],
    ):
        assert "is an input" in cli("build", "curves", *arguments).err
    assert contents() == before


def test_an_unwritable_output_is_a_clear_error(cli):
    Path("file").touch()
    Path("folder.html").mkdir()
    Path("loop.html").symlink_to("loop.html")
    assert "cannot be written" in cli("build", FIVE, "-o", "file/r.html").err
    assert "is not a file" in cli("build", FIVE, "-o", "folder.html").err
    assert cli("build", FIVE, "-o", "loop.html").code in (0, 2)


def test_a_replaced_file_keeps_its_permissions(cli):
    Path("report.html").touch(0o600)
    cli("build", FIVE)
    assert Path("report.html").stat().st_mode & 0o777 == 0o600


def test_file_names_are_safe_and_distinct():
    names = [safe_name(name) for name in ("Ridge", "ridge", "../..", "模型", "模形", "CON", "x" * 500)]
    assert len(set(names)) == len(names)
    assert all(name.replace("-", "").isalnum() and name == name.lower() and len(name) < 60 for name in names)
