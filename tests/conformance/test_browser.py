import functools
import http.server
import threading
from pathlib import Path

import pytest
from support import npm_file, sized

import lcreport

OVERLAPS = """() => [...document.querySelectorAll(".chart svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
    const slack = 3;  // a text's box is taller than its letters
    return labels.filter(([, a], i) => a.left < frame.left - 1 || a.right > frame.right + 1 || labels.slice(0, i).some(
        ([, b]) => a.left < b.right && b.left < a.right && a.top + slack < b.bottom && b.top + slack < a.bottom
    )).map(([text]) => text);
})"""


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 1280), ("light", 360)])
def test_pages_are_accessible_fit_their_window_and_request_nothing(browser, built, scheme, width):
    axe = Path(npm_file("axe-core/axe.min.js")).read_text()
    page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.on("dialog", errors.append)
    for path in built.pages:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach((details) => details.open = true)")
        page.evaluate(axe)
        found = page.evaluate("axe.run()")["violations"]
        assert [(rule["id"], rule["nodes"][0]["html"][:120]) for rule in found] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(OVERLAPS) == [], path
    assert (requests, errors) == ([path.as_uri() for path in built.pages], [])


def test_the_scan(browser, tmp_path):
    lcreport.build(sized(name="m")).write(tmp_path / "r.html")
    page = browser.new_page()
    page.goto((tmp_path / "r.html").as_uri())
    slider, status, readout = page.get_by_role("slider"), page.get_by_role("status"), page.locator(".readout")
    assert slider.get_attribute("aria-valuetext").startswith("Rows 3,200, Training")

    box = slider.bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 20)
    assert (readout.text_content().startswith("Rows400"), status.text_content()) == (True, "")
    page.mouse.move(0, 0)

    page.get_by_role("link").focus()
    page.keyboard.press("Tab")
    keys = ["ArrowRight", "ArrowLeft", "PageDown", "Home", "ArrowDown", "ArrowUp", "PageUp", "End"]
    for key, size in zip(
        keys, ["3,200", "2,800", "2,000", "400", "400", "800", "1,600", "3,200"], strict=True
    ):
        page.keyboard.press(key)
        assert status.text_content().startswith(f"Rows {size},")
        assert slider.get_attribute("aria-valuetext") == status.text_content()
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.tagName") == "SUMMARY"


def test_the_site_can_be_walked_under_a_sub_path_without_scripts(browser, built):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=built.folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page(java_script_enabled=False)
        page.goto(f"http://127.0.0.1:{server.server_port}/under/a-path/")
        page.get_by_role("link", name="Digit forest").click()
        assert page.locator("h1").text_content() == "Digit forest"
        page.get_by_role("link", name="Review of").click()
        page.get_by_role("link", name="History of Digit SVM").click()
        assert page.locator("#scores svg").is_visible()
        page.get_by_role("link", name="All reviews").click()
        assert page.url.endswith("/under/a-path/index.html")
        server.shutdown()
