from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright
from support import AWKWARD_NAMES, CASES, DATE, SAMPLE, every_kind, program, sized

import lcreport
from lcreport.outputs.site import build_site
from lcreport.pages.theme import Theme


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The sample review, a report with every kind of card and awkward name, and a site of both."""
    folder = tmp_path_factory.mktemp("built")
    curves = [sized(0.7 + number / 40, name=name, target=0.8) for number, name in enumerate(AWKWARD_NAMES)]
    (folder / "lcreport.toml").write_text('[[models]]\nname = "Late"\nsources = "late.csv"')
    (folder / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1"/></svg>'
    )
    inputs = [
        folder / "lcreport.toml",
        *curves,
        *every_kind(),
        CASES / "bias-limited.csv",
        folder / "absent.csv",
    ]
    with pytest.warns(UserWarning, match="absent.csv"):
        awkward = lcreport.build(
            inputs, date="2026-12-01", title="<b>模型</b> & co", accent="#ff0", logo=folder / "logo.svg"
        )
    for name, report in (
        ("awkward", awkward),
        ("sample", lcreport.build(SAMPLE, date=DATE, attach_sources=True)),
    ):
        report.write(*(folder / f"{name}.{suffix}" for suffix in ("html", "pdf", "json")))
    site = folder / "under" / "a-path"
    build_site([folder / "awkward.json", folder / "sample.pdf", SAMPLE / "archive"], site, Theme())
    pages = [
        folder / "awkward.html",
        folder / "sample.html",
        site / "index.html",
        max(site.glob("reviews/????-??-??/*.html")),
    ]
    return SimpleNamespace(folder=folder, site=site, pages=[*pages, min(site.glob("models/digit*/*.html"))])


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with sync_playwright() as playwright:
        if request.param == "firefox":
            path = program("firefox-esr", "firefox")
            launched = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            path = program("chromium", "chromium-browser", "google-chrome")
            launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture(autouse=True)
def pages_closed(request):
    """Pages that stay open keep their processes, and slow the later tests."""
    yield
    if "browser" in request.fixturenames:
        for context in request.node.funcargs["browser"].contexts:
            context.close()
