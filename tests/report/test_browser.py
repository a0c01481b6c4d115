"""The HTML in a real Chromium."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.report.conftest import HOSTILE

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


def opened(browser, report, width=1100, **options):
    page = browser.new_page(viewport={"width": width, "height": 800}, **options)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((report.folder / "report.html").as_uri())
    return page, [url for url in requests[1:] if not url.startswith("data:")]


def test_it_needs_no_network_or_script_and_fits_a_phone(browser, each):
    page, requests = opened(browser, each, width=360)
    assert requests == []
    assert page.locator("script").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.close()


def test_it_has_no_serious_accessibility_fault(browser, each):
    page, _ = opened(browser, each, bypass_csp=True)
    violations = Axe().run(page).response["violations"]
    assert [one["id"] for one in violations if one["impact"] in ("serious", "critical")] == []
    page.close()


def test_every_link_leads_somewhere_and_each_finding_to_its_evidence(browser, written):
    page, _ = opened(browser, written("faulty"))
    assert page.evaluate("[...document.links].filter(link => !document.getElementById(link.hash.slice(1))).length") == 0
    assert page.locator(".finding").count() == page.locator(".finding a").count() > 0
    page.locator(".steps a").first.click()
    page.locator(":target a").click()
    assert "What drives the predictions" in page.locator(":target h3").inner_text()
    page.close()


def test_markup_in_names_stays_text(browser, written):
    page, _ = opened(browser, written("awkward"))
    assert page.locator("h1").inner_text().startswith(HOSTILE)
    assert page.locator("#columns td").first.inner_text() == HOSTILE
    assert page.locator("h1 b, code b, #columns td b").count() == 0
    page.close()
