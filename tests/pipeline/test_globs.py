import glob

import pytest

from lcreport.pipeline.globs import Globs

FILES = [
    "a.csv",
    "m1.csv",
    "m10.csv",
    "m1.json",
    "M1.txt",
    ".m1.csv",
    "sub/m1.csv",
    "sub/m2/log.csv",
    "é1.csv",
]
PATTERNS = (
    "m1.* m1* *1.csv * .* ** **/m1.* sub/m? sub/m*/ s*/m1.csv [am]* é* none* none/* ./m* sub/../m* a.csv/* x"
)


@pytest.mark.parametrize("absolute", [False, True])
def test_patterns_match_what_glob_matches(tmp_path, absolute):
    for name in FILES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    globs = Globs(tmp_path)
    for pattern in PATTERNS.split():
        pattern = f"{tmp_path}/{pattern}" if absolute else pattern
        expected = sorted(glob.glob(pattern, root_dir=tmp_path, recursive=True))  # noqa: PTH207
        assert globs.matches(pattern) == [tmp_path / name for name in expected], pattern
