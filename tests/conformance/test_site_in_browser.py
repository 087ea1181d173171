from pathlib import Path

import pytest
from archiving import archived, week
from support import sized, violations_on

from lcreport.outputs.files import safe_name


@pytest.fixture
def site(cli):
    for number in (0, 1, 2, 4):
        archived(number, 0.9 - number / 100, series="fraud")
    archived(0, 0.8, sized(name="Other"), series="churn")
    archived(1, 0.91, series="fraud", file="correction.json")
    assert cli("site", "archive", "-o", "site").code == 0
    return Path("site").absolute()


def open_history(page, site):
    page.goto((site / "models" / safe_name("Churn") / "index.html").as_uri())
    page.get_by_role("link", name="Churn, in fraud").click()
    return page.locator(".history .scan")


def test_the_history_chart_leads_to_its_reviews(browser, site):
    page = browser.new_page()
    open_history(page, site).hover(position={"x": 5, "y": 50})
    page.get_by_role("link", name="Open the review of 4 January 2027").click()
    page.wait_for_url(f"**/reviews/{week(0)}-fraud-*/index.html#m0")

    slider = open_history(page, site)
    slider.press("ArrowLeft")
    slider.press("Enter")
    page.wait_for_url(f"**/reviews/{week(2)}/index.html#m0")


def test_a_link_into_the_middle_of_a_review_shows_its_date_and_the_way_back(browser, site):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    (forwarding,) = site.glob(f"reviews/{week(2)}-*/index.html")
    page.goto(forwarding.as_uri() + "#m0", wait_until="commit")
    page.wait_for_url(f"**/reviews/{week(2)}/index.html#m0")
    page.wait_for_function("scrollY > 0")
    bar, card = page.locator("nav.bar"), page.locator("#m0")
    assert 0 == bar.bounding_box()["y"] < bar.bounding_box()["height"] <= card.bounding_box()["y"]
    assert all(text in bar.text_content() for text in ("18 January 2027", "Not the latest", "All reviews"))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_page_is_accessible_and_fits_its_window(browser, site, scheme, width):
    page = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800})
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    for path in sorted(site.rglob("*.html")):
        if "location.replace" not in path.read_text():
            page.goto(path.as_uri())
            found = violations_on(page)
            assert [(rule["id"], rule["nodes"][0]["html"][:120]) for rule in found] == [], path
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
    assert errors == []
