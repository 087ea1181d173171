"""The manual's workflow is run step by step against a local git remote."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from support import ROOT, sized

(WORKFLOW,) = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs" / "weekly.md").read_text(), re.S | re.M)
PROJECT = 'sources = ["curves"]\n'
VARIABLES = os.environ | {
    "GITHUB_STEP_SUMMARY": "summary.md",
    "GITHUB_REF_NAME": "main",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
}


def git(folder, *words):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words]
    return subprocess.run(
        command, cwd=folder, env=VARIABLES, check=True, capture_output=True, text=True
    ).stdout


@pytest.fixture
def team(tmp_path):
    """The team's own checkout."""
    git(tmp_path, "init", "--bare", "-b", "main", "remote")
    git(tmp_path, "init", "-b", "main", "team")
    git(folder := tmp_path / "team", "remote", "add", "origin", tmp_path / "remote")
    (folder / "lcreport.toml").write_text(PROJECT)
    sized(0.9, name="Churn").save(folder / "curves" / "churn.json")
    return folder


def pushed(team):
    git(team, "add", ".")
    git(team, "commit", "-m", "Add the curves")
    git(team, "push", "origin", "main")
    return git(team, "rev-parse", "HEAD").strip()


def run_job(team, commit):
    """On a fresh runner, which checks out the commit that started the run."""
    runner = team.parent / "runner"
    shutil.rmtree(runner, ignore_errors=True)
    git(team.parent, "clone", "remote", "runner")
    git(runner, "checkout", "-B", "main", commit)
    failed, deployed = [], False
    for step in yaml.safe_load(WORKFLOW)["jobs"]["review"]["steps"]:
        runs = {
            None: not failed,
            "${{ !cancelled() }}": True,
            "${{ !cancelled() && steps.site.outcome == 'success' }}": "Build the site" not in failed,
        }[step.get("if")]
        if runs and "deploy-pages" in step.get("uses", ""):
            deployed = True
        elif runs and "run" in step and step["name"] != "Install":
            done = subprocess.run(["bash", "-ec", step["run"]], cwd=runner, env=VARIABLES, check=False)
            if done.returncode:
                failed.append(step["name"])
    commits = git(team.parent / "remote", "log", "--format=%s", "main").count("Add the review")
    return SimpleNamespace(failed=failed, deployed=deployed, commits=commits, folder=runner)


def test_the_job_runs_twice_on_one_day_from_one_commit(team):
    commit = pushed(team)
    for _ in range(2):
        job = run_job(team, commit)
        assert (job.failed, job.deployed, job.commits) == ([], True, 1)
    assert "The check passed" in (job.folder / "summary.md").read_text()
    assert len(list(job.folder.glob("site/reviews/*/report.pdf"))) == 1


def test_a_broken_log_is_published_with_the_rest_and_then_corrected(team):
    (team / "curves" / "broken.csv").write_text(
        "train_size,train_score,val_score\n100,0.9,high\n200,0.9,0.8\n"
    )
    job = run_job(team, pushed(team))
    assert (job.failed, job.deployed, job.commits) == (["Build the PDF", "Gate"], True, 1)
    assert all(text in (job.folder / "site/index.html").read_text() for text in ("Churn", "broken.csv"))

    git(team, "pull", "origin", "main")
    (team / "curves" / "broken.csv").unlink()
    job = run_job(team, pushed(team))
    assert (job.failed, job.deployed, job.commits) == ([], True, 2)
    assert "This is a correction." in (job.folder / "site/index.html").read_text()


def test_a_broken_archive_is_not_deployed(team):
    (team / "archive").mkdir()
    (team / "archive" / "2020-01-06.pdf").touch()
    job = run_job(team, pushed(team))
    assert (job.deployed, job.commits, "Build the site" in job.failed) == (False, 0, True)
