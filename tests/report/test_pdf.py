import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from weasyprint import HTML
from weasyprint.formatting_structure import boxes

from reportgen.report.pdf import SCREEN_ONLY, print_pdf
from tests.report.conftest import LONG, faulty_table
from tests.report.reading import pdf_pages
from tests.tables import audit, table


def letters(text):
    return re.sub(r"[^A-Za-z0-9]", "", text)


def test_it_is_small_tagged_and_has_bookmarks_and_page_numbers(each):
    reader, pages = PdfReader(each.pdf), pdf_pages(each.pdf)
    assert len(pages) <= 20
    assert each.pdf.stat().st_size < 2e6
    assert len(each.html.encode()) < 2e6
    assert reader.trailer["/Root"]["/MarkInfo"]["/Marked"]
    assert all(f"Page {number} of {len(pages)}" in page for number, page in enumerate(pages, 1))
    bookmarks = page_of_bookmarks(reader, reader.outline)
    assert {"Findings", "The data", "Cross-validation", "Checklist"} <= bookmarks.keys()
    assert re.search(rf"Cross-validation\s+{bookmarks['Cross-validation'] + 1}\b", contents_page(each.pdf))


def page_of_bookmarks(reader, outline):
    """By their titles, without the numbers."""
    pages = {}
    for mark in outline:
        if isinstance(mark, list):
            pages |= page_of_bookmarks(reader, mark)
        else:
            pages[mark.title.lstrip("0123456789. \u2002")] = reader.get_destination_page_number(mark)
    return pages


def contents_page(path):
    command = ["pdftotext", "-layout", "-f", "2", "-l", "2", path, "-"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_every_figure_has_alt_text_in_the_tags(each):
    def alts(node):
        node = node.get_object()
        if isinstance(node, list):
            return [alt for child in node for alt in alts(child)]
        if not isinstance(node, dict):
            return []
        return ([node["/Alt"]] if "/Alt" in node else []) + (alts(node["/K"]) if "/K" in node else [])

    found = alts(PdfReader(each.pdf).trailer["/Root"]["/StructTreeRoot"])
    printed = SCREEN_ONLY.sub("", each.html)
    assert len(found) == printed.count("<img") + printed.count("<svg") >= 8
    assert all(len(alt) > 15 for alt in found)


def test_every_finding_is_in_the_pdf(written):
    report = written("faulty")
    text = letters("".join(pdf_pages(report.pdf)))
    assert len(report.json["findings"]) >= 5
    assert all(letters(finding["message"].split(". ", 1)[1]) in text for finding in report.json["findings"])


def test_page_one_stands_alone(each):
    first, second = pdf_pages(each.pdf)[:2]
    assert "What to do next" in first
    assert "checks," in first
    assert second.startswith("Contents")


@pytest.mark.xdist_group("faulty")
def test_an_overfull_page_one_is_set_smaller_and_loses_nothing(tmp_path):
    def named(frame):
        return frame.rename(columns=lambda name: f"{name} {LONG}")

    settings = {"title": LONG * 2, "report": {"paper": "Letter", "notes": "A long note. " * 45, "author": LONG}}
    audit(named(table()), f"y {LONG}", **settings).write(tmp_path, ["json"])
    report = audit(named(faulty_table()), f"y {LONG}", **settings)
    report.write(tmp_path, ["html", "pdf"])
    as_designed = HTML(string=(tmp_path / "report.html").read_text().partition("<nav")[0]).render()
    first, second = pdf_pages(tmp_path / "report.pdf")[:2]
    assert len(as_designed.pages) > 1
    assert "Since the run of" in first and "could not be assessed" in " ".join(first.split())
    assert second.startswith("Contents")


def test_a_lead_sentence_stays_with_the_figure_that_follows_it(each):
    page_of = {}
    for number, page in enumerate(HTML(string=each.html).render().pages):
        page_of |= {box.element: number for box in page._page_box.descendants() if box.element is not None}
    parted = [
        section.get("id")
        for section in page_of
        if section.tag == "section"
        for lead, after in pairwise(section)
        if lead.get("class") == "lead" and (image := after.find(".//img")) is not None
        if page_of[lead] != page_of[image]
    ]
    assert parted == []


def test_the_controls_of_the_screen_are_not_printed(each):
    assert "<input" in each.html and "<input" not in SCREEN_ONLY.sub("", each.html)
    assert not re.search("Enlarge|↑ Contents", "".join(pdf_pages(each.pdf)))


def test_it_uses_the_names_that_readers_search_for(written):
    text = " ".join("".join(pdf_pages(written("binary").pdf)).lower().split())
    names = ("correlation heatmap", "confusion matrix", "roc curve", "calibration curve", "feature importance")
    assert [name for name in (*names, "hyperparameter tuning", "train/test split") if name not in text] == []


def test_nothing_leaves_its_box_and_no_heading_is_stranded(each):
    def overflowing(box, left, right):
        if isinstance(box, boxes.TableCellBox | boxes.InlineBlockBox):
            left, right = max(left, box.border_box_x()), min(right, box.border_box_x() + box.border_width())
        if isinstance(box, boxes.TextBox | boxes.ReplacedBox):
            inside = left - 1 <= box.position_x and box.position_x + box.width <= right + 1
            return [] if inside else [getattr(box, "text", "image").strip()]
        return [text for child in getattr(box, "children", ()) for text in overflowing(child, left, right)]

    for page in HTML(string=each.html).render().pages:
        sheet = page._page_box
        body = sheet.children[0]
        assert not any(overflowing(body, sheet.margin_left, sheet.margin_left + sheet.width))
        lines = [box for box in body.descendants() if isinstance(box, boxes.LineBox)]
        assert max(lines, key=lambda line: line.position_y).element_tag not in ("h2", "h3", "h4", "summary", "th")
        assert max(line.position_y + line.height for line in lines) <= sheet.margin_top + sheet.height + 1


def test_margins_are_clear_and_no_page_is_half_empty(each, tmp_path):
    subprocess.run(["pdftoppm", "-r", "40", "-gray", each.pdf, tmp_path / "page"], check=True)
    inked = [np.asarray(Image.open(path)) < 235 for path in sorted(tmp_path.iterdir())]
    assert not any(page[:, :22].any() or page[:, -22:].any() for page in inked)
    # A full heatmap, which stays with its lead sentence, needs more than half a page.
    before_heatmap = [bool(re.match(r"[\d.]+\s+Correlation", page)) for page in pdf_pages(each.pdf)[2:]]
    pages = [page for page, exempt in zip(inked[1:-1], before_heatmap, strict=True) if not exempt]
    bodies = [page[: int(0.93 * len(page))].any(axis=1) for page in pages]
    assert min(np.flatnonzero(rows).max() / len(rows) for rows in bodies) > 0.5


def test_the_paper_size_follows_the_config(written):
    assert round(PdfReader(written("binary").pdf).pages[0].mediabox.width) == 595
    assert round(PdfReader(written("awkward").pdf).pages[0].mediabox.width) == 612


@pytest.mark.xdist_group("awkward")
def test_greek_arabic_and_chinese_names_are_printed_with_real_glyphs(written):
    pdf = written("awkward").pdf
    text = "".join(pdf_pages(pdf))
    assert "Ελληνικά" in text
    assert "中文标签" in text
    assert re.search("[\u0600-\u06ff\ufe70-\ufeff]{4}", text)
    assert "CJK" in subprocess.run(["pdffonts", pdf], capture_output=True, text=True, check=True).stdout


def test_the_renderer_fetches_neither_urls_nor_files(tmp_path):
    requests = []

    class Recorder(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    Image.new("RGB", (9, 9)).save(tmp_path / "private.png")
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sources = (f"http://127.0.0.1:{server.server_port}/a.png", (tmp_path / "private.png").as_uri())
        pdf = print_pdf("<p>Text</p>" + "".join(f'<img alt="Logo" src="{source}">' for source in sources))
        server.shutdown()
    (tmp_path / "out.pdf").write_bytes(pdf)
    assert requests == []
    assert len(PdfReader(tmp_path / "out.pdf").pages[0].images) == 0
