import csv
import functools
import http.server
import io
import threading

import numpy as np
import pypdf
import pytest
from support import sized, violations_on

import lcreport

OVERLAPS = """() => [...document.querySelectorAll(".chart svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
    const slack = 3;  // a text's box is taller than its letters
    return labels.filter(([, a], i) => a.left < frame.left - 1 || a.right > frame.right + 1 || labels.slice(0, i).some(
        ([, b]) => a.left < b.right && b.left < a.right && a.top + slack < b.bottom && b.top + slack < a.bottom
    )).map(([text]) => text);
})"""

# Playwright cannot make Debian's Firefox print, go dark or switch scripts off.
only_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


@only_chromium
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 360)])
def test_pages_are_accessible_fit_their_window_and_request_nothing(browser, built, scheme, width):
    page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    for path in built.pages:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach((details) => details.open = true)")
        found = violations_on(page)
        assert [(rule["id"], rule["nodes"][0]["html"][:120]) for rule in found] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(OVERLAPS) == [], path
    assert (requests, errors) == ([path.as_uri() for path in built.pages], [])


def test_the_scan(browser, tmp_path):
    lcreport.build(sized(name="m")).write(tmp_path / "r.html")
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    slider, status, readout = page.get_by_role("slider"), page.get_by_role("status"), page.locator(".readout")
    assert slider.get_attribute("aria-valuetext").startswith("Rows 3,200, Training ± SD")

    box = slider.bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 20)
    assert (readout.text_content().startswith("Rows400"), status.text_content()) == (True, "")
    page.mouse.move(0, 0)

    page.locator(".key a").focus()
    page.keyboard.press("Tab")
    keys = ["ArrowLeft", "PageDown", "Home", "ArrowDown", "ArrowUp", "PageUp", "End", "ArrowLeft"]
    sizes = ["2,800", "2,000", "400", "400", "800", "1,600", "32,000, forecast", "12,800, forecast"]
    for key, size in zip(keys, sizes, strict=True):
        page.keyboard.press(key)
        assert status.text_content().startswith(f"Rows {size},")
        assert slider.get_attribute("aria-valuetext") == status.text_content()
    assert "Validation (90% range) 0.8" in status.text_content()
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.tagName") == "SUMMARY"


@only_chromium
def test_the_site_can_be_walked_under_a_sub_path_without_scripts(browser, built):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=built.folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page(java_script_enabled=False)
        page.goto(f"http://127.0.0.1:{server.server_port}/under/a-path/")
        page.get_by_role("link", name="Digit forest").first.click()
        assert page.locator("h1").text_content() == "Digit forest"
        page.locator("#latest").get_by_role("link").click()
        page.get_by_role("link", name="History of Digit SVM").click()
        assert page.locator("#scores svg").is_visible()
        page.get_by_role("link", name="All reviews").click()
        assert page.url.partition("#")[0].endswith("/under/a-path/index.html")
        server.shutdown()


@pytest.fixture
def many(browser, tmp_path):
    """Forty models, of which every fourth misses its target."""
    curves = [sized(0.6 + n / 200, name=f"Model {n}", target=0.5 if n % 4 else 0.99) for n in range(40)]
    lcreport.build(curves).write(tmp_path / "many.html")
    page = browser.new_page(viewport={"width": 1200, "height": 600})
    page.goto((tmp_path / "many.html").as_uri())
    return page


def shown(page, selector):
    return page.eval_on_selector_all(
        selector, "all => all.filter(e => e.offsetParent).map(e => e.firstChild.textContent.trim())"
    )


def test_the_summary_is_searched_and_filtered_with_its_cards(many):
    many.get_by_label("Search").fill("model 38")
    assert shown(many, ".summary tbody th") == ["Model 38"]
    assert shown(many, ".card:not(.ranking) h3") == ["Model 38"]
    many.get_by_label("Search").fill("")
    many.get_by_label("Show").select_option("missed")
    assert sorted(shown(many, ".summary tbody th")) == sorted(f"Model {n}" for n in range(0, 40, 4))
    assert many.locator(".controls output").text_content() == "10 of 40 models"


def test_the_summary_is_sorted_by_its_raw_values(many):
    urgent = shown(many, ".summary tbody th")
    many.locator(".summary th.score").click()
    assert shown(many, ".summary tbody th") == [f"Model {n}" for n in reversed(range(40))]
    many.locator(".summary th.score").click()
    assert many.locator(".summary th.score").get_attribute("aria-sort") == "descending"
    many.get_by_label("Sort by").select_option(label="Model")
    assert shown(many, ".summary tbody th") == [f"Model {n}" for n in range(40)]
    many.get_by_label("Sort by").select_option(label="Urgency")
    assert shown(many, ".summary tbody th") == urgent


def test_headings_stay_in_view_and_every_card_leads_back(many):
    many.evaluate("scrollTo(0, 1200)")
    assert many.locator(".summary th.score").bounding_box()["y"] == pytest.approx(0, abs=1)
    many.locator("#m7").get_by_role("link", name="Back to the summary").click()
    many.wait_for_function("scrollY < 400")
    many.get_by_label("Sections").get_by_role("link", name="Method").click()
    many.wait_for_function("document.getElementById('method').getBoundingClientRect().top < 600")


def test_numbers_are_downloaded_and_copied_as_numbers(browser, tmp_path):
    curve = sized(-1234.5 + np.arange(8), sd=2, name="m", metric="reward")
    lcreport.build(curve).write(tmp_path / "r.html")
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    text = page.get_by_role("link", name="Download CSV").evaluate("async (a) => (await fetch(a.href)).text()")
    rows = list(csv.DictReader(text.splitlines()))
    assert [(int(row["x"]), float(row["val"])) for row in rows] == [(p.x, p.val.mean) for p in curve.points]

    page.get_by_text("Data table").click()
    page.evaluate(
        "addEventListener('copy', (event) => window.copied = event.clipboardData.getData('text/plain'))"
    )
    page.evaluate("getSelection().selectAllChildren(document.querySelector('details tbody'))")
    page.keyboard.press("Control+c")
    last = page.evaluate("copied").strip().splitlines()[7].split("\t")
    assert [float(cell) for cell in last][::3] == [3200, -1227.5, pytest.approx(1.5)]


def test_a_phone_gets_labels_legible_charts_and_whole_numbers(browser, built):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto((built.folder / "sample.html").as_uri())
    assert "Target" in page.locator(".summary td.goal").first.evaluate(
        "e => getComputedStyle(e, '::before').content"
    )
    height = "svg => parseFloat(getComputedStyle(svg).fontSize) * svg.getScreenCTM().d"
    assert page.locator(".chart > svg").first.evaluate(height) > 11
    lines = (
        "cell => { const r = new Range(); r.selectNode(cell.firstChild); return r.getClientRects().length }"
    )
    assert {cell.evaluate(lines) for cell in page.locator(".summary td.score").all()} == {1}
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@only_chromium
def test_printing_keeps_tables_and_headings_on_few_pages(browser, tmp_path):
    lcreport.build([sized(0.6 + n / 50, name=f"Model {n}", target=0.7) for n in range(7)]).write(
        tmp_path / "r.html"
    )
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    pages = [sheet.extract_text() for sheet in pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    assert ("Next step" in pages[0], "".join(pages).count("Training ± SD")) == (True, 7)
    assert len(pages) <= 6
