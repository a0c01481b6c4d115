"""The HTML in a real Chromium."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from tests.commands.conftest import QUICK
from tests.report.conftest import HOSTILE, LONG, faulty_table
from tests.tables import table

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
WIDTHS = (360, 390, 768, 844, 1280)
LONG_NAME = LONG.rstrip("_")
LAYOUT_FAULTS = Path(__file__).with_name("layout_faults.js").read_text(encoding="utf-8")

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


def faults_by_width(page):
    found = {}
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        found[width] = page.evaluate(LAYOUT_FAULTS)
    return {width: faults for width, faults in found.items() if faults}


def test_at_any_width_nothing_overlaps_splits_or_scrolls_sideways(browser, each):
    page, _ = opened(browser, each)
    assert faults_by_width(page) == {}
    page.close()


@pytest.mark.xdist_group("binary")
@pytest.mark.parametrize(
    ("style", "fault"),
    [
        ("table { table-layout: fixed }", "split"),
        ("table { table-layout: fixed } td { white-space: nowrap }", "overlap"),
        (".up { position: fixed; right: 1rem; bottom: 1rem }", "overlap"),
        (".pair { margin-right: -9% }", "sideways"),
    ],
)
def test_the_search_for_faults_of_layout_finds_them(browser, written, style, fault):
    page, _ = opened(browser, written("binary"), width=360, bypass_csp=True)
    page.add_style_tag(content=style)
    assert any(found.startswith(fault) for found in page.evaluate(LAYOUT_FAULTS))
    page.close()


@pytest.mark.xdist_group("binary")
def test_on_a_phone_a_tap_enlarges_a_wide_figure_without_javascript(browser, written):
    page, _ = opened(browser, written("binary"), width=390, java_script_enabled=False)
    image = page.locator("#regions img")
    assert image.bounding_box()["width"] < 390
    image.click()
    assert image.bounding_box()["width"] >= 7 * 96  # the inches that it was drawn for
    assert page.locator("html").bounding_box()["width"] == 390
    page.close()


@pytest.mark.xdist_group("faulty")
def test_notes_and_passed_checks_are_folded_and_a_link_unfolds_a_note(browser, written):
    report = written("faulty")
    page, _ = opened(browser, report, java_script_enabled=False)
    is_urgent = [finding["severity"] != "info" for finding in report.json["findings"]]
    assert [page.locator(f"#finding-{n}").is_visible() for n in range(1, len(is_urgent) + 1)] == is_urgent
    assert not page.locator(".checks").is_visible() and not all(is_urgent)
    page.locator(f'#checklist a[href="#finding-{is_urgent.index(False) + 1}"]').click()
    page.locator(":target").wait_for(timeout=5000)
    page.close()


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    """The second night of a batch: a sound table, one that has gone bad, and a config with a mistake."""
    folder = tmp_path_factory.mktemp("batch")
    names = ["sound", LONG_NAME, "typo"]
    for name in names:
        data = {"path": f"{name}.csv", "targte" if name == "typo" else "target": "y"}
        settings = QUICK | {"title": HOSTILE, "data": data, "output": {"formats": ["html", "json"]}}
        (folder / f"{name}.yaml").write_text(json.dumps(settings))
    for night, frame in enumerate((table(), faulty_table())):
        table(rows=300 + night).to_csv(folder / "sound.csv", index=False)
        frame.to_csv(folder / f"{LONG_NAME}.csv", index=False)
        command = [sys.executable, "-m", "reportgen", "run", *(f"{name}.yaml" for name in names), "--out", "out"]
        subprocess.run(command + ["--format", "json"] * (night == 0), cwd=folder, capture_output=True, check=False)
    return (folder / "out" / "index.html").as_uri()


@pytest.mark.xdist_group("index")
def test_the_index_fits_any_width(browser, index):
    page = browser.new_page(bypass_csp=True)
    page.goto(index)
    assert faults_by_width(page) == {}
    assert [one["id"] for one in Axe().run(page).response["violations"] if one["impact"] != "minor"] == []
    page.close()


@pytest.mark.xdist_group("index")
def test_the_index_gives_reasons_and_trends_worst_first_and_a_report_links_back(browser, index):
    page = browser.new_page(java_script_enabled=False)
    page.goto(index)
    assert page.locator("h2").all_inner_texts() == ["typo", LONG_NAME, "sound"]
    typo, bad, sound = page.locator("article").all_inner_texts()
    assert "targte" in typo
    assert "refund gives the outcome away" in bad and "The verdict before was “Pass”" in bad
    assert "No finding needs action" in sound and "The same verdict for 2 runs" in sound and HOSTILE in sound
    assert page.locator("svg").count() == 2
    page.get_by_role("link", name="sound").click()
    assert page.url.endswith("/sound/report.html")
    page.get_by_role("link", name="All audits").click()
    assert page.url == index
    page.close()


def test_it_has_no_serious_accessibility_fault(browser, each):
    page, _ = opened(browser, each, bypass_csp=True)
    violations = Axe().run(page).response["violations"]
    assert [one["id"] for one in violations if one["impact"] in ("serious", "critical")] == []
    page.close()


def test_every_link_leads_somewhere_and_each_warning_shows_its_evidence(browser, written):
    page, _ = opened(browser, written("faulty"))
    assert page.evaluate("[...document.links].filter(link => !document.getElementById(link.hash.slice(1))).length") == 0
    assert page.locator(".finding:not(.info)").count() == page.locator(".finding:has(figure)").count() > 0
    page.locator(".steps a").first.click()
    assert "by whether refund is filled in" in page.locator(":target figcaption").first.inner_text()
    page.locator(".warning a:not([href='#lines'])").first.click()
    assert page.locator(":target").get_attribute("id") == "columns"
    page.close()


def test_markup_in_names_stays_text(browser, written):
    page, _ = opened(browser, written("awkward"))
    assert page.locator("h1").inner_text().startswith(HOSTILE)
    assert HOSTILE in page.locator("#columns td code").all_text_contents()
    assert page.locator("h1 b, code b, #columns td b").count() == 0
    page.close()
